/* What the simulator says of the matches that it played. */
#ifndef TOOLS_SIM_SUMMARY_H
#define TOOLS_SIM_SUMMARY_H

#include "tools/game/match.h"

typedef struct outcome {
    const level *stage;
    const char *engine;
    const match_score *scores;
    uint32_t count;
    uint64_t first_seed;
    double wall_s;
} outcome;

void outcome_print(const outcome *played);
bool outcome_print_json(const outcome *played, problem *trouble);

#endif
