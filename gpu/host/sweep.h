/* The search of a tile that one favourite cannot settle: one with near ties, or any tile for a
 * tower of several shots.
 *
 * For several shots, the critters that pass the sieve are put roughly in order first. Each then
 * joins the end of the tower's list, where the processor expects it, and most never meet the exact
 * rule. */
#ifndef PARAPET_HOST_SWEEP_H
#define PARAPET_HOST_SWEEP_H

#include "gpu/host/tile.h"

/* A ticket is the start of a critter's rank, by estimate, above its row in the tile. Tickets that
 * differ by more than CLOSE_TICKETS are in the order of their ranks. From the top bit down:
 *
 *     8         the priority, if the room has any
 *     16 or 24  the top of the score, or of the promise if there is no score
 *     8         the row
 */
enum { TICKET_ROW = TILE_CRITTERS - 1, CLOSE_TICKETS = 2 * TILE_CRITTERS };

#define ENOUGH_TICKETS(shots) (16 + 3 * (shots))
enum { TICKETS_MAX = ENOUGH_TICKETS(PARAPET_SHOTS_MAX) + LANES };

ALWAYS_INLINE ints tickets_of(const hunt *self, span vector, sieved found, int32_t row) {
    ints start = promise_of(self, found.open, found.distance_sq, false), fields;
    if (find_scores(&self->tower, vector, &fields))
        start = fields;
    if (find_priorities(vector, &fields))
        start = (ints)((words)fields << 24 | ((words)start ^ 0x80000000U) >> 8);
    return (start & ~TICKET_ROW) | (lane_numbers() + row);
}

/* Sorts by counting the lesser tickets, which has no branch to mispredict. */
ALWAYS_INLINE void sort_tickets(const int32_t *tickets, size_t count, int32_t *sorted) {
    ints before[TICKETS_MAX / LANES];
    for (size_t first = 0; first < count; first += LANES) {
        ints these = ints_at(tickets + first), lesser_count = ints_all(0);
#pragma GCC unroll 4
        for (size_t other = 0; other < count; other++)
            lesser_count = ints_tally(lesser_count, ints_below(ints_all(tickets[other]), these));
        before[first / LANES] = lesser_count;
    }
    for (size_t i = 0; i < count; i++)
        sorted[((const field *)before)[i]] = tickets[i];
}

/* Stops once it has an eligible critter for each shot, and the next ticket is clearly worse. This
 * and the sweeps return how many critters met the exact rule. */
ALWAYS_INLINE size_t consider_in_order(hunt *self, span tile, const int32_t *tickets,
                                       size_t count) {
    int32_t sorted[TICKETS_MAX];
    sort_tickets(tickets, count, sorted);
    int64_t last_chance = INT32_MAX;
    size_t i = 0;
    for (size_t eligible = 0; i < count && sorted[i] <= last_chance; i++) {
        if (hunt_consider(self, tile.low, tile.first + (sorted[i] & TICKET_ROW), false) &&
            ++eligible == self->tower.shots)
            last_chance = (int64_t)sorted[i] + CLOSE_TICKETS;
    }
    return i;
}

ALWAYS_INLINE span vector_of(span tile, size_t row) {
    return (span){tile.low, tile.low, tile.first + row, 1, false};
}

/* The sort is quadratic, so it takes only enough tickets at a time to raise the bar well. */
ALWAYS_INLINE size_t sweep_for_shots(hunt *self, span tile) {
    int32_t tickets[TICKETS_MAX];
    size_t rows = tile.vectors * LANES, enough = ENOUGH_TICKETS(self->tower.shots), offers = 0;
    for (size_t row = 0; row < rows;) {
        size_t count = 0;
        for (; row < rows && count < enough; row += LANES) {
            sieved found = sieve(self, vector_of(tile, row), false);
            if (lanes_of(found.open))
                count += ints_pack(tickets + count, found.open,
                                   tickets_of(self, vector_of(tile, row), found, row));
        }
        offers += consider_in_order(self, tile, tickets, count);
    }
    return offers;
}

ALWAYS_INLINE size_t sweep(hunt *self, span tile, bool plain) {
    if (!plain && self->tower.shots > 1)
        return sweep_for_shots(self, tile);
    size_t offers = 0;
    /* No estimate can put near ties in order. */
    for (size_t row = 0; row < tile.vectors * LANES; row += LANES) {
        lane_set lanes = lanes_of(sieve(self, vector_of(tile, row), plain).open);
        for (; lanes; lanes &= lanes - 1, offers++)
            hunt_consider(self, tile.low, tile.first + row + __builtin_ctz(lanes), plain);
    }
    return offers;
}

#endif
