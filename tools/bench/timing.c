#include "tools/bench/timing.h"

#include <stdlib.h>
#include <uv.h>

enum { RUNS_MIN = 5, RUNS_MAX = 20000 };

double now_us(void) {
    return (double)uv_hrtime() / 1e3;
}

static int compare_samples(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

timing timing_of(double *samples_us, size_t count) {
    qsort(samples_us, count, sizeof *samples_us, compare_samples);
    return (timing){.median_us = samples_us[count / 2], .p99_us = samples_us[count * 99 / 100]};
}

bool time_runs(double seconds, bool run(void *context, size_t turn), void *context, timing *taken) {
    double samples_us[RUNS_MAX], before = now_us(), deadline = before + seconds * 1e6;
    size_t count = 0;
    for (; count < RUNS_MIN || (count < RUNS_MAX && before < deadline); count++) {
        if (!run(context, count))
            return false;
        double after = now_us();
        samples_us[count] = after - before;
        before = after;
    }
    *taken = timing_of(samples_us, count);
    return true;
}
