/* Marks replies against rooms whose hits are right, and whose ids are their places. */
#ifndef TOOLS_BENCH_MARKS_H
#define TOOLS_BENCH_MARKS_H

#include "tools/common/reply.h"

typedef struct marks {
    bool exact; /* or else in float32, so that one tower in 1,000 may differ */
    size_t towers, differing;
} marks;

/* False if the line has no assignments to read. */
bool marks_add(marks *tally, const parapet_room *room, span line);
bool marks_pass(const marks *tally);

#endif
