/* Finds the grid cells of a batch of points, in loops that the compiler vectorises. */
#ifndef PARAPET_HOST_CELLS_H
#define PARAPET_HOST_CELLS_H

#include "gpu/host/kernels.h"

enum { BATCH_ROWS = 256 };

/* The same sums as grid_line's, a ramp at a time. */
ALWAYS_INLINE void add_rises(float *restrict sums, const grid_axis *axis,
                             const parapet_critters *points, size_t first, size_t rows) {
    const float *coordinates = (const float *)critters_column(points, axis->column) + first;
    grid_ramp ramp = axis->ramp[0];
    prefetch(coordinates, 2 * BATCH_ROWS, BATCH_ROWS);
    for (size_t i = 0; i < rows; i++)
        sums[i] = grid_rise(ramp, coordinates[i]);
    for (uint32_t r = 1; r < axis->ramp_count; r++) {
        ramp = axis->ramp[r];
        for (size_t i = 0; i < rows; i++)
            sums[i] += grid_rise(ramp, coordinates[i]);
    }
}

/* Cells are numbered row by row. There are at most BATCH_ROWS rows. */
ALWAYS_INLINE void find_cells(uint16_t *cell_of, const grid *cells, const parapet_critters *points,
                              size_t first, size_t rows) {
    _Alignas(64) float across[BATCH_ROWS], down[BATCH_ROWS];
    add_rises(across, &cells->axis[0], points, first, rows);
    add_rises(down, &cells->axis[1], points, first, rows);
    uint32_t bits = cells->bits;
    for (size_t i = 0; i < rows; i++)
        cell_of[i] = (uint16_t)((int32_t)down[i] << bits | (int32_t)across[i]);
}

ALWAYS_INLINE void gather(word *restrict to, const word *values, const uint32_t *rows,
                          size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        to[i] = values[rows[i]];
}

#endif
