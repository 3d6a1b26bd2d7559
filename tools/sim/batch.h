/* Plays matches side by side, with one call to the engine a step. */
#ifndef TOOLS_SIM_BATCH_H
#define TOOLS_SIM_BATCH_H

#include "tools/game/match.h"
#include "tools/sim/tape.h"

/* One thread's share of the matches. It borrows all that it points to. */
typedef struct batch {
    const level *stage;
    parapet_engine *engine;
    tape *recording; /* may be NULL */
    uint64_t first_seed;
    uint32_t count;
    bool shows_progress;
    match_score *scores; /* out: one for each match */
    problem trouble;     /* out */
} batch;

/* Takes a batch, and returns when all its matches are over or there is trouble. */
void batch_play(void *share);

#endif
