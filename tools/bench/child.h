/* A program from the bench's own folder, whose output is read. */
#ifndef TOOLS_BENCH_CHILD_H
#define TOOLS_BENCH_CHILD_H

#include "tools/bench/bench.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct child {
    pid_t pid;
    FILE *output;
} child;

bool child_exists(const bench *owner, const char *program);

/* arguments[0] names the program. `input` may be NULL. With `quiet`, its standard error
 * is dropped. */
bool child_start(child *self, bench *owner, const char *const arguments[], FILE *input, bool quiet);

/* Waits for it, and says whether it exited with status 0. */
bool child_finish(child *self);

#endif
