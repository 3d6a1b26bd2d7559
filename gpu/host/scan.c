/* Every tower against every critter: for rooms too small, or towers too few, to repay an index. */
#include "gpu/host/kernels.h"
#include "gpu/host/tile.h"

/* Towers take turns at a tile while it is in the cache. */
enum { SQUAD_TOWERS = 32 };

/* The critters after the last whole tile, copied so that they can be padded. */
typedef struct remnant {
    crowd rows;
    _Alignas(64) word values[CRITTER_COLUMNS][TILE_CRITTERS];
} remnant;

static void copy_remnant(remnant *rest, const crowd *all, uint32_t first) {
    const parapet_critters *critters = &all->critters;
    uint32_t rows = critters->count - first;
    rest->rows = (crowd){.critters.count = rows,
                         .place = all->place ? all->place + first : NULL,
                         .first_place = first};
    for (uint32_t column = 0; rows && column < CRITTER_COLUMNS; column++) {
        const word *values = critters_column(critters, column);
        if (!values)
            continue;
        word *last_run = &rest->values[column][round_up(rows, RUN_CRITTERS) - RUN_CRITTERS];
        for (size_t row = 0; row < RUN_CRITTERS; row++)
            last_run[row] = PADDING;
        memcpy(rest->values[column], values + first, rows * sizeof(word));
        critters_set_column(&rest->rows.critters, column, rest->values[column]);
    }
}

/* A tile's first towers each ask for a share of a later tile, so that memory is never idle. */
enum {
    PREFETCH_CRITTERS = 4 * TILE_CRITTERS,
    PREFETCHERS = 8,
    SHARE_CRITTERS = TILE_CRITTERS / PREFETCHERS,
};

ALWAYS_INLINE void prefetch_share(const parapet_critters *critters, size_t first) {
    for (size_t row = 0; row < SHARE_CRITTERS; row += 64 / sizeof(float)) {
        __builtin_prefetch(critters->x + first + row);
        __builtin_prefetch(critters->y + first + row);
    }
}

ALWAYS_INLINE void search_tile(hunt *squad, size_t towers, const crowd *from, size_t first,
                               size_t runs, bool plain) {
    shortlist listed[SQUAD_TOWERS];
    size_t ahead = first + PREFETCH_CRITTERS;
    size_t prefetchers = ahead + TILE_CRITTERS <= from->critters.count ? PREFETCHERS : 0;
    for (size_t i = 0; i < towers; i++) {
        if (i < prefetchers)
            prefetch_share(&from->critters, ahead + i * SHARE_CRITTERS);
        listed[i] = tile_shortlist(&squad[i], from, first, runs, plain);
    }
    for (size_t i = 0; i < towers; i++)
        tile_settle(&squad[i], from, first, runs, listed[i], plain);
}

ALWAYS_INLINE void scan(const parapet_room *room, const crowd *all, uint32_t first, uint32_t end,
                        bool plain) {
    uint32_t tiled = all->critters.count / TILE_CRITTERS * TILE_CRITTERS;
    remnant rest;
    copy_remnant(&rest, all, tiled);
    uint32_t rest_runs = groups_of(RUN_CRITTERS, rest.rows.critters.count);

    for (; first < end; first += SQUAD_TOWERS) {
        hunt squad[SQUAD_TOWERS];
        uint32_t towers = lesser(end - first, SQUAD_TOWERS);
        for (uint32_t i = 0; i < towers; i++)
            hunt_begin(&squad[i], room, first + i, plain);
        for (size_t row = 0; row < tiled; row += TILE_CRITTERS)
            search_tile(squad, towers, all, row, TILE_RUNS, plain);
        if (rest_runs)
            search_tile(squad, towers, &rest.rows, 0, rest_runs, plain);
        for (uint32_t i = 0; i < towers; i++)
            hunt_end(&squad[i], room, first + i, plain);
    }
}

void KERNEL(scan)(const parapet_room *room, const crowd *all, uint32_t first, uint32_t end) {
    if (rule_room_is_plain(room))
        scan(room, all, first, end, true);
    else
        scan(room, all, first, end, false);
}
