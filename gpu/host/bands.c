/* Where ranges hold only a few critters, a walk down a tree costs more than looking at them all.
 *
 * The critters are sorted by cell, row by row, and each row of cells is a band. What a tower can
 * reach of a band is one stretch of the sorted critters, and most towers reach two bands. */
#include "gpu/host/reach.h"
#include "gpu/host/sweep.h"

typedef struct stretch {
    size_t first, end;
} stretch;

ALWAYS_INLINE stretch stretch_in_reach(const cpu_bands *bands, const squares *reach, size_t i,
                                       int32_t band) {
    const uint32_t *starts = bands->starts + (size_t)band * bands->plan.cells.lines[0];
    return (stretch){starts[reach->first[0][i]], starts[reach->last[0][i] + 1]};
}

/* Most towers beside a lane have nobody near. This finds the others without a branch. */
ALWAYS_INLINE lane_set towers_with_company(const cpu_bands *bands, const squares *reach) {
    lane_set found = lanes_of(ints_below(reach->first[1] + 1, reach->last[1]));
    for (size_t i = 0; i < reach->count; i++) {
        stretch top = stretch_in_reach(bands, reach, i, reach->first[1][i]);
        stretch bottom = stretch_in_reach(bands, reach, i, reach->last[1][i]);
        found |= (lane_set)((top.first < top.end) | (bottom.first < bottom.end)) << i;
    }
    return found & ((1U << reach->count) - 1);
}

typedef struct effort {
    size_t pairs, offers;
} effort;

/* A tile may run on past its stretch, even into the next. Nobody is considered twice. */
ALWAYS_INLINE void search_square(hunt *self, const cpu_bands *bands, const squares *reach, size_t i,
                                 effort *spent, bool plain) {
    size_t row = 0;
    EACH_LINE(band, *reach, 1, i) {
        stretch near = stretch_in_reach(bands, reach, i, band);
        for (row = row > near.first ? row : near.first; row < near.end;) {
            span tile = tile_at(&bands->sorted, row, groups_of(RUN_CRITTERS, near.end - row));
            if (!tile_settle(self, tile, tile_favourite(self, tile, plain), plain))
                spent->offers += sweep(self, tile, plain);
            spent->pairs += tile.vectors * LANES;
            row += tile.vectors * LANES;
        }
    }
}

ALWAYS_INLINE uint32_t search_bands(const parapet_room *room, cpu_bands *bands, uint32_t first,
                                    uint32_t end, bool plain) {
    const cpu_bands_plan *plan = &bands->plan;
    while (first < end && bands->ns_spent <= plan->ns_max) {
        hunt hunts[LANES];
        size_t towers = lesser(end - first, LANES);
        for (size_t i = 0; i < towers; i++)
            hunt_begin(&hunts[i], room, first + i, plan->radius_max, plain);
        squares reach = squares_in_reach(&plan->cells, hunts, towers);
        effort spent = {0};
        for (lane_set busy = towers_with_company(bands, &reach); busy; busy &= busy - 1) {
            size_t i = __builtin_ctz(busy);
            search_square(&hunts[i], bands, &reach, i, &spent, plain);
        }
        for (size_t i = 0; i < towers; i++)
            hunt_end(&hunts[i], room, first + i, plain);
        bands->ns_spent +=
            (float)spent.pairs * plan->pair_ns + (float)spent.offers * plan->offer_ns;
        first += towers;
    }
    return first;
}

uint32_t KERNEL(search_bands)(const parapet_room *room, cpu_bands *bands, uint32_t first,
                              uint32_t end) {
    if (rule_room_is_plain(room))
        return search_bands(room, bands, first, end, true);
    return search_bands(room, bands, first, end, false);
}
