/* Chooses how the CPU answers a room, by what each way is likely to cost. */
#ifndef PARAPET_HOST_PLAN_H
#define PARAPET_HOST_PLAN_H

#include "gpu/host/kernels.h"

typedef enum cpu_route { CPU_SCAN, CPU_INDEX, CPU_BANDS, CPU_STREAM } cpu_route;

typedef struct cpu_plan {
    float ns;           /* on a fast core */
    cpu_route route;    /* the quickest */
    cpu_route fallback; /* the quickest but for a stream */
    mesh bands;         /* these two mean nothing unless their route is chosen */
    cpu_stream_plan stream;
} cpu_plan;

/* Goes by the room's sizes and, if bands or a stream might win, by a sample of its values. */
void parapet_cpu_plan(const parapet_room *room, const cpu_kernels *kernels, size_t samples_max,
                      cpu_plan *plan);

#endif
