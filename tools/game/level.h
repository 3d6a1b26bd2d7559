/* A map with its waves and units. It never changes, so any number of matches and threads
 * share it. */
#ifndef TOOLS_GAME_LEVEL_H
#define TOOLS_GAME_LEVEL_H

#include "tools/game/map.h"
#include "tools/game/waves.h"

/* Each is a file or a shipped name. `waves` and `units` may be NULL: the map then chooses the
 * waves, and the waves choose the units. */
typedef struct level_choice {
    const char *map, *waves, *units;
} level_choice;

typedef struct route_list {
    const map_path *paths[MAP_PATHS_MAX];
    uint32_t count;
} route_list;

typedef struct level {
    map terrain;
    units table;
    waves script;
    route_list routes[2];                 /* for walkers, and for flyers */
    uint32_t *best_slots[UNIT_KINDS_MAX]; /* for each tower kind, every slot, best first */
    double widest_splash;
} level;

/* `shipped` is the folder of the shipped assets. NULL on failure. */
level *level_load(const char *shipped, const level_choice *choice, problem *trouble);
void level_destroy(level *stage);

/* About how long a match that is not lost goes on. */
double level_steps_expected(const level *stage);

static inline const route_list *level_routes(const level *stage, const critter_kind *kind) {
    return &stage->routes[kind->altitude > 0];
}

#endif
