/* A grid with any number of lines along each axis. Its cells are numbered row by row. */
#ifndef PARAPET_HOST_MESH_H
#define PARAPET_HOST_MESH_H

#include "gpu/grid.h"

typedef struct mesh {
    uint32_t lines[2];
    grid_axis axis[2];
} mesh;

ALWAYS_INLINE size_t mesh_cell_count(const mesh *cells) {
    return (size_t)cells->lines[0] * cells->lines[1];
}

ALWAYS_INLINE mesh mesh_of(const grid *fitted) {
    uint32_t side = 1U << fitted->bits;
    return (mesh){{side, side}, {fitted->axis[0], fitted->axis[1]}};
}

/* Even that of a stack is long enough for its coordinates to tell cells apart. */
ALWAYS_INLINE float ramp_length(grid_ramp ramp) {
    return ramp.cells / ramp.cells_per_unit + fabsf(ramp.start) * 0x1p-16F;
}

ALWAYS_INLINE float axis_length(const grid_axis *axis) {
    float length = 0;
    for (uint32_t r = 0; r < axis->ramp_count; r++)
        length += ramp_length(axis->ramp[r]);
    return length;
}

/* Each ramp of a sized mesh runs on by a good cell at both ends, which keeps what lies far off the
 * grid apart from what lies on it. */
#define MESH_BORDER_CELLS 1.125F
#define MESH_RAMP_CELLS_MAX 8192.0F

ALWAYS_INLINE grid_ramp ramp_sized(grid_ramp ramp, float cell_size) {
    float size = fmaxf(cell_size, ramp_length(ramp) / MESH_RAMP_CELLS_MAX);
    float inner_cells = fminf(ramp_length(ramp) / size, MESH_RAMP_CELLS_MAX); /* never a NaN */
    return (grid_ramp){.start = ramp.start - MESH_BORDER_CELLS * size,
                       .cells_per_unit = 1 / size,
                       .cells = ceilf(inner_cells + 2 * MESH_BORDER_CELLS)};
}

/* Cells of this size over the same ground as the grid's. */
static inline mesh mesh_sized(const grid *fitted, float width, float height) {
    mesh cells = mesh_of(fitted);
    for (size_t axis = 0; axis < 2; axis++) {
        grid_ramp *ramps = cells.axis[axis].ramp;
        cells.lines[axis] = 1;
        for (uint32_t r = 0; r < cells.axis[axis].ramp_count; r++) {
            ramps[r] = ramp_sized(ramps[r], axis ? height : width);
            cells.lines[axis] += (uint32_t)ramps[r].cells;
        }
    }
    return cells;
}

#endif
