#include "tools/game/state.h"

#include "gpu/rule.h"
#include "server/machine.h"

#include <stdlib.h>

uint64_t match_hash_add(uint64_t hash, uint64_t value) {
    return rule_mix(hash ^ value);
}

double match_roll(match *game) {
    game->dice = rule_mix(game->dice);
    return (double)(game->dice >> 11) * 0x1p-53;
}

static void *carve(char *memory, size_t *used, size_t bytes) {
    size_t start = *used;
    *used += (bytes + 15) & ~(size_t)15;
    return memory ? memory + start : NULL;
}

#define CARVE(column, count) ((column) = carve(game->memory, &used, (count) * sizeof *(column)))

/* Points every column into game->memory, if there is any yet, and returns the bytes needed. */
static size_t lay_out(match *game) {
    size_t used = 0, critters = game->stage->script.critter_count,
           slots = game->stage->terrain.slot_count;
    critter_columns *c = &game->critters;
    CARVE(c->walkers, critters), CARVE(c->ids, critters), CARVE(c->x, critters);
    CARVE(c->y, critters), CARVE(c->z, critters), CARVE(c->hp, critters);
    CARVE(c->progress, critters), CARVE(c->radius, critters), CARVE(c->layers, critters);
    CARVE(c->priority, critters);
    tower_columns *t = &game->towers;
    CARVE(t->turrets, slots), CARVE(t->ids, slots), CARVE(t->x, slots), CARVE(t->y, slots);
    CARVE(t->z, slots), CARVE(t->range, slots), CARVE(t->min_range, slots), CARVE(t->mask, slots);
    CARVE(t->policy, slots), CARVE(t->shots, slots), CARVE(t->lock, slots);
    CARVE(game->slot_taken, slots);
    CARVE(game->blasts, 4 * PARAPET_SHOTS_MAX * slots);
    return used;
}

bool matches_fit(const level *stage, uint32_t count, problem *trouble) {
    match unplayed = {.stage = stage};
    uint64_t needed = count * (sizeof unplayed + lay_out(&unplayed));
    uint64_t memory = parapet_machine_memory_bytes();
    return needed <= memory ||
           FAIL(trouble, "%u matches on this map need up to %.1f GiB of memory, and there are %.1f",
                count, (double)needed / 0x1p30, (double)memory / 0x1p30);
}

match *match_create(const level *stage, uint64_t seed) {
    match *game = calloc(1, sizeof *game);
    if (!game)
        return NULL;
    game->stage = stage;
    game->seed = game->dice = seed;
    game->score.gold = stage->script.gold;
    game->score.lives = stage->script.lives;
    game->memory = calloc(1, lay_out(game));
    if (!game->memory) {
        free(game);
        return NULL;
    }
    lay_out(game);
    return game;
}

void match_destroy(match *game) {
    if (game)
        free(game->memory);
    free(game);
}

const match_score *match_result(const match *game) {
    return &game->score;
}

static void describe(const match *game, client_tick *tick) {
    const tower_columns *t = &game->towers;
    const critter_columns *c = &game->critters;
    tick->tick = game->score.steps;
    tick->seed = game->seed;
    tick->towers = (parapet_towers){t->count,     t->x,    t->y,      t->z,    t->range,
                                    t->min_range, t->mask, t->policy, t->shots};
    tick->lock = t->lock;
    tick->tower_ids = t->ids;
    tick->critters = (parapet_critters){c->count,    c->x,      c->y,      c->z,       c->hp,
                                        c->progress, c->radius, c->layers, c->priority};
    tick->critter_ids = c->ids;
}

static void keep_score(match *game) {
    match_score *score = &game->score;
    if (score->most_critters < game->critters.count)
        score->most_critters = game->critters.count;
    score->towers = game->towers.count;
    score->lives = score->lives > 0 ? score->lives : 0;
    score->won = score->lives && !game->critters.count && game->wave == game->stage->script.count;
    score->over = score->won || !score->lives;
    score->hash = match_hash_add(score->hash, (uint64_t)score->gold);
    score->hash = match_hash_add(score->hash, (uint64_t)score->lives << 24 | game->critters.count);
}

bool match_advance(match *game, client_tick *tick) {
    if (game->score.over)
        return false;
    tick->has_towers = player_spend(game) || game->score.steps == 0;
    critters_enter(game);
    critters_move(game);
    keep_score(game);
    describe(game, tick);
    return !game->score.over;
}

static int by_id(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void hash_assignment(match_score *score, const assignment *given) {
    uint64_t bits = (uint64_t)rule_ordered(given->distance) << 32 | (uint64_t)given->tower << 1;
    score->hash = match_hash_add(score->hash + (uint64_t)given->critter, bits | given->locked);
}

/* Fires one tower's assignments, if it is ready. */
static bool fire_volley(match *game, const assignment *volley, size_t count) {
    uint32_t tower = (uint32_t)volley->tower - 1;
    turret *gun = &game->towers.turrets[tower];
    if (count > game->towers.shots[tower])
        return false;
    if (game->score.steps < gun->ready_step)
        return true;
    gun->ready_step = game->score.steps + game->stage->table.towers[gun->kind].cooldown_steps;
    const critter_columns *critters = &game->critters;
    for (size_t i = 0; i < count; i++) {
        const int64_t *id =
            bsearch(&volley[i].critter, critters->ids, critters->count, sizeof *id, by_id);
        if (!id)
            return false;
        combat_shoot(game, tower, (uint32_t)(id - critters->ids));
    }
    return true;
}

bool match_fire(match *game, const parapet_buffer *assignments) {
    size_t count;
    const assignment *given = assignments_in(assignments, &count);
    bool sound = true;
    for (size_t first = 0, end = 0; sound && first < count; first = end) {
        int64_t tower = given[first].tower, previous = first ? given[first - 1].tower : 0;
        while (end < count && given[end].tower == tower)
            hash_assignment(&game->score, &given[end++]);
        sound = tower > previous && tower <= game->towers.count &&
                fire_volley(game, given + first, end - first);
    }
    combat_explode(game);
    game->score.steps++;
    return sound;
}
