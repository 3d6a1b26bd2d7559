/* One pass measures, and a second chooses. */
#include "server/web/sample.h"

#include <uthash.h>

/* Of a longer list, only every second row is looked at, or every third. */
enum { ROWS_SEEN_MAX = 1 << 18 };

/* Multiplying by 2^64 over the golden ratio spreads consecutive ids evenly. */
uint32_t parapet_point_key(const parapet_labels *ids, uint32_t place) {
    uint64_t value = place;
    if (ids->kind == PARAPET_LABEL_INTEGER) {
        value = (uint64_t)parapet_labels_value(ids, place);
    } else if (ids->kind == PARAPET_LABEL_STRING) {
        size_t size;
        const char *text = parapet_labels_text(ids, place, &size);
        unsigned hash;
        HASH_FNV(text, size, hash);
        value = hash;
    }
    return (uint32_t)(value * 0x9E3779B97F4A7C15U >> 32);
}

static parapet_box box_at(const parapet_points *points, uint32_t place) {
    float x = points->x[place], y = points->y[place], z = points->z ? points->z[place] : 0;
    return (parapet_box){{x, y, z}, {x, y, z}};
}

/* Without branches, which a view's edge would make unpredictable. */
static bool holds(const parapet_box *outer, parapet_box inner) {
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++)
        is_inside &=
            (inner.least[axis] >= outer->least[axis]) & (inner.most[axis] <= outer->most[axis]);
    return is_inside;
}

static void grow(parapet_box *box, parapet_box more) {
    for (int axis = 0; axis < 3; axis++) {
        box->least[axis] =
            more.least[axis] < box->least[axis] ? more.least[axis] : box->least[axis];
        box->most[axis] = more.most[axis] > box->most[axis] ? more.most[axis] : box->most[axis];
    }
}

uint32_t parapet_sample(const parapet_points *points, const parapet_box *view, uint32_t *places,
                        uint32_t places_max, parapet_box *bounds) {
    uint32_t stride = (points->count + ROWS_SEEN_MAX - 1) / ROWS_SEEN_MAX, in_view = 0;
    parapet_box all = *bounds;
    for (uint32_t place = 0; place < points->count; place += stride) {
        grow(&all, box_at(points, place));
        in_view += holds(view, box_at(points, place));
    }
    *bounds = all;

    bool takes_all = points->count <= places_max;
    /* It aims a little low, or the last ids would come and go with each frame's luck. */
    uint32_t key_max =
        in_view <= places_max ? UINT32_MAX : (uint32_t)(0.97 * UINT32_MAX * places_max / in_view);
    uint32_t taken = 0;
    for (uint32_t place = 0; place < points->count && taken < places_max; place += stride)
        if (takes_all || (parapet_point_key(points->ids, place) <= key_max &&
                          holds(view, box_at(points, place))))
            places[taken++] = place;
    return taken;
}
