/* Medians and tails of repeated runs. */
#ifndef TOOLS_BENCH_TIMING_H
#define TOOLS_BENCH_TIMING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct timing {
    double median_us, p99_us;
} timing;

double now_us(void);

/* Sorts the samples, of which there is at least one. */
timing timing_of(double *samples_us, size_t count);

/* Calls `run` with 0, 1, 2 and so on for about so many seconds, and at least five times. Stops, and
 * is false, if a run is. */
bool time_runs(double seconds, bool run(void *context, size_t turn), void *context, timing *taken);

#endif
