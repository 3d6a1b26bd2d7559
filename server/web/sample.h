/* Which rows of a large list the viewer is shown. */
#ifndef PARAPET_SERVER_WEB_SAMPLE_H
#define PARAPET_SERVER_WEB_SAMPLE_H

#include "protocol/label.h"

typedef struct parapet_box {
    float least[3], most[3];
} parapet_box;

typedef struct parapet_points {
    const parapet_labels *ids;
    uint32_t count;
    const float *x, *y, *z; /* z may be NULL */
} parapet_points;

/* A hash of the row's id, by which the viewer knows it from one frame to the next. */
uint32_t parapet_point_key(const parapet_labels *ids, uint32_t place);

/* Writes up to `places_max` places, rising, and returns how many. If there are more points, it
 * takes those in `view` that have the least keys: so the same ones stay on show as they move.
 * `bounds` grows to hold the points. The time taken has a bound, however long the list. */
uint32_t parapet_sample(const parapet_points *points, const parapet_box *view, uint32_t *places,
                        uint32_t places_max, parapet_box *bounds);

#endif
