/* The CPU engine: scans a room, searches a tree or bands of its critters, or streams them past an
 * index of its towers, whichever is quickest.
 *
 * A room uses at most 32 bytes a critter if the critters have up to four columns, and 48 if they
 * have all eight. To that come 8 bytes a tower, and under 3 MiB for tables and a last huge page. */
#ifndef PARAPET_HOST_CPU_ENGINE_H
#define PARAPET_HOST_CPU_ENGINE_H

#include "gpu/host/plan.h"

typedef struct cpu_memory {
    void *block;
    size_t bytes;
} cpu_memory;

typedef struct cpu_engine {
    parapet_simd simd;
    const cpu_kernels *kernels;
    cpu_route route; /* the prepared room's */
    cpu_bands bands;
    tree index;
    uint32_t *tower_order; /* neighbours follow one another, and find their leaves in the cache */
    cpu_memory memory;
    uint16_t *curve; /* as in cpu_sort, for grids of up to curve_bits */
    uint32_t curve_bits;
} cpu_engine;

void parapet_cpu_init(cpu_engine *engine, parapet_simd simd_max);

/* Frees all that the engine holds. It stays usable. */
void parapet_cpu_trim(cpu_engine *engine);

/* Cannot fail: a room that finds no memory is scanned. A stream does all its work here. */
void parapet_cpu_prepare(cpu_engine *engine, const parapet_room *room);

/* The same, with a plan that has been made already. */
void parapet_cpu_follow(cpu_engine *engine, const parapet_room *room, const cpu_plan *plan);

/* Answers the prepared room's towers from `first` up to `end`, in an order of its own. Each
 * call starts where the last ended, since bands that prove slow give way to an index. */
void parapet_cpu_answer(cpu_engine *engine, const parapet_room *room, uint32_t first, uint32_t end);

#endif
