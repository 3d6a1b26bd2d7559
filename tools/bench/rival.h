/* A server in a race: started on loopback, and played through plain blocking sockets. */
#ifndef TOOLS_BENCH_RIVAL_H
#define TOOLS_BENCH_RIVAL_H

#include "tools/bench/child.h"
#include "tools/bench/spelling.h"

enum { RIVAL_CONNECTIONS_MAX = 64 };

typedef struct rival {
    bench *owner;
    const char *name;
    child process;
    FILE *connections[RIVAL_CONNECTIONS_MAX];
    size_t connection_count;
    char *line; /* the last reply */
    size_t line_capacity, next_tick;
} rival;

/* It is stopped even after a failure. */
bool rival_start(rival *self, bench *owner, const char *name, const char *const command[],
                 size_t connections);
void rival_stop(rival *self);

/* Sends `depth` ticks on every connection, and then reads all the replies. */
bool rival_play(rival *self, const script *ticks, size_t depth);

/* Plays every tick of the script in that way, and checks every reply. */
bool rival_check(rival *self, const script *ticks, size_t depth, bool exact);

/* Of all its threads, so far. */
double rival_cpu_us(const rival *self);

#endif
