/* What the server has done. Each thread writes its own counters, with no lock and no shared cache
 * line; a reader adds up the chain of them. */
#ifndef PARAPET_SERVER_COUNTERS_H
#define PARAPET_SERVER_COUNTERS_H

#include "protocol/error.h"
#include "server/terms.h"

#include <stdatomic.h>

/* Bucket b counts the batches of more than 2^(b-1) ticks and at most 2^b. */
enum { PARAPET_BATCH_BUCKETS = 13, PARAPET_BATCH_TICKS_MAX = 1 << (PARAPET_BATCH_BUCKETS - 1) };

typedef enum parapet_counter {
    /* These four go down as well as up. */
    PARAPET_COUNT_CONNECTIONS,
    PARAPET_COUNT_ROOMS,
    PARAPET_COUNT_MEMORY_BYTES, /* held for clients */
    PARAPET_COUNT_GPU_IN_USE,   /* 0 or 1 */

    PARAPET_COUNT_ACCEPTED, /* connections, ever */
    PARAPET_COUNT_ACCEPT_FAILURES,
    PARAPET_COUNT_BYTES_IN,
    PARAPET_COUNT_BYTES_OUT,
    PARAPET_COUNT_CPU_TICKS,
    PARAPET_COUNT_CUDA_TICKS,
    PARAPET_COUNT_ABANDONED_TICKS,
    PARAPET_COUNT_CUDA_FAULTS,
    PARAPET_COUNT_READ_NS,
    PARAPET_COUNT_QUEUE_NS, /* summed over ticks, whereas a batch's targeting counts once */
    PARAPET_COUNT_TARGET_NS,
    PARAPET_COUNT_REPLY_NS,

    /* Each of these starts a run: add a bucket, a parapet_error_code or a parapet_limit. */
    PARAPET_COUNT_BATCHES,
    PARAPET_COUNT_ERRORS = PARAPET_COUNT_BATCHES + PARAPET_BATCH_BUCKETS,
    PARAPET_COUNT_LIMITS = PARAPET_COUNT_ERRORS + PARAPET_ERROR_CODE_COUNT,
    PARAPET_COUNTER_COUNT = PARAPET_COUNT_LIMITS + PARAPET_LIMIT_COUNT,
} parapet_counter;

typedef struct parapet_counters {
    _Atomic uint64_t values[PARAPET_COUNTER_COUNT];
    const struct parapet_counters *next; /* set before any thread starts */
} parapet_counters;

/* For the owning thread only. A negative amount counts down. */
static inline void parapet_count(parapet_counters *counters, unsigned counter, int64_t amount) {
    _Atomic uint64_t *value = &counters->values[counter];
    uint64_t sum = atomic_load_explicit(value, memory_order_relaxed) + (uint64_t)amount;
    atomic_store_explicit(value, sum, memory_order_relaxed);
}

void parapet_count_batch(parapet_counters *counters, size_t ticks, bool on_cuda);
void parapet_count_error(parapet_counters *counters, const parapet_error *error);

/* A monotonic clock. */
uint64_t parapet_clock_ns(void);

/* Counts the time since `since_ns` towards a stage, and moves `since_ns` up to now. */
void parapet_count_lap(parapet_counters *counters, parapet_counter stage, uint64_t *since_ns);

/* The total of `run` neighbouring counters, over the whole chain. Any thread may ask. */
uint64_t parapet_counters_sum(const parapet_counters *chain, unsigned first, unsigned run);

#endif
