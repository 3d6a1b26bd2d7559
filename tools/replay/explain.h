/* Why one tower chose as it did in one tick. */
#ifndef TOOLS_REPLAY_EXPLAIN_H
#define TOOLS_REPLAY_EXPLAIN_H

#include "server/job.h"
#include "tools/common/report.h"

typedef struct question {
    uint64_t tick;
    const char *tower, *room; /* labels, bare or as JSON; a NULL room is any */
    report *summary;          /* takes the explanations; NULL has them printed */
    cJSON *explanations;
    bool tick_seen;
    uint64_t answers;
} question;

/* Reads TICK:TOWER, which it borrows. */
bool question_read(question *asked, const char *text, problem *trouble);

/* A session's `answered` hook, whose context is the question. */
void question_consider(void *context, const parapet_job *job, const char *line, size_t line_size);

/* Fails if the input had nothing to explain. */
bool question_was_answered(const question *asked, problem *trouble);

#endif
