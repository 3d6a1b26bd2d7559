/* The inside of a match, shared by the files that play its parts. */
#ifndef TOOLS_GAME_STATE_H
#define TOOLS_GAME_STATE_H

#include "tools/game/match.h"

enum { BLAST_GRID_SIDE = 32 };

/* What the targeting rule does not see of a critter. */
typedef struct walker {
    const leg *stretch;
    double left; /* to the exit */
    double hp;   /* in a float, a light hit on a great hp would be rounded away */
    float speed, slow;
    float aside_x, aside_y; /* from the middle of its lane */
    uint32_t until_step;    /* when it is no longer slowed or, if dead, is cleared away */
    uint8_t kind, wave;
} walker;

/* In id order, which is the order of entry. */
typedef struct critter_columns {
    uint32_t count;
    walker *walkers;
    int64_t *ids;
    float *x, *y, *z, *hp, *progress, *radius;
    uint32_t *layers;
    int32_t *priority;
} critter_columns;

typedef struct turret {
    uint32_t kind, grade, ready_step;
} turret;

/* In the order built. A tower's id is its place plus 1. */
typedef struct tower_columns {
    uint32_t count;
    turret *turrets;
    int64_t *ids;
    float *x, *y, *z, *range, *min_range;
    uint32_t *mask;
    uint8_t *policy, *shots, *lock;
} tower_columns;

/* A splash, as listed in one of the grid cells that it touches. Links count from 1. */
typedef struct blast {
    float x, y;
    uint32_t tower, target, next;
} blast;

struct match {
    const level *stage;
    uint64_t seed, dice;
    match_score score;
    critter_columns critters;
    tower_columns towers;
    uint32_t wave;     /* the first that has critters still to enter */
    uint32_t entered;  /* critters so far */
    uint32_t upgrades; /* so far */
    bool *slot_taken;
    uint32_t slots_passed[UNIT_KINDS_MAX]; /* how many of each kind's best slots are known taken */
    blast *blasts;
    uint32_t blast_count;
    uint32_t blast_grid[BLAST_GRID_SIDE * BLAST_GRID_SIDE];
    char *memory; /* of every column */
};

/* From 0 up to, but not including, 1. */
double match_roll(match *game);

/* To hundredths, so that a tick is short as text. */
static inline float coarse(double value) {
    const double drops_fraction = 0x1.8p52;
    return (float)(((value * 100 + drops_fraction) - drops_fraction) * 0.01);
}

void critters_enter(match *game);
void critters_move(match *game);

/* True if it built a tower. */
bool player_spend(match *game);

void combat_shoot(match *game, uint32_t tower, uint32_t critter);
void combat_explode(match *game);

#endif
