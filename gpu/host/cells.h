/* Finds the grid cells of points, a vector at a time. */
#ifndef PARAPET_HOST_CELLS_H
#define PARAPET_HOST_CELLS_H

#include "gpu/host/kernels.h"
#include "gpu/host/simd.h"

/* As grid_rise. */
ALWAYS_INLINE floats rises_of(grid_ramp ramp, floats coordinates) {
    floats rises = floats_max((coordinates - ramp.start) * ramp.cells_per_unit, floats_all(0));
    return floats_min(rises, floats_all(ramp.cells));
}

/* On the mesh whatever the coordinate, NaN included. A greater one never has an earlier line. */
ALWAYS_INLINE ints mesh_lines(const mesh *cells, size_t axis, floats coordinates) {
    const grid_axis *along = &cells->axis[axis];
    floats sum = rises_of(along->ramp[0], coordinates);
    for (uint32_t r = 1; __builtin_expect(r < along->ramp_count, false); r++)
        sum += rises_of(along->ramp[r], coordinates);
    return __builtin_convertvector(sum, ints);
}

ALWAYS_INLINE ints mesh_cells(const mesh *cells, floats across, floats down) {
    return mesh_lines(cells, 1, down) * (int32_t)cells->lines[0] + mesh_lines(cells, 0, across);
}

/* Points, by their coordinates along a mesh's two axes. */
typedef struct plane {
    const float *across, *down;
} plane;

ALWAYS_INLINE plane plane_of(const grid_axis axis[2], const parapet_critters *points) {
    return (plane){(const float *)critters_column(points, axis[0].column),
                   (const float *)critters_column(points, axis[1].column)};
}

ALWAYS_INLINE void prefetch_points(plane points, size_t first, size_t rows) {
    prefetch(points.across, first, rows);
    prefetch(points.down, first, rows);
}

enum { BATCH_ROWS = 256 };

/* `cell_of` has room for whole vectors. The mesh is a copy, which can stay in registers. */
ALWAYS_INLINE void find_cells(uint32_t *restrict cell_of, mesh cells, plane points, size_t first,
                              size_t rows) {
    const float *across = points.across + first, *down = points.down + first;
    size_t i = 0;
    for (; i + LANES <= rows; i += LANES)
        ints_store(cell_of + i, mesh_cells(&cells, floats_at(across + i), floats_at(down + i)));
    if (i < rows)
        ints_store(cell_of + i, mesh_cells(&cells, floats_first(across + i, rows - i),
                                           floats_first(down + i, rows - i)));
}

ALWAYS_INLINE void gather(word *restrict to, const word *values, const uint32_t *rows,
                          size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        word value = values[rows[i]];
        __asm__("" : "+r"(value)); /* packing the values into vectors only slows it */
        to[i] = value;
    }
}

#endif
