/* Towers that search together.
 *
 * One tower's search is a long chain of dependent steps, with turns that no processor can predict.
 * So each stage runs for the whole squad before the next, which lets the chains overlap, and a turn
 * is a bit in a set where it would have been a branch. */
#ifndef PARAPET_HOST_SQUAD_H
#define PARAPET_HOST_SQUAD_H

#include "gpu/host/sweep.h"

enum { SQUAD_TOWERS = 64 };
typedef uint64_t tower_set; /* bit i stands for the squad's tower i */

#define EACH_TOWER(i, set)                                                                         \
    for (tower_set rest = (set), i; rest && ((i) = __builtin_ctzll(rest), true); rest &= rest - 1)

ALWAYS_INLINE tower_set first_towers(size_t count) {
    return count < SQUAD_TOWERS ? ((tower_set)1 << count) - 1 : UINT64_MAX;
}

/* A tile for each tower. */
typedef struct tiles {
    const crowd *from;
    const uint32_t *first_run;
    size_t runs;
} tiles;

ALWAYS_INLINE span tile_for(tiles each, size_t tower) {
    return tile_at(each.from, (size_t)each.first_run[tower] * RUN_CRITTERS, each.runs);
}

ALWAYS_INLINE tower_set squad_in_reach(const hunt *squad, tower_set towers, tiles each,
                                       bool plain) {
    tower_set in_reach = 0;
    EACH_TOWER (i, towers)
        in_reach |= (tower_set)tile_in_reach(&squad[i], tile_for(each, i), plain) << i;
    return in_reach;
}

/* Inlined, it would cost the usual path its registers. */
__attribute__((noinline)) static void squad_sweep(hunt *squad, tower_set towers, tiles each,
                                                  bool plain) {
    EACH_TOWER (i, towers)
        sweep(&squad[i], tile_for(each, i), plain);
}

ALWAYS_INLINE void squad_search(hunt *squad, tower_set towers, tiles each, bool plain) {
    favourite picked[SQUAD_TOWERS];
    EACH_TOWER (i, towers) {
        picked[i] = tile_favourite(&squad[i], tile_for(each, i), plain);
        if (each.from->place)
            __builtin_prefetch(each.from->place + picked[i].row);
    }
    tower_set unsettled = 0;
    EACH_TOWER (i, towers)
        unsettled |= (tower_set)!tile_settle(&squad[i], tile_for(each, i), picked[i], plain) << i;
    if (unsettled)
        squad_sweep(squad, unsettled, each, plain);
}

#endif
