/* Chooses how the CPU answers a room, by what each way is likely to cost. */
#ifndef PARAPET_HOST_PLAN_H
#define PARAPET_HOST_PLAN_H

#include "gpu/host/hunt.h"
#include "gpu/host/kernels.h"

typedef enum cpu_route { CPU_SCAN, CPU_INDEX, CPU_BANDS, CPU_STREAM } cpu_route;

typedef struct cpu_plan {
    float ns;             /* on a fast core */
    cpu_route route;      /* the quickest */
    cpu_route fallback;   /* the quickest but for a stream */
    cpu_bands_plan bands; /* these two mean nothing unless their route is chosen */
    cpu_stream_plan stream;
} cpu_plan;

enum { CPU_STREAM_BYTES_PER_CRITTER = 32 }; /* a stream that needs more is not chosen */

/* Offsets in a block that starts with the posts. */
typedef struct cpu_stream_layout {
    size_t hunts, cells, bytes;
} cpu_stream_layout;

static inline cpu_stream_layout cpu_stream_lay_out(const cpu_stream_plan *plan, size_t towers,
                                                   parapet_simd simd) {
    size_t hunts = plan->posts_max * (4U << simd) * CPU_POST_LANE_BYTES;
    size_t cells = hunts + towers * sizeof(hunt);
    return (cpu_stream_layout){hunts, cells,
                               cells + mesh_cell_count(&plan->map_cells) + CPU_BRUSH_CELLS};
}

/* Goes by the room's sizes and, if bands or a stream might win, by a sample of its values. Only a
 * plan from a full survey may be followed; any other is good for its price alone. */
void parapet_cpu_plan(const parapet_room *room, const cpu_kernels *kernels, size_t samples_max,
                      cpu_plan *plan);

#endif
