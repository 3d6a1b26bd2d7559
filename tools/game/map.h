/* The paths and tower slots of a map saved by Tiled as JSON. All lengths are in tiles. */
#ifndef TOOLS_GAME_MAP_H
#define TOOLS_GAME_MAP_H

#include "tools/common/problem.h"
#include "tools/game/geometry.h"

#include <limits.h>
#include <stdint.h>

enum { MAP_PATHS_MAX = 256, MAP_LEGS_MAX = 4096, MAP_SLOTS_MAX = 16384 };

typedef struct map_path {
    const leg *legs; /* at least one */
    uint32_t leg_count;
    double width;
    bool in_air;
} map_path;

typedef struct map {
    map_path paths[MAP_PATHS_MAX];
    leg legs[MAP_LEGS_MAX];
    point slots[MAP_SLOTS_MAX];
    uint32_t path_count, leg_count, slot_count;
    bool slots_are_drawn; /* false if they were put beside the paths for want of any */
    char waves[PATH_MAX]; /* the map's `waves` property; empty if it has none */
} map;

/* `loaded` must be zeroed, and holds nothing to free. */
bool map_load(map *loaded, const char *file, problem *trouble);

/* Flyers take the air paths and walkers the others, unless the map has none of that sort. */
bool map_path_suits(const map *terrain, const map_path *path, bool flies);

#endif
