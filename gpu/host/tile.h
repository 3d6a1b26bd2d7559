/* A tower's search of one tile: a short run of critters, such as a small room or a leaf. */
#ifndef PARAPET_HOST_TILE_H
#define PARAPET_HOST_TILE_H

#include "gpu/host/hunt.h"

enum { TILE_CRITTERS = 256, TILE_STEP_MASK = TILE_CRITTERS / LANES - 1 };

/* Considers the critter with the least estimate, and says whether that settles the tile. It nearly
 * always does, with no branch that depends on the critters.
 *
 * An estimate's last bits are replaced by its step in the loop, so a minimum remembers where it
 * came from. Each lane also keeps its runner-up, which shows whether the race was too close to
 * call. */
ALWAYS_INLINE bool tile_try_nearest(hunt *self, const crowd *from, uint32_t first, uint32_t rows,
                                    bool plain) {
    const parapet_critters *critters = &from->critters;
    floats least = floats_all(INFINITY), runner_up = least;
    ints step = ints_all(0);
#pragma GCC unroll 16
    for (uint32_t i = 0; i < rows; i += LANES, step += 1) {
        floats distance_sq = estimate(&self->tower, critters, critters, first + i, TO_POINT, plain);
        floats tagged = (floats)(((ints)distance_sq & ~TILE_STEP_MASK) | step);
        runner_up = floats_min(runner_up, floats_max(least, tagged));
        least = floats_min(least, tagged);
    }
    ints winner = (ints)floats_least(least);
    uint32_t lane = __builtin_ctz(ints_equal((ints)least, winner) | 1U << (LANES - 1));
    uint32_t row = first + (winner[0] & TILE_STEP_MASK) * LANES + lane;
    if (row < critters->count)
        hunt_consider(self, from, row, plain);

    floats limit = floats_all(self->limit_sq);
    return !((floats_at_most((floats)((ints)least & ~TILE_STEP_MASK), limit) & ~(1U << lane)) |
             floats_at_most((floats)((ints)runner_up & ~TILE_STEP_MASK), limit));
}

/* `rows` is a multiple of LANES, and past the crowd's count they hold PADDING. */
ALWAYS_INLINE void tile_search(hunt *self, const crowd *from, uint32_t first, uint32_t rows,
                               bool plain) {
    if (!plain && self->tower.shots == 0)
        return;
    if ((plain || (self->distance_decides && self->tower.shots == 1)) &&
        tile_try_nearest(self, from, first, rows, plain))
        return;
    uint32_t end = lesser(first + rows, from->critters.count);
    for (uint32_t row = first; row < end; row += LANES) {
        for (lane_set lanes = hunt_sieve(self, from, from, row, false, plain); lanes;
             lanes &= lanes - 1)
            hunt_consider(self, from, row + __builtin_ctz(lanes), plain);
    }
}

#endif
