#include "tools/bot/histogram.h"

#include <math.h>

static unsigned bucket_of(uint64_t ns) {
    unsigned shift = 63 - HISTOGRAM_FINE_BITS - __builtin_clzll(ns | 1U << HISTOGRAM_FINE_BITS);
    return (shift << HISTOGRAM_FINE_BITS) + (unsigned)(ns >> shift);
}

static uint64_t greatest_in(unsigned bucket) {
    unsigned band = bucket >> HISTOGRAM_FINE_BITS, shift = band ? band - 1 : 0;
    return ((uint64_t)(bucket - (shift << HISTOGRAM_FINE_BITS) + 1) << shift) - 1;
}

void histogram_add(histogram *times, uint64_t ns, uint64_t weight) {
    times->buckets[bucket_of(ns)] += weight;
    times->count += weight;
    if (times->max_ns < ns)
        times->max_ns = ns;
}

void histogram_merge(histogram *into, const histogram *from) {
    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
        into->buckets[i] += from->buckets[i];
    into->count += from->count;
    if (into->max_ns < from->max_ns)
        into->max_ns = from->max_ns;
}

double histogram_ms_at(const histogram *times, double share) {
    uint64_t wanted = (uint64_t)ceil(share * (double)times->count), seen = times->buckets[0];
    unsigned bucket = 0;
    while (seen < wanted && bucket + 1 < HISTOGRAM_BUCKETS)
        seen += times->buckets[++bucket];
    uint64_t ns = greatest_in(bucket);
    return (double)(ns < times->max_ns ? ns : times->max_ns) / 1e6;
}

uint64_t histogram_count_under(const histogram *times, uint64_t ns) {
    uint64_t count = 0;
    for (unsigned i = 0; i < bucket_of(ns); i++)
        count += times->buckets[i];
    return count;
}
