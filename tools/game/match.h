/* One match of tower defense. It does no targeting: each step it asks, and is told.
 *
 *     while (match_advance(game, &tick))
 *         match_fire(game, answer_to(&tick));
 *
 * The level, the seed and the answers decide everything, on any machine. */
#ifndef TOOLS_GAME_MATCH_H
#define TOOLS_GAME_MATCH_H

#include "tools/common/tick.h"
#include "tools/game/level.h"

#define MATCH_SEED_MAX (1LL << 53)

typedef struct match_score {
    bool over, won;
    uint32_t steps, towers, kills, most_critters;
    int64_t gold, lives;
    uint64_t hash; /* of every answer so far, and of what came of it */
    uint32_t leaks[WAVES_MAX];
    double damage[UNIT_KINDS_MAX]; /* the hp that each kind of tower took */
} match_score;

typedef struct match match;

/* Refuses as many matches as could never fit this machine's memory. */
bool matches_fit(const level *stage, uint32_t count, problem *trouble);

/* Takes all the memory that the match will need; NULL if there is none. The level must
 * outlast it. */
match *match_create(const level *stage, uint64_t seed);
void match_destroy(match *game);

/* Builds, spawns and moves. False once the match is over. Otherwise `tick` is the question, which
 * points into the match until match_fire. Its room is left as it was. */
bool match_advance(match *game, client_tick *tick);

/* Towers that are ready shoot at their assignments. False if those cannot be a server's answer: an
 * unknown id, too many for a tower, or towers out of order. */
bool match_fire(match *game, const parapet_buffer *assignments);

const match_score *match_result(const match *game);

/* Folds a value into a hash, so that order matters. */
uint64_t match_hash_add(uint64_t hash, uint64_t value);

#endif
