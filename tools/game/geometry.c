#include "tools/game/geometry.h"

/* Taylor's series: within 45 degrees, ten terms reach a double's precision. */
static point cosine_and_sine(double radians) {
    double cosine = 1, sine = 1;
    for (int n = 20; n > 0; n -= 2) {
        cosine = 1 - cosine * radians * radians / (n * (n - 1));
        sine = 1 - sine * radians * radians / (n * (n + 1));
    }
    return (point){cosine, sine * radians};
}

point point_rotate(point original, double degrees) {
    double quarters = floor(degrees / 90 + 0.5);
    point turn = cosine_and_sine((degrees - 90 * quarters) * (M_PI / 180));
    for (long left = (long)quarters & 3; left > 0; left--)
        turn = (point){-turn.y, turn.x};
    return (point){original.x * turn.x - original.y * turn.y,
                   original.x * turn.y + original.y * turn.x};
}

double leg_length_within(const leg *stretch, point centre, double radius) {
    point to_centre = point_from(stretch->start, centre);
    double across = to_centre.x * stretch->direction.y - to_centre.y * stretch->direction.x;
    if (fabs(across) >= radius)
        return 0;
    double along = point_dot(to_centre, stretch->direction);
    double half_chord = sqrt(radius * radius - across * across);
    double enters = along - half_chord > 0 ? along - half_chord : 0;
    double leaves = along + half_chord < stretch->length ? along + half_chord : stretch->length;
    return leaves > enters ? leaves - enters : 0;
}
