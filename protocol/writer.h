/* Replies. Each function appends one line, with its newline, and returns false when memory runs
 * out; the buffer's contents are then as they were. */
#ifndef PARAPET_PROTOCOL_WRITER_H
#define PARAPET_PROTOCOL_WRITER_H

#include "protocol/message.h"

typedef struct parapet_targets {
    const parapet_message *message; /* gives the room, the critters' ids and the ignored keys */
    uint64_t tick;
    const parapet_tower_list *towers;
    uint32_t hits_per_tower;
    const parapet_hit *hits; /* a row for each tower, which ends at its first PARAPET_NO_CRITTER */
    const uint8_t *locked;   /* for each tower, how many of its first hits a lock kept; or NULL */
} parapet_targets;

typedef struct parapet_welcome {
    const char *version;
    const char *engine; /* "cuda" or "cpu" */
    parapet_limits limits;
    uint64_t rooms_max, connections_max, memory_bytes_max;
    uint64_t message_timeout_ms, reply_timeout_ms;
    uint64_t hello_bytes_max, hello_timeout_ms; /* before a required token */
} parapet_welcome;

typedef struct parapet_stats {
    uint64_t connections, rooms, ticks, batches, cuda_ticks, cpu_ticks, errors;
} parapet_stats;

bool parapet_write_targets(parapet_buffer *out, const parapet_targets *targets);
bool parapet_write_left(parapet_buffer *out, const parapet_label *room);
bool parapet_write_welcome(parapet_buffer *out, const parapet_welcome *welcome);
bool parapet_write_stats(parapet_buffer *out, const parapet_stats *stats);

/* Echoes the room and tick that `cause` has, even if it is only partly read; it may be NULL. Needs
 * no allocation if `out` has PARAPET_ERROR_REPLY_BYTES to spare. */
#define PARAPET_ERROR_REPLY_BYTES 4096
bool parapet_write_error(parapet_buffer *out, const parapet_error *error,
                         const parapet_message *cause);

#endif
