/* A progress bar on standard error, if that is a terminal and the work is long enough to
 * need it. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool wanted, drawn;
    uint64_t next_ns;
} progress;

progress progress_begin(void);

/* Cheap enough to call for every tick. `done` runs from 0 to 1, and `count` is so many `units`. */
void progress_show(progress *bar, double done, uint64_t count, const char *units);

/* Rubs the bar out. It may be shown again. */
void progress_clear(progress *bar);

#endif
