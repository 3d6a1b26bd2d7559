/* Counting, and adding up. */
#include "server/counters.h"

#include <time.h>

void parapet_count_batch(parapet_counters *counters, size_t ticks, bool on_cuda) {
    unsigned bucket = 0;
    while (bucket + 1 < PARAPET_BATCH_BUCKETS && ticks > (size_t)1 << bucket)
        bucket++;
    parapet_count(counters, PARAPET_COUNT_BATCHES + bucket, 1);
    parapet_count(counters, on_cuda ? PARAPET_COUNT_CUDA_TICKS : PARAPET_COUNT_CPU_TICKS,
                  (int64_t)ticks);
}

void parapet_count_error(parapet_counters *counters, const parapet_error *error) {
    parapet_count(counters, PARAPET_COUNT_ERRORS + error->code, 1);
    /* The other codes may quote a client, who could spell an option. */
    if (error->code != PARAPET_ERROR_TOO_LARGE && error->code != PARAPET_ERROR_OVERLOADED &&
        error->code != PARAPET_ERROR_TIMEOUT)
        return;
    parapet_limit limit = parapet_limit_named_in(error->message);
    if (limit != PARAPET_LIMIT_COUNT)
        parapet_count(counters, PARAPET_COUNT_LIMITS + limit, 1);
}

uint64_t parapet_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void parapet_count_lap(parapet_counters *counters, parapet_counter stage, uint64_t *since_ns) {
    uint64_t now_ns = parapet_clock_ns();
    parapet_count(counters, stage, (int64_t)(now_ns - *since_ns));
    *since_ns = now_ns;
}

uint64_t parapet_counters_sum(const parapet_counters *chain, unsigned first, unsigned run) {
    uint64_t sum = 0;
    for (; chain; chain = chain->next)
        for (unsigned i = first; i < first + run; i++)
            sum += atomic_load_explicit(&chain->values[i], memory_order_relaxed);
    return sum;
}
