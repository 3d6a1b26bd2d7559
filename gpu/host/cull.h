/* A map of where any tower still reaches, with a byte for each cell of a fine mesh. It drops the
 * critters elsewhere for a fraction of what a post costs. */
#ifndef PARAPET_HOST_CULL_H
#define PARAPET_HOST_CULL_H

#include "gpu/host/reach.h"

typedef struct reach_map {
    mesh cells;
    uint8_t *painted; /* 1 or 0; CPU_BRUSH_CELLS more may be touched */
} reach_map;

typedef int8_t brush __attribute__((vector_size(CPU_BRUSH_CELLS), aligned(1), may_alias));

ALWAYS_INLINE void paint_square(const reach_map *map, const squares *reach, size_t i) {
    const brush bristles = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    int32_t last = reach->last[0][i];
    for (int32_t across = reach->first[0][i]; across <= last; across += CPU_BRUSH_CELLS) {
        brush stroke = (bristles <= (int8_t)lesser(last - across, CPU_BRUSH_CELLS)) & 1;
        EACH_LINE(down, *reach, 1, i) {
            *(brush *)&map->painted[down * map->cells.lines[0] + across] |= stroke;
        }
    }
}

static void paint_reach(reach_map map, const hunt *hunts, size_t towers) {
    memset(map.painted, 0, mesh_cell_count(&map.cells) + CPU_BRUSH_CELLS);
    for (size_t first = 0; first < towers; first += LANES) {
        squares reach = squares_in_reach(&map.cells, hunts + first, towers - first);
        for (size_t i = 0; i < reach.count; i++)
            paint_square(&map, &reach, i);
    }
}

/* Lists those of at most BATCH_ROWS rows that are in painted cells, and counts them. */
ALWAYS_INLINE size_t list_painted(uint32_t *restrict list, const reach_map *map, plane points,
                                  size_t first, size_t rows) {
    _Alignas(64) uint32_t cell_of[BATCH_ROWS];
    find_cells(cell_of, map->cells, points, first, rows);
    size_t count = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < rows; i++) {
        list[count] = first + i;
        count += map->painted[cell_of[i]];
    }
    return count;
}

#endif
