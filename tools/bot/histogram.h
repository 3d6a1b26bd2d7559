/* Counts of durations, each kept to within 1 part in 128. */
#ifndef TOOLS_BOT_HISTOGRAM_H
#define TOOLS_BOT_HISTOGRAM_H

#include <stdint.h>

enum {
    HISTOGRAM_FINE_BITS = 7,
    HISTOGRAM_BUCKETS = (65 - HISTOGRAM_FINE_BITS) << HISTOGRAM_FINE_BITS
};

/* All zeros is empty. */
typedef struct histogram {
    uint64_t count, max_ns;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *times, uint64_t ns, uint64_t weight);
void histogram_merge(histogram *into, const histogram *from);

/* The time that this share of the counts does not exceed, rounded up; 0 if there are none. */
double histogram_ms_at(const histogram *times, double share);

/* How many are under `ns`, which is rounded down to a bucket's edge. */
uint64_t histogram_count_under(const histogram *times, uint64_t ns);

#endif
