/* Every tower against every critter: for rooms too small, or towers too few, to repay an index. */
#include "gpu/host/handful.h"
#include "gpu/host/squad.h"

ALWAYS_INLINE uint32_t columns_of_room(bool plain) {
    return plain ? COLUMN_Z : CRITTER_COLUMNS;
}

/* The critters after the last whole tile, copied so that they can be padded. */
typedef struct remnant {
    crowd rows;
    _Alignas(64) word values[CRITTER_COLUMNS][TILE_CRITTERS];
} remnant;

ALWAYS_INLINE void copy_remnant(remnant *rest, const parapet_critters *critters, uint32_t first,
                                bool plain) {
    uint32_t rows = critters->count - first;
    rest->rows = (crowd){.critters.count = rows, .first_place = first};
    for (uint32_t column = 0; rows && column < columns_of_room(plain); column++) {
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

enum { PREFETCH_CRITTERS = 4 * TILE_CRITTERS };

ALWAYS_INLINE void prefetch_tile(const parapet_critters *critters, size_t first, bool plain) {
    for (uint32_t column = 0; column < columns_of_room(plain); column++) {
        const word *values = critters_column(critters, column);
        if (values)
            prefetch(values, first, TILE_CRITTERS);
    }
}

/* A later tile seldom improves on the earlier ones, so it pays to ask first. */
ALWAYS_INLINE void search_tile(hunt *squad, tower_set towers, const crowd *from, size_t first,
                               size_t runs, bool is_later, bool plain) {
    uint32_t first_run[SQUAD_TOWERS];
    for (size_t i = 0; i < SQUAD_TOWERS; i++)
        first_run[i] = first / RUN_CRITTERS;
    tiles each = {from, first_run, runs};
    if (is_later)
        towers = squad_in_reach(squad, towers, each, plain);
    squad_search(squad, towers, each, plain);
}

ALWAYS_INLINE void scan(const parapet_room *room, uint32_t first, uint32_t end, bool plain) {
    const crowd all = {.critters = room->critters};
    uint32_t tiled = all.critters.count / TILE_CRITTERS * TILE_CRITTERS;
    remnant rest;
    copy_remnant(&rest, &all.critters, tiled, plain);
    uint32_t rest_runs = groups_of(RUN_CRITTERS, rest.rows.critters.count);

    for (; first < end; first += SQUAD_TOWERS) {
        hunt squad[SQUAD_TOWERS];
        uint32_t towers = lesser(end - first, SQUAD_TOWERS);
        for (uint32_t i = 0; i < towers; i++)
            hunt_begin(&squad[i], room, first + i, INFINITY, plain);
        tower_set everyone = first_towers(towers);
        for (size_t row = 0; row < tiled; row += TILE_CRITTERS) {
            if (row + PREFETCH_CRITTERS < tiled)
                prefetch_tile(&all.critters, row + PREFETCH_CRITTERS, plain);
            search_tile(squad, everyone, &all, row, TILE_RUNS, row > 0, plain);
        }
        if (rest_runs)
            search_tile(squad, everyone, &rest.rows, 0, rest_runs, tiled > 0, plain);
        for (uint32_t i = 0; i < towers; i++)
            hunt_end(&squad[i], room, first + i, plain);
    }
}

/* Inlined, it would cost a handful the making of its large frame. */
__attribute__((noinline)) static void scan_tiles(const parapet_room *room, uint32_t first,
                                                 uint32_t end) {
    if (rule_room_is_plain(room))
        scan(room, first, end, true);
    else
        scan(room, first, end, false);
}

void KERNEL(scan)(const parapet_room *room, uint32_t first, uint32_t end) {
    uint32_t critters = room->critters.count;
    if (critters > 0 && critters <= HANDFUL_CRITTERS && rule_room_is_plain(room))
        scan_handful(room, first, end);
    else
        scan_tiles(room, first, end);
}
