/* Which of a span's rows a tower should try first.
 *
 * A row's promise is an integer that orders as the policy orders the row's estimated distance,
 * least first. Its bits are also those of a positive float, so it orders the same way as one.
 * For `farthest` they are inverted, and stay below DROPPED only thanks to ESTIMATE_FLOOR; a walk
 * would never end otherwise. */
#ifndef PARAPET_HOST_PROMISE_H
#define PARAPET_HOST_PROMISE_H

#include "gpu/host/sieve.h"

enum {
    DROPPED = 0x7F800000, /* the promise of a row that is out of the running: infinity */
    CLOSE_PROMISES = 64,  /* those that differ by this much are in the order of exact distance */
};

ALWAYS_INLINE ints promise_of(const hunt *self, lane_mask open, floats distance_sq, bool plain) {
    int32_t flip = !plain && self->tower.policy == PARAPET_FARTHEST ? INT32_MAX : 0;
    return ints_select(open, (ints)distance_sq ^ flip, ints_all(DROPPED));
}

/* Drops the rows whose field is not the least, which it returns. */
ALWAYS_INLINE field keep_least(span at, ints *promise, const ints *fields) {
    ints dropped = ints_all(DROPPED), worst = ints_all(INT32_MAX), least = worst;
    EACH_VECTOR (i, at)
        least = ints_min(least, ints_select(ints_equal(promise[i], dropped), worst, fields[i]));
    least = ints_least(least);
    EACH_VECTOR (i, at)
        promise[i] = ints_select(ints_equal(fields[i], least), promise[i], dropped);
    return least[0];
}

/* Drops all but the rows of the best priority and score. False if the bar's are better still.
 * `fields` is scratch memory. */
ALWAYS_INLINE bool narrow(const hunt *self, span at, ints *promise, ints *fields) {
    field bar_priority = ~rank_priority(self->bar), priority = bar_priority;
    field bar_score = score_field(rank_score(self->bar)), score = bar_score;
    if (find_priorities(at, fields))
        priority = keep_least(at, promise, fields);
    if (find_scores(&self->tower, at, fields))
        score = keep_least(at, promise, fields);
    return priority < bar_priority || (priority == bar_priority && score <= bar_score);
}

#endif
