/* A tower's search of one tile: a few leaves' worth of critters, such as a small room or a leaf.
 *
 * Estimates pick a favourite, and nearly always show that it has no rival, so that the exact rule
 * runs once and every branch is predictable. */
#ifndef PARAPET_HOST_TILE_H
#define PARAPET_HOST_TILE_H

#include "gpu/host/promise.h"

enum {
    RUN_CRITTERS = TREE_LEAF_CRITTERS, /* as many as a 64-bit set can name */
    RUN_VECTORS = RUN_CRITTERS / LANES,
    TILE_RUNS = 4,
    TILE_CRITTERS = TILE_RUNS * RUN_CRITTERS,
    TILE_VECTORS = TILE_RUNS * RUN_VECTORS,
};

/* Past the crowd's count, the runs hold PADDING. Critters on one spot are in order of place. */
ALWAYS_INLINE span tile_at(const crowd *from, size_t first, size_t runs) {
    return (span){from, from, first, lesser(runs, TILE_RUNS) * RUN_VECTORS, false};
}

#define EACH_RUN(run, tile)                                                                        \
    _Pragma("GCC unroll 4") for (size_t run = 0; (run) < (tile).vectors / RUN_VECTORS; (run)++)

ALWAYS_INLINE span run_of(span tile, size_t run) {
    return tile_at(tile.low, tile.first + run * RUN_CRITTERS, 1);
}

/* Of estimates or promises, lane by lane. */
ALWAYS_INLINE floats least_in_run(const void *run) {
    floats least[2];
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_VECTORS; i++) {
        floats next = floats_at((const float *)run + i * LANES);
        least[i % 2] = i < 2 ? next : floats_min(least[i % 2], next);
    }
    return floats_min(least[0], least[1]);
}

ALWAYS_INLINE floats least_in_tile(span tile, const floats *least_of_run) {
    floats least = least_of_run[0];
    EACH_RUN (run, tile)
        least = run ? floats_min(least, least_of_run[run]) : least;
    return least;
}

ALWAYS_INLINE bool any_at_most(span tile, const floats *least_of_run, float limit) {
    return lanes_of(floats_at_most(least_in_tile(tile, least_of_run), floats_all(limit)));
}

ALWAYS_INLINE bool tile_in_reach(const hunt *self, span tile, bool plain) {
    floats least_of_run[TILE_RUNS] = {0}, distance_sq[RUN_VECTORS];
    EACH_RUN (run, tile) {
        estimate(&self->tower, run_of(tile, run), TO_POINT, distance_sq, plain);
        least_of_run[run] = least_in_run(distance_sq);
    }
    return any_at_most(tile, least_of_run, self->limit_sq);
}

/* In a plain room nothing is dropped, since only the least need be held against the limit. */
ALWAYS_INLINE void find_promises(const hunt *self, span run, ints *promise, bool plain) {
    floats distance_sq[RUN_VECTORS];
    lane_mask open[RUN_VECTORS];
    estimate(&self->tower, run, TO_POINT, distance_sq, plain);
    sieve_eligible(self, run, distance_sq, distance_sq, open, plain);
    EACH_VECTOR (i, run)
        promise[i] =
            plain ? (ints)distance_sq[i] : promise_of(self, open[i], distance_sq[i], plain);
}

/* Whether any row with a promise below `close` is on another spot than `row`. Inlined, it would
 * cost the usual path its registers. */
__attribute__((noinline)) static bool any_elsewhere(const crowd *from, size_t first, size_t vectors,
                                                    const ints *promise, int32_t close,
                                                    size_t row) {
    lane_mask found = mask_of(0);
    for (uint32_t column = COLUMN_X; column <= COLUMN_Z; column++) {
        const word *values = crowd_column(from, column);
        for (size_t i = 0; values && i < vectors; i++)
            found |=
                ints_below(promise[i], ints_all(close)) &
                ~ints_equal(ints_at(values + first + i * LANES), ints_all((int32_t)values[row]));
    }
    return lanes_of(found);
}

enum { NO_FAVOURITE = INT32_MAX };

typedef struct favourite {
    uint32_t row;    /* or NO_FAVOURITE */
    bool has_rivals; /* if not, and it is eligible, it is the tile's best */
} favourite;

/* The first of the critters whose promises are too close to the least to tell apart. The others
 * are no rivals if they share its spot, as a crowd does where it spawns. */
ALWAYS_INLINE favourite first_of_the_least(span tile, const ints *promise,
                                           const floats *least_of_run) {
    ints close = ints_least((ints)least_in_tile(tile, least_of_run)) + CLOSE_PROMISES;
    uint64_t lanes = 0; /* LANES bits for each run: those of its lanes that have a close row */
    uint64_t rows = 0;  /* the close rows of the first run that has any */
    EACH_RUN (run, tile)
        lanes |= (uint64_t)lanes_of(ints_below((ints)least_of_run[run], close)) << run * LANES;
    bool one_run = tile.vectors == RUN_VECTORS;
    size_t run = one_run ? 0 : __builtin_ctzll(lanes) / LANES;
    const ints *of_run = promise + run * RUN_VECTORS;
    EACH_VECTOR (i, run_of(tile, run))
        rows |= (uint64_t)lanes_of(ints_below(of_run[i], close)) << i * LANES;
    size_t row = tile.first + run * RUN_CRITTERS + __builtin_ctzll(rows);
    uint64_t in_later_runs = one_run ? 0 : lanes >> run * LANES >> LANES;
    bool several = in_later_runs | (rows & (rows - 1));
    return (favourite){
        row, several && any_elsewhere(tile.low, tile.first, tile.vectors, promise, close[0], row)};
}

ALWAYS_INLINE favourite tile_favourite(const hunt *self, span tile, bool plain) {
    if (!plain && self->tower.shots > 1)
        return (favourite){NO_FAVOURITE, true};
    ints promise[TILE_VECTORS], fields[TILE_VECTORS];
    floats least_of_run[TILE_RUNS] = {0};
    EACH_RUN (run, tile) {
        find_promises(self, run_of(tile, run), promise + run * RUN_VECTORS, plain);
        least_of_run[run] = least_in_run(promise + run * RUN_VECTORS);
    }
    if (!any_at_most(tile, least_of_run, plain ? self->limit_sq : FLT_MAX))
        return (favourite){NO_FAVOURITE, false};
    if (!plain && !self->distance_decides) {
        if (!narrow(self, tile, promise, fields))
            return (favourite){NO_FAVOURITE, false};
        EACH_RUN (run, tile)
            least_of_run[run] = least_in_run(promise + run * RUN_VECTORS);
    }
    return first_of_the_least(tile, promise, least_of_run);
}

/* Considers the favourite, and says whether that settles the tile. */
ALWAYS_INLINE bool tile_settle(hunt *self, span tile, favourite picked, bool plain) {
    if (picked.row < tile.low->critters.count && !hunt_consider(self, tile.low, picked.row, plain))
        return false;
    return !picked.has_rivals;
}

#endif
