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

/* Each ramp of a square mesh runs on by a good cell at both ends. So the towers far from the crowd,
 * which all end up in those cells, meet few critters. */
#define MESH_BORDER_CELLS 1.125F
#define MESH_RAMP_CELLS_MAX 8192.0F

/* Square cells over the same ground as the grid's. */
static inline mesh mesh_of_squares(const grid *fitted, float cell_width) {
    mesh cells = mesh_of(fitted);
    for (size_t axis = 0; axis < 2; axis++) {
        float lines = 0;
        for (uint32_t r = 0; r < cells.axis[axis].ramp_count; r++) {
            grid_ramp *ramp = &cells.axis[axis].ramp[r];
            float inner = ramp_length(*ramp) / cell_width;
            inner = inner < MESH_RAMP_CELLS_MAX ? inner : MESH_RAMP_CELLS_MAX;
            *ramp = (grid_ramp){.start = ramp->start - MESH_BORDER_CELLS * cell_width,
                                .cells_per_unit = 1 / cell_width,
                                .cells = ceilf(inner + 2 * MESH_BORDER_CELLS)};
            lines += ramp->cells;
        }
        cells.lines[axis] = (uint32_t)lines + 1;
    }
    return cells;
}

#endif
