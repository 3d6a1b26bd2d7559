/* The longest duration in each stretch of a run, which tells one stall from many. Stretches double
 * in length as the run goes on, so a run of any length fits. */
#ifndef TOOLS_BOT_TIMELINE_H
#define TOOLS_BOT_TIMELINE_H

#include <stdint.h>

enum { TIMELINE_STRETCHES = 64 };

/* All zeros is empty. */
typedef struct timeline {
    unsigned doublings, count;
    uint64_t worst_ns[TIMELINE_STRETCHES];
} timeline;

/* `at_ns` counts from the start of the run. */
void timeline_add(timeline *run, uint64_t at_ns, uint64_t ns);
void timeline_merge(timeline *into, const timeline *from);

uint64_t timeline_stretch_ns(const timeline *run);

/* The first stretch that holds the longest duration. */
unsigned timeline_worst(const timeline *run);

#endif
