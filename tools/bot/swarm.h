/* Connects every client, runs the plan on its threads, and adds up their tallies. */
#ifndef TOOLS_BOT_SWARM_H
#define TOOLS_BOT_SWARM_H

#include "tools/bot/plan.h"
#include "tools/common/endpoint.h"

enum { THREADS_MAX = 256 };

typedef struct swarm_result {
    tally totals;
    double wall_s;
    bool has_hash; /* every client finished a match */
    uint64_t hash; /* of those first matches, as parapet-sim gives it */
} swarm_result;

/* `result` must be zeroed. SIGINT and SIGTERM end the run early. False if it could not begin. */
bool swarm_run(plan *load, endpoint *server, uint32_t threads, double duration_s,
               swarm_result *result, problem *trouble);

#endif
