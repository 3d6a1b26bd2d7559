/* The kinds of critter and tower. Lengths are in tiles, times in steps. */
#ifndef TOOLS_GAME_UNITS_H
#define TOOLS_GAME_UNITS_H

#include "tools/game/json_file.h"

enum { STEPS_PER_SECOND = 60, UNIT_KINDS_MAX = 32, UNIT_NAME_BYTES = 48 };

typedef struct critter_kind {
    double speed; /* tiles a step */
    float hp, radius, altitude;
    uint32_t layers, bounty, lives;
    int32_t priority;
} critter_kind;

typedef struct tower_kind {
    float damage, range, min_range, height, splash;
    float slow; /* the share of its speed that a critter loses when hit */
    uint32_t cost, mask, cooldown_steps, slow_steps;
    uint8_t policy, shots, lock;
} tower_kind;

typedef struct unit_names {
    char names[UNIT_KINDS_MAX][UNIT_NAME_BYTES];
    uint32_t count;
} unit_names;

typedef struct units {
    unit_names layer_names, critter_names, tower_names;
    critter_kind critters[UNIT_KINDS_MAX];
    tower_kind towers[UNIT_KINDS_MAX];
} units;

/* `loaded` must be zeroed, and holds nothing to free. */
bool units_load(units *loaded, const char *file, problem *trouble);

/* The number of the name that `place` holds, in any case; 0, after a complaint that lists them, if
 * none. */
uint32_t unit_named(const unit_names *known, const json_place *place);

/* Reads a time that the file gives in seconds. */
uint32_t read_steps(const json_place *object, const char *key, double fallback_s);

#endif
