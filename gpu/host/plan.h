/* Chooses how the CPU answers a room, by what each way is likely to cost. */
#ifndef PARAPET_HOST_PLAN_H
#define PARAPET_HOST_PLAN_H

#include "gpu/host/kernels.h"

typedef enum cpu_route { CPU_SCAN, CPU_INDEX, CPU_STREAM } cpu_route;

typedef struct cpu_plan {
    float ns;               /* on a fast core */
    cpu_route route;        /* the quickest */
    cpu_route fallback;     /* the quicker of a scan and an index */
    cpu_stream_plan stream; /* set only if that is the route */
} cpu_plan;

/* Goes by the room's sizes and, if a stream might win, by a sample of its values. */
void parapet_cpu_plan(const parapet_room *room, const cpu_kernels *kernels, cpu_plan *plan);

#endif
