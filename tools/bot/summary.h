/* What the bot says of a run, and whether it passed. */
#ifndef TOOLS_BOT_SUMMARY_H
#define TOOLS_BOT_SUMMARY_H

#include "tools/bot/swarm.h"

typedef struct verdict {
    const plan *load;
    const swarm_result *result;
    const char *engine;
    double p99_ms_max; /* INFINITY if there is no threshold */
} verdict;

bool verdict_passes(const verdict *run);
void verdict_print(const verdict *run);
bool verdict_print_json(const verdict *run, problem *trouble);

#endif
