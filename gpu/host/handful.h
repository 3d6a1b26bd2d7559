/* The scan of a plain room with only a handful of critters. Estimates would take longer to settle
 * than they save, so this finds every squared distance exactly, with the rule's own arithmetic. */
#ifndef PARAPET_HOST_HANDFUL_H
#define PARAPET_HOST_HANDFUL_H

#include "gpu/host/kernels.h"
#include "gpu/host/simd.h"

enum { HANDFUL_VECTORS = 8, HANDFUL_CRITTERS = HANDFUL_VECTORS * DOUBLE_LANES };

typedef struct handful {
    size_t vectors;
    doubles x[HANDFUL_VECTORS], y[HANDFUL_VECTORS]; /* padded with infinity */
} handful;

/* The first critter that is no farther than the nearest; so never padding, even beside a NaN. */
ALWAYS_INLINE parapet_rank best_of_handful(const handful *critters, const rule_tower *tower) {
    doubles distance_sq[HANDFUL_VECTORS], least = (doubles){0} + INFINITY;
    for (size_t i = 0; i < critters->vectors; i++) {
        doubles dx = critters->x[i] - tower->x, dy = critters->y[i] - tower->y;
        distance_sq[i] = dx * dx + dy * dy;
        least = doubles_min(distance_sq[i], least);
    }
    least = doubles_least(least);
    uint64_t farther = 0;
    for (size_t i = 0; i < critters->vectors; i++)
        farther |= (uint64_t)doubles_below(least, distance_sq[i]) << i * DOUBLE_LANES;
    rule_critter nearest = rule_plain_critter(0, 0, __builtin_ctzll(~farther));
    return rule_rank_at(tower, &nearest, least[0]);
}

/* The room has from 1 to HANDFUL_CRITTERS critters. */
ALWAYS_INLINE void scan_handful(const parapet_room *room, uint32_t first, uint32_t end) {
    size_t count = room->critters.count;
    handful critters;
    critters.vectors = groups_of(DOUBLE_LANES, count);
    for (size_t row = 0; row < count; row += LANES) {
        size_t rows = lesser(count - row, LANES);
        floats_widen(critters.x + row / DOUBLE_LANES, floats_first(room->critters.x + row, rows));
        floats_widen(critters.y + row / DOUBLE_LANES, floats_first(room->critters.y + row, rows));
    }
    for (; first < end; first++) {
        rule_tower tower = rule_tower_at(room, first, true);
        room->hits[first] = rank_hit(&tower, best_of_handful(&critters, &tower));
    }
}

#endif
