/* Writes simulated matches as the recording that a server would have made of them. */
#ifndef TOOLS_SIM_TAPE_H
#define TOOLS_SIM_TAPE_H

#include "protocol/recording.h"
#include "tools/common/problem.h"
#include "tools/common/referee.h"

#include <stdio.h>

typedef struct tape {
    const char *path;
    FILE *file;
    ZSTD_CCtx *compressor;
    parapet_buffer message, reply, text, frames;
    uint64_t exchanges;
} tape;

/* Refuses a file that has anything in it. The tape is closed even after a failure. */
bool tape_open(tape *recording, const char *path, problem *trouble);
bool tape_add_tick(tape *recording, const client_tick *tick, const referee *judge,
                   problem *trouble);
bool tape_add_leave(tape *recording, const client_tick *last, problem *trouble);

/* Writes the end record, unless there was trouble. */
void tape_close(tape *recording, problem *trouble);

#endif
