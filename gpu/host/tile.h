/* A tower's search of one tile: a few leaves' worth of critters, such as a small room or a leaf. */
#ifndef PARAPET_HOST_TILE_H
#define PARAPET_HOST_TILE_H

#include "gpu/host/hunt.h"

enum {
    RUN_CRITTERS = TREE_LEAF_CRITTERS, /* as many as a 64-bit set can name */
    RUN_VECTORS = RUN_CRITTERS / LANES,
    TILE_RUNS = 4,
    TILE_CRITTERS = TILE_RUNS * RUN_CRITTERS,
};

/* Keeps the estimates for a run of critters, and returns each lane's least. */
ALWAYS_INLINE floats estimate_run(const rule_tower *tower, const parapet_critters *critters,
                                  size_t first, floats estimates[RUN_VECTORS], bool plain) {
    floats least = floats_all(INFINITY);
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_VECTORS; i++) {
        estimates[i] = estimate(tower, critters, critters, first + i * LANES, TO_POINT, plain);
        least = i ? floats_min(least, estimates[i]) : estimates[i];
    }
    return least;
}

ALWAYS_INLINE uint64_t run_at_most(const floats estimates[RUN_VECTORS], floats limit) {
    uint64_t rows = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_VECTORS; i++)
        rows |= (uint64_t)floats_at_most(estimates[i], limit) << i * LANES;
    return rows;
}

/* The critters of one run that deserve the exact rule first. */
typedef struct shortlist {
    uint64_t rows;
    uint32_t first_row;
    float others_sq; /* every other critter of the tile has a greater estimate */
} shortlist;

/* For a tower that wants the one nearest critter, lists those too close to the least estimate to
 * tell from it. That is nearly always one, so every branch is predictable. Past the crowd's count,
 * the runs hold PADDING. */
ALWAYS_INLINE shortlist tile_shortlist(const hunt *self, const crowd *from, size_t first,
                                       size_t runs, bool plain) {
    if (!plain && !(self->distance_decides && self->tower.shots == 1))
        return (shortlist){.others_sq = self->tower.shots ? 0 : INFINITY};
    floats estimates[TILE_RUNS][RUN_VECTORS], least_of_run[TILE_RUNS], least = floats_all(INFINITY);
#pragma GCC unroll 4
    for (size_t run = 0; run < TILE_RUNS; run++) {
        least_of_run[run] = run < runs
                                ? estimate_run(&self->tower, &from->critters,
                                               first + run * RUN_CRITTERS, estimates[run], plain)
                                : floats_all(INFINITY);
        least = run ? floats_min(least, least_of_run[run]) : least_of_run[run];
    }
    if (!floats_at_most(least, floats_all(self->limit_sq)))
        return (shortlist){.others_sq = INFINITY};

    floats close = floats_least(least) * (1 + 0x1p-17F) + 16 * ESTIMATE_FLOOR;
    uint64_t close_lanes = 0;
#pragma GCC unroll 4
    for (size_t run = 0; run < TILE_RUNS; run++)
        close_lanes |= (uint64_t)floats_at_most(least_of_run[run], close) << run * LANES;
    size_t run = runs > 1 ? __builtin_ctzll(close_lanes | 1ULL << (runs - 1) * LANES) / LANES : 0;
    bool other_runs = close_lanes >> run * LANES >> LANES;
    return (shortlist){run_at_most(estimates[run], close), first + run * RUN_CRITTERS,
                       other_runs ? 0 : close[0]};
}

/* Considers the shortlist and, unless that settles the tile, whatever passes the sieve. It is a
 * step of its own so that a caller with many towers can overlap their long chains of arithmetic. */
ALWAYS_INLINE void tile_settle(hunt *self, const crowd *from, size_t first, size_t runs,
                               shortlist listed, bool plain) {
    for (uint64_t rows = listed.rows; rows; rows &= rows - 1) {
        size_t row = listed.first_row + __builtin_ctzll(rows);
        if (row < from->critters.count)
            hunt_consider(self, from, row, plain);
    }
    if (!(self->limit_sq > listed.others_sq))
        return;
    size_t end = lesser(first + runs * RUN_CRITTERS, from->critters.count);
    for (size_t row = first; row < end; row += LANES) {
        lane_set lanes = hunt_sieve(self, from, from, row, false, plain).lanes;
        for (; lanes; lanes &= lanes - 1)
            hunt_consider(self, from, row + __builtin_ctz(lanes), plain);
    }
}

#endif
