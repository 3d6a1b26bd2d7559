/* A match's script: what the player starts with and builds, and which critters come when. */
#ifndef TOOLS_GAME_WAVES_H
#define TOOLS_GAME_WAVES_H

#include "tools/game/units.h"

enum { WAVES_MAX = 256, WAVE_GROUPS_MAX = 32, BUILD_ORDER_MAX = 256, MATCH_CRITTERS_MAX = 1 << 22 };

/* Critters of one kind that enter evenly over a stretch of time. */
typedef struct wave_group {
    uint32_t kind, count, first_step, steps;
    float hp;
} wave_group;

typedef struct wave {
    wave_group *groups;
    uint32_t group_count;
    uint32_t end_step; /* by which all have entered; the next wave starts no sooner */
} wave;

typedef struct waves {
    wave *list;
    uint32_t *build_order; /* tower kinds, which the player takes in turn */
    uint32_t count, build_order_count, critter_count;
    int64_t gold, lives;
} waves;

/* `script` must be zeroed, and is released even after a failure. */
void waves_read(waves *script, const json_place *root, const units *table);
void waves_release(waves *script);

#endif
