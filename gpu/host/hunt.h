/* One tower's search on the CPU: the best ranks so far, and a sieve that spares most critters the
 * exact rule.
 *
 * The sieve estimates squared distances in float32, and discards only what provably cannot win. An
 * estimate is within a factor 1 ± 2^-21 of the rule's value, give or take ESTIMATE_FLOOR, which is
 * added to each so that underflow needs no thought. Limits are widened by more than that. */
#ifndef PARAPET_HOST_HUNT_H
#define PARAPET_HOST_HUNT_H

#include "gpu/host/simd.h"
#include "gpu/tree.h"

#define ESTIMATE_FLOOR 0x1p-100F
#define ESTIMATE_ABOVE(distance_sq) ((distance_sq) * (1 + 0x1p-19F) + 4 * ESTIMATE_FLOOR)
#define ESTIMATE_BELOW(distance_sq) ((distance_sq) * (1 - 0x1p-19F))

typedef struct hunt {
    rule_tower tower;
    parapet_rank bar; /* what a critter must beat: the last of `kept` */
    float bar_sq;     /* the bar's squared distance */
    float limit_sq;   /* no critter with a greater estimate can win */
    bool distance_decides;
    parapet_rank kept[PARAPET_SHOTS_MAX]; /* best first, filled up with none */
} hunt;

ALWAYS_INLINE void hunt_begin(hunt *self, const parapet_room *room, uint32_t row, bool plain) {
    self->tower = rule_tower_at(room, row, plain);
    self->bar = rank_none();
    self->bar_sq = INFINITY;
    self->limit_sq = ESTIMATE_ABOVE(self->tower.range * self->tower.range);
    if (plain)
        return;
    if (room->critters.radius)
        self->limit_sq = INFINITY;
    self->distance_decides = self->tower.policy == PARAPET_NEAREST && !room->critters.priority;
    for (uint32_t shot = 0; shot < room->hits_per_tower; shot++)
        self->kept[shot] = rank_none();
}

ALWAYS_INLINE void hunt_end(const hunt *self, const parapet_room *room, uint32_t row, bool plain) {
    if (plain) {
        room->hits[row] = rank_hit(&(rule_tower){.policy = PARAPET_NEAREST}, self->bar);
        return;
    }
    parapet_hit *hits = room_hits_of(room, row);
    for (uint32_t shot = 0; shot < room->hits_per_tower; shot++)
        hits[shot] = rank_hit(&self->tower, self->kept[shot]);
}

/* The tower, in a form that tells the compiler what is constant in a plain room. */
ALWAYS_INLINE rule_tower hunt_tower(const hunt *self, bool plain) {
    const rule_tower *tower = &self->tower;
    return plain ? rule_plain_tower(tower->x, tower->y, tower->range) : *tower;
}

/* Applies the exact rule to one critter. The tower has a shot. */
ALWAYS_INLINE void hunt_consider(hunt *self, const crowd *from, uint32_t row, bool plain) {
    rule_tower tower = hunt_tower(self, plain);
    parapet_rank rank = crowd_rank(&tower, from, row, plain);
    if (!rank_before(rank, self->bar))
        return;
    if (!plain) {
        uint32_t shot = tower.shots - 1;
        for (; shot > 0 && rank_before(rank, self->kept[shot - 1]); shot--)
            self->kept[shot] = self->kept[shot - 1];
        self->kept[shot] = rank;
        rank = self->kept[tower.shots - 1];
        if (rank_is_none(rank))
            return;
    }
    self->bar = rank;
    self->bar_sq = (float)rank_distance_sq(&tower, rank);
    if (plain || self->distance_decides)
        self->limit_sq = ESTIMATE_ABOVE(self->bar_sq);
}

typedef enum reach { TO_POINT, TO_NEAR_SIDE, TO_FAR_SIDE } reach;

ALWAYS_INLINE floats estimate_axis(floats sum, float from, const float *low, const float *high,
                                   reach to) {
    if (to == TO_POINT)
        return floats_add_square(sum, from - floats_at(low));
    floats to_low = floats_at(low) - from, from_high = from - floats_at(high);
    return floats_add_square(sum, to == TO_FAR_SIDE
                                      ? floats_min(to_low, from_high)
                                      : floats_max(floats_max(to_low, from_high), floats_all(0)));
}

/* Squared distances to LANES critters or boxes. */
ALWAYS_INLINE floats estimate(const rule_tower *tower, const parapet_critters *low,
                              const parapet_critters *high, size_t row, reach to, bool plain) {
    floats sum =
        floats_all(plain || low->z ? ESTIMATE_FLOOR : ESTIMATE_FLOOR + tower->z * tower->z);
    sum = estimate_axis(sum, tower->x, low->x + row, high->x + row, to);
    sum = estimate_axis(sum, tower->y, low->y + row, high->y + row, to);
    return plain || !low->z ? sum : estimate_axis(sum, tower->z, low->z + row, high->z + row, to);
}

ALWAYS_INLINE lane_set sieve_eligible(const rule_tower *tower, const parapet_critters *high,
                                      size_t row, floats near_sq, floats far_sq) {
    lane_set lanes = UINT32_MAX;
    if (high->radius) {
        floats range = floats_at(high->radius + row) + tower->range;
        lanes &= floats_at_most(near_sq, ESTIMATE_ABOVE(range * range));
    }
    if (tower->min_range > 0)
        lanes &=
            floats_at_most(floats_all(ESTIMATE_BELOW(tower->min_range * tower->min_range)), far_sq);
    if (high->hp)
        lanes &= ~floats_at_most(floats_at(high->hp + row), floats_all(0));
    if (high->layers)
        return lanes & ~ints_equal(ints_at(high->layers + row) & (int32_t)tower->mask, ints_all(0));
    return tower->mask & 1 ? lanes : 0;
}

/* The column that gives the tower's scores, at their best for each node; NULL if there is none. */
ALWAYS_INLINE const float *scored_column(const rule_tower *tower, const crowd *low,
                                         const crowd *high) {
    const crowd *best = rule_wants_greatest(tower->policy) ? high : low;
    if (rule_scores_hp(tower->policy))
        return best->critters.hp;
    return rule_scores_progress(tower->policy) ? best->critters.progress : NULL;
}

/* The least scores that LANES critters or nodes can have, from the rule's own functions, in loops
 * that the compiler vectorises. False where there is nothing to go by. */
ALWAYS_INLINE bool sieve_scores(const rule_tower *tower, const crowd *low, const crowd *high,
                                size_t row, bool boxes, uint32_t scores[LANES]) {
    uint32_t policy = tower->policy;
    const float *values = scored_column(tower, low, high);
    if (policy == PARAPET_RANDOM) {
        if (boxes)
            return false;
        ints places = low->place ? ints_at(low->place + row)
                                 : lane_numbers() + (int32_t)(low->first_place + row);
        memcpy(scores, &places, sizeof places);
#pragma GCC unroll 1
        for (uint32_t lane = 0; lane < LANES; lane++)
            scores[lane] = rule_random_score(tower->shuffle, scores[lane]);
        return true;
    }
    if (!values)
        return false;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < LANES; lane++)
        scores[lane] = rule_value_score(policy, values[row + lane]);
    return true;
}

/* Those that may beat the bar, if their priority is the same as its. */
ALWAYS_INLINE lane_set sieve_policy(const hunt *self, const crowd *low, const crowd *high,
                                    size_t row, bool boxes, floats near_sq, floats far_sq) {
    if (self->tower.policy == PARAPET_FARTHEST)
        return floats_at_most(floats_all(ESTIMATE_BELOW(self->bar_sq)), far_sq);
    lane_set nearer = floats_at_most(near_sq, floats_all(ESTIMATE_ABOVE(self->bar_sq)));
    if (self->tower.policy == PARAPET_NEAREST)
        return nearer;
    uint32_t scores[LANES];
    if (!sieve_scores(&self->tower, low, high, row, boxes, scores))
        return UINT32_MAX;
    ints signed_scores = ints_at(scores) ^ INT32_MIN;
    ints bar = ints_all((int32_t)rank_score(self->bar)) ^ INT32_MIN;
    return ints_below(signed_scores, bar) | (ints_equal(signed_scores, bar) & nearer);
}

ALWAYS_INLINE lane_set sieve_priority(const hunt *self, const int32_t *priorities,
                                      lane_set better_if_equal) {
    ints priority = ints_at(priorities), bar = ints_all(rank_priority(self->bar));
    return ints_below(bar, priority) | (ints_equal(bar, priority) & better_if_equal);
}

typedef struct sieved {
    lane_set lanes;
    floats near_sq, far_sq;
} sieved;

/* Of the LANES critters or nodes from `row`, those that may be eligible and beat the bar. The
 * columns have room for whole vectors; rows past their count never pass. */
ALWAYS_INLINE sieved hunt_sieve(const hunt *self, const crowd *low, const crowd *high, size_t row,
                                bool boxes, bool plain) {
    const rule_tower *tower = &self->tower;
    const parapet_critters *least = &low->critters, *most = &high->critters;
    floats near_sq = estimate(tower, least, most, row, boxes ? TO_NEAR_SIDE : TO_POINT, plain);
    lane_set lanes = floats_at_most(near_sq, floats_all(self->limit_sq));
    lanes &= (1U << lesser(least->count - row, LANES)) - 1;
    if (plain)
        return (sieved){lanes, near_sq, near_sq};

    floats far_sq = boxes ? estimate(tower, least, most, row, TO_FAR_SIDE, plain) : near_sq;
    lanes &= sieve_eligible(tower, most, row, near_sq, far_sq);
    if (!rank_is_none(self->bar)) {
        lane_set better = sieve_policy(self, low, high, row, boxes, near_sq, far_sq);
        lanes &= most->priority ? sieve_priority(self, most->priority + row, better) : better;
    }
    return (sieved){lanes, near_sq, far_sq};
}

#endif
