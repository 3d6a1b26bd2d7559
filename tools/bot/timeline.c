#include "tools/bot/timeline.h"

enum { SHORTEST_STRETCH_NS = 12500000 };

uint64_t timeline_stretch_ns(const timeline *run) {
    return (uint64_t)SHORTEST_STRETCH_NS << run->doublings;
}

static void note(timeline *run, unsigned stretch, uint64_t ns) {
    if (run->count <= stretch)
        run->count = stretch + 1;
    if (run->worst_ns[stretch] < ns)
        run->worst_ns[stretch] = ns;
}

static void coarsen(timeline *run) {
    timeline fine = *run;
    *run = (timeline){.doublings = fine.doublings + 1};
    for (unsigned i = 0; i < fine.count; i++)
        note(run, i / 2, fine.worst_ns[i]);
}

void timeline_add(timeline *run, uint64_t at_ns, uint64_t ns) {
    while (at_ns / timeline_stretch_ns(run) >= TIMELINE_STRETCHES)
        coarsen(run);
    note(run, (unsigned)(at_ns / timeline_stretch_ns(run)), ns);
}

void timeline_merge(timeline *into, const timeline *from) {
    while (into->doublings < from->doublings)
        coarsen(into);
    for (unsigned i = 0; i < from->count; i++)
        timeline_add(into, i * timeline_stretch_ns(from), from->worst_ns[i]);
}

unsigned timeline_worst(const timeline *run) {
    unsigned worst = 0;
    for (unsigned i = 1; i < run->count; i++)
        if (run->worst_ns[i] > run->worst_ns[worst])
            worst = i;
    return worst;
}
