/* Estimates a tower's squared distances to a span of critters or boxes, and drops those that
 * provably cannot win. Each column is a pass of its own, so that an absent one costs one branch. */
#ifndef PARAPET_HOST_SIEVE_H
#define PARAPET_HOST_SIEVE_H

#include "gpu/host/hunt.h"
#include "gpu/host/simd.h"

#define EACH_VECTOR(i, at) _Pragma("GCC unroll 16") for (size_t i = 0; (i) < (at).vectors; (i)++)

/* A short loop that is unrolled whole is no longer vectorised. */
#define EACH_ROW(i, at)                                                                            \
    _Pragma("GCC unroll 2") for (size_t i = 0; (i) < (at).vectors * LANES; (i)++)

/* Whole vectors of rows. For critters, `low` and `high` are the same. */
typedef struct span {
    const crowd *low, *high;
    size_t first, vectors;
    bool boxes;
} span;

#define VECTOR_OF(at, side, column, i) ((at).side->critters.column + (at).first + (i)*LANES)

typedef enum measure { TO_POINT, TO_NEAR_SIDE, TO_FAR_SIDE } measure;

/* A NaN is passed on, so that padding stays out of reach wherever the tower is. */
ALWAYS_INLINE floats estimate_axis(floats sum, float from, const float *low, const float *high,
                                   measure to) {
    if (to == TO_POINT)
        return floats_add_square(sum, from - floats_at(low));
    floats to_low = floats_at(low) - from, from_high = from - floats_at(high);
    return floats_add_square(sum, to == TO_FAR_SIDE
                                      ? floats_min(to_low, from_high)
                                      : floats_max(floats_all(0), floats_max(to_low, from_high)));
}

ALWAYS_INLINE void estimate(const rule_tower *tower, span at, measure to, floats *sums,
                            bool plain) {
#define ADD_AXIS(sum, axis, i)                                                                     \
    estimate_axis(sum, tower->axis, VECTOR_OF(at, low, axis, i), VECTOR_OF(at, high, axis, i), to)
    bool has_z = !plain && at.low->critters.z;
    floats start =
        floats_all(plain || has_z ? ESTIMATE_FLOOR : ESTIMATE_FLOOR + tower->z * tower->z);
    EACH_VECTOR (i, at)
        sums[i] = ADD_AXIS(ADD_AXIS(start, x, i), y, i);
    if (has_z) {
        EACH_VECTOR (i, at)
            sums[i] = ADD_AXIS(sums[i], z, i);
    }
#undef ADD_AXIS
}

/* Finds the lanes that are within the limit and may be eligible. */
ALWAYS_INLINE void sieve_eligible(const hunt *self, span at, const floats *near_sq,
                                  const floats *far_sq, lane_mask *open, bool plain) {
    const rule_tower *tower = &self->tower;
    const parapet_critters *most = &at.high->critters;
    EACH_VECTOR (i, at)
        open[i] = floats_at_most(near_sq[i], floats_all(self->limit_sq));
    if (plain)
        return;
    if (most->radius) {
        EACH_VECTOR (i, at) {
            floats range = floats_at(VECTOR_OF(at, high, radius, i)) + tower->range;
            open[i] &= floats_at_most(near_sq[i], ESTIMATE_ABOVE(range * range));
        }
    }
    if (tower->min_range > 0) {
        floats least_sq = floats_all(ESTIMATE_BELOW(tower->min_range * tower->min_range));
        EACH_VECTOR (i, at)
            open[i] &= floats_at_most(least_sq, far_sq[i]);
    }
    if (most->hp) { /* a float is above 0 when its bits are */
        EACH_VECTOR (i, at)
            open[i] &= ints_below(ints_all(0), ints_at(VECTOR_OF(at, high, hp, i)));
    }
    if (most->layers) {
        EACH_VECTOR (i, at) {
            ints shared = ints_at(VECTOR_OF(at, high, layers, i)) & (int32_t)tower->mask;
            open[i] &= ~ints_equal(shared, ints_all(0));
        }
    }
}

/* The fields of a rank, as signed integers that keep their order. */
typedef int32_t __attribute__((may_alias)) field;

ALWAYS_INLINE field score_field(uint32_t score) {
    return (field)(score ^ 0x80000000U);
}

/* These two find the least that a field can be in each row. They return false if there is nothing
 * to tell the rows apart by. Scores come from the rule's own functions, in loops that the compiler
 * vectorises. */
ALWAYS_INLINE bool find_priorities(span at, ints *fields) {
    if (!at.high->critters.priority)
        return false;
    EACH_VECTOR (i, at)
        fields[i] = ~ints_at(VECTOR_OF(at, high, priority, i));
    return true;
}

ALWAYS_INLINE bool find_scores(const rule_tower *tower, span at, ints *restrict fields) {
    uint32_t policy = tower->policy;
    if (policy == PARAPET_RANDOM && !at.boxes) {
        const crowd from = *at.low;
        uint64_t shuffle = tower->shuffle;
        EACH_ROW (i, at)
            ((field *)fields)[i] =
                score_field(rule_random_score(shuffle, crowd_place(&from, at.first + i)));
        return true;
    }
    const crowd *best = rule_wants_greatest(policy) ? at.high : at.low;
    const float *values = scored_column(tower, &best->critters);
    if (!values)
        return false;
    EACH_ROW (i, at)
        ((field *)fields)[i] = score_field(rule_value_score(policy, values[at.first + i]));
    return true;
}

/* Lets a weightier field decide wherever it differs from the bar's. */
ALWAYS_INLINE lane_mask overrule(lane_mask may_win, ints fields, field bar) {
    return ints_below(fields, ints_all(bar)) | (ints_equal(fields, ints_all(bar)) & may_win);
}

ALWAYS_INLINE lane_mask may_beat_the_bar(const hunt *self, span at, floats distance_sq) {
    uint32_t policy = self->tower.policy;
    lane_mask may_win = policy == PARAPET_FARTHEST
                            ? floats_at_most(floats_all(ESTIMATE_BELOW(self->bar_sq)), distance_sq)
                            : floats_at_most(distance_sq, floats_all(ESTIMATE_ABOVE(self->bar_sq)));
    ints fields;
    if (find_scores(&self->tower, at, &fields))
        may_win = overrule(may_win, fields, score_field(rank_score(self->bar)));
    else if (policy == PARAPET_RANDOM)
        may_win = mask_of(UINT32_MAX);
    if (find_priorities(at, &fields))
        may_win = overrule(may_win, fields, ~rank_priority(self->bar));
    return may_win;
}

typedef struct sieved {
    lane_mask open;     /* those that may be eligible and beat the bar */
    floats distance_sq; /* a box's is to the side that the policy likes best */
} sieved;

/* For a span of one vector. */
ALWAYS_INLINE sieved sieve(const hunt *self, span at, bool plain) {
    const rule_tower *tower = &self->tower;
    floats near_sq, far_sq;
    estimate(tower, at, at.boxes ? TO_NEAR_SIDE : TO_POINT, &near_sq, plain);
    far_sq = near_sq;
    if (!plain && at.boxes && (tower->min_range > 0 || tower->policy == PARAPET_FARTHEST))
        estimate(tower, at, TO_FAR_SIDE, &far_sq, plain);
    sieved found = {.distance_sq = !plain && tower->policy == PARAPET_FARTHEST ? far_sq : near_sq};
    sieve_eligible(self, at, &near_sq, &far_sq, &found.open, plain);
    if (!plain && !self->distance_decides && !rank_is_none(self->bar))
        found.open &= may_beat_the_bar(self, at, found.distance_sq);
    return found;
}

#endif
