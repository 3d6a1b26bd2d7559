#include "tools/bench/timing.h"

#include "tools/scene/scene.h"

#include <stdlib.h>
#include <uv.h>

enum { RUNS_MIN = 5, SAMPLES_MAX = 20000 };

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

/* Once the samples are full, a run replaces one by chance, so that they span the whole time. */
bool time_runs(double seconds, bool run(void *context, size_t turn), void *context, timing *taken) {
    double samples_us[SAMPLES_MAX], deadline = now_us() + seconds * 1e6, end = 0;
    uint64_t generator = 1;
    size_t count = 0;
    for (; count < RUNS_MIN || end < deadline; count++) {
        double start = now_us();
        if (!run(context, count))
            return false;
        end = now_us();
        size_t slot = count < SAMPLES_MAX ? count : scene_random_bits(&generator) % (count + 1);
        if (slot < SAMPLES_MAX)
            samples_us[slot] = end - start;
    }
    *taken = timing_of(samples_us, count < SAMPLES_MAX ? count : SAMPLES_MAX);
    return true;
}
