/* A server's replies, read in place. Labels stay as written, so 64-bit ids lose nothing. */
#ifndef TOOLS_COMMON_REPLY_H
#define TOOLS_COMMON_REPLY_H

#include "tools/common/problem.h"
#include "tools/common/tick.h"

#include <stdint.h>

typedef struct span {
    const char *text;
    size_t size;
} span;

/* For printf's "%.*s". */
#define SPAN(value) (int)((value).size < 600 ? (value).size : 600), (value).text ? (value).text : ""

static inline span span_of(const parapet_buffer *buffer) {
    return (span){buffer->data, buffer->size};
}

bool span_says(span value, const char *text);

/* JSON values as written, quotes included; empty where the reply has no such key. */
typedef struct reply {
    span type, room, tick, assignments, code, message, fatal, engine;
} reply;

/* False if the line is not a JSON object. */
bool reply_read(span line, reply *read);

/* Looks no further than the start of a reply that Parapet wrote. */
bool reply_is_targets(span line);

/* True if the line is an error, or no reply at all; `trouble` then says what it is. */
bool reply_is_error(span line, problem *trouble);

/* Replaces `list` with the assignments of a reply whose ids are integers. False if it has none to
 * read, or memory runs out. */
bool reply_assignments(span line, parapet_buffer *list);

/* Sums up comparisons. All zeros is none yet. */
typedef struct reply_differences {
    uint64_t count;
    double distance_error_max; /* where tower and critter agree */
    /* The first difference. Room and tower are JSON values, or empty if they are not known. */
    char room[800], tick[24], tower[800];
    problem detail;
} reply_differences;

/* True if the two say the same. Spelling and the list of ignored keys do not count. */
bool reply_compare(span expected, span got, reply_differences *differences);

#endif
