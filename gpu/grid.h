/* The order in which the tree holds its critters: by cell, along a Hilbert curve.
 *
 * The grid is fitted to a small sample. It covers the crowd's two widest axes, and skips wide gaps,
 * so that neither an outlier nor a second arena far away squeezes the crowd into one cell. */
#ifndef PARAPET_GRID_H
#define PARAPET_GRID_H

#include "gpu/crowd.h"

enum { GRID_BITS_MAX = 8, GRID_CELLS_MAX = 1 << 2 * GRID_BITS_MAX, GRID_RAMPS_MAX = 4 };

/* One populated stretch of an axis. */
typedef struct grid_ramp {
    float start, cells_per_unit, cells;
} grid_ramp;

/* Unused ramps are zero. */
typedef struct grid_axis {
    uint32_t column, ramp_count;
    grid_ramp ramp[GRID_RAMPS_MAX];
} grid_axis;

typedef struct grid {
    uint32_t bits; /* each axis has 2^bits cells */
    grid_axis axis[2];
} grid;

#ifdef __cplusplus
extern "C" {
#endif

/* For between half and twice `cells_wanted`, within the limits of a grid. */
uint32_t parapet_grid_bits(uint32_t cells_wanted);

/* There must be a critter. */
grid parapet_grid_fit(const parapet_critters *critters, uint32_t cells_wanted);

#ifdef __cplusplus
}
#endif

ALWAYS_INLINE uint32_t grid_cells(const grid *cells) {
    return 1U << 2 * cells->bits;
}

/* From 0 to ramp.cells whatever the coordinate, NaN included. */
ALWAYS_INLINE float grid_rise(grid_ramp ramp, float coordinate) {
    float rise = (coordinate - ramp.start) * ramp.cells_per_unit;
    rise = rise > 0 ? rise : 0;
    return rise < ramp.cells ? rise : ramp.cells;
}

/* The coordinate's line of cells. A greater coordinate never has an earlier one. */
ALWAYS_INLINE uint32_t grid_line(const grid_axis *axis, float coordinate) {
    float sum = 0;
    for (int ramp = 0; ramp < GRID_RAMPS_MAX; ramp++)
        sum += grid_rise(axis->ramp[ramp], coordinate);
    return (uint32_t)sum;
}

/* A cell's place on the curve. The first 4^n places fill the square of side 2^n at the origin, so
 * one curve serves grids of every size. */
ALWAYS_INLINE uint32_t grid_curve(uint32_t across, uint32_t down) {
    uint32_t place = 0;
    for (int bit = GRID_BITS_MAX - 1; bit >= 0; bit--) {
        uint32_t right = across >> bit & 1, lower = down >> bit & 1;
        place = place << 2 | ((3 * right) ^ lower);
        /* The two upper quadrants are mirrored, each in one diagonal. */
        uint32_t mirror = ((across ^ down) ^ (0U - right)) & (lower - 1);
        across ^= mirror;
        down ^= mirror;
    }
    return place;
}

#endif
