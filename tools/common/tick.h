/* One tick as a client holds it: the question, the answer, and the question's bytes on the wire. */
#ifndef TOOLS_COMMON_TICK_H
#define TOOLS_COMMON_TICK_H

#include "gpu/parapet.h"
#include "protocol/buffer.h"

/* Borrows all that it points to. Ids rise, and fit 32 bits. */
typedef struct client_tick {
    const char *room; /* needs no escape in JSON */
    uint64_t tick, seed;
    bool has_towers; /* false if the room has these towers already */
    parapet_towers towers;
    const uint8_t *lock; /* may be NULL */
    parapet_critters critters;
    const int64_t *tower_ids, *critter_ids;
} client_tick;

typedef struct assignment {
    int64_t tower, critter;
    float distance;
    bool locked;
} assignment;

/* Assignments in a reply's order, kept in a buffer. */
static inline const assignment *assignments_in(const parapet_buffer *list, size_t *count) {
    *count = list->size / sizeof(assignment);
    return (const assignment *)list->data;
}

/* Appends the tick as JSON with no newline after it, or with packed columns. False
 * without memory. */
bool client_tick_encode(const client_tick *tick, bool packed, parapet_buffer *out);

/* Appends a message that has only a type and a room, such as `leave`. */
bool client_room_encode(const char *type, const char *room, parapet_buffer *out);

#endif
