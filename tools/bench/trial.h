/* One engine on one workload: checked, then timed from host columns to host hits. */
#ifndef TOOLS_BENCH_TRIAL_H
#define TOOLS_BENCH_TRIAL_H

#include "tools/bench/table.h"
#include "tools/bench/workload.h"

typedef struct contender {
    const char *name;
    parapet_engine_kind kind;
    parapet_simd simd_max;
    bool pinned; /* whether the columns are in the engine's own memory */
} contender;

extern const contender cpu_contender, cuda_contender, unpinned_contender;

/* Puts the time in the contender's row, unless it needs a GPU and there is none. Where the columns
 * are not pinned, the workload's hits are left filled in.
 *
 * A sample of the answers must be the plain loop's, and all of them those of the engines that had
 * this workload before. */
bool trial_run(const table *results, const char *row, const char *column, const contender *who,
               workload *work);

#endif
