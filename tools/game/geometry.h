/* Plane geometry from +, -, *, / and sqrt alone, which round the same way on every machine. */
#ifndef TOOLS_GAME_GEOMETRY_H
#define TOOLS_GAME_GEOMETRY_H

#include <math.h>

typedef struct point {
    double x, y;
} point;

/* A straight stretch of a path. */
typedef struct leg {
    point start, direction; /* the direction has length 1 */
    double length;
    double left; /* from its start to the end of the path */
} leg;

static inline point point_along(point start, point direction, double distance) {
    return (point){start.x + direction.x * distance, start.y + direction.y * distance};
}

static inline point point_add(point a, point b) {
    return (point){a.x + b.x, a.y + b.y};
}

static inline point point_from(point origin, point to) {
    return (point){to.x - origin.x, to.y - origin.y};
}

static inline double point_dot(point a, point b) {
    return a.x * b.x + a.y * b.y;
}

static inline double point_distance_sq(point a, point b) {
    point gap = point_from(a, b);
    return point_dot(gap, gap);
}

/* Clockwise about the origin, where y points down. Exact for multiples of 90 degrees. */
point point_rotate(point original, double degrees);

/* How much of the leg lies within the circle. */
double leg_length_within(const leg *stretch, point centre, double radius);

#endif
