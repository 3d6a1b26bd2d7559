/* The CPU engine: culls a room if that pays, and then scans it or searches an index, whichever is
 * quicker. */
#ifndef PARAPET_HOST_CPU_ENGINE_H
#define PARAPET_HOST_CPU_ENGINE_H

#include "gpu/host/kernels.h"

/* Towers times critters in a slice. */
#define CPU_SLICE_PAIRS (1U << 23)

typedef struct cpu_memory {
    void *block;
    size_t bytes;
} cpu_memory;

typedef struct cpu_engine {
    parapet_simd simd;
    cpu_cull *cull;
    cpu_scan *scan;
    cpu_order *order;
    cpu_build *build;
    cpu_search *search;
    crowd candidates; /* those of the prepared room's critters that were not culled */
    bool indexed;     /* whether the prepared room has a tree */
    tree index;
    uint32_t *tower_order; /* neighbours follow one another, and find their leaves in the cache */
    cpu_memory for_candidates, for_index;
    uint16_t *curve; /* as in cpu_sort, for grids of up to curve_bits */
    uint32_t curve_bits;
} cpu_engine;

void parapet_cpu_init(cpu_engine *engine, parapet_simd simd_max);

/* Frees all that the engine holds. It stays usable. */
void parapet_cpu_trim(cpu_engine *engine);

/* Cannot fail: a room whose index finds no memory is scanned. */
void parapet_cpu_prepare(cpu_engine *engine, const parapet_room *room);

/* Answers the prepared room's towers from `first` up to `end`, in an order of its own. */
void parapet_cpu_answer(const cpu_engine *engine, const parapet_room *room, uint32_t first,
                        uint32_t end);

#endif
