/* The squares of cells that towers can still find a better target in. */
#ifndef PARAPET_HOST_REACH_H
#define PARAPET_HOST_REACH_H

#include "gpu/host/cells.h"
#include "gpu/host/hunt.h"

/* For a vector of towers, along each axis of the mesh. */
typedef struct squares {
    size_t count;
    floats centre[2];
    ints first[2], last[2];
} squares;

/* Takes as many of the `left` hunts as there are lanes. A limit is wider than any rounding, and the
 * lines keep the order of coordinates, so a critter in any other cell is beyond the limit. */
ALWAYS_INLINE squares squares_in_reach(const mesh *cells, const hunt *hunts, size_t left) {
    squares found;
    found.count = lesser(left, LANES);
    floats limit_sq = found.centre[0] = found.centre[1] = floats_all(0);
    for (size_t i = 0; i < found.count; i++) {
        limit_sq[i] = hunts[i].limit_sq;
        for (size_t axis = 0; axis < 2; axis++)
            found.centre[axis][i] = tower_coordinate(&hunts[i].tower, cells->axis[axis].column);
    }
    /* The root of a negative limit is a NaN, which gives the first cell alone. */
    floats reach = SIMD(sqrt_ps)(limit_sq);
    for (size_t axis = 0; axis < 2; axis++) {
        found.first[axis] = mesh_lines(cells, axis, found.centre[axis] - reach);
        found.last[axis] = mesh_lines(cells, axis, found.centre[axis] + reach);
    }
    return found;
}

#define EACH_LINE(line, reach, axis, i)                                                            \
    for (int32_t line = (reach).first[axis][i]; (line) <= (reach).last[axis][i]; (line)++)

#endif
