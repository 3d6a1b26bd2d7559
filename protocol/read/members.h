/* The members of entities that vary in their keys or in their order. A member is a shape as small
 * as one key and its value, and starts where the value before it ends:
 *
 *     ...4},{"id":8,"pos":[1,2],"hp":null},{"hp":5...
 *         |--------|-----------|---------|-------|
 *
 * The bytes before its first gap are its head. Each head has a comma, and the one that opens an
 * entity has the braces too, so an entity is any opening member and then any others. */
#ifndef PARAPET_PROTOCOL_READ_MEMBERS_H
#define PARAPET_PROTOCOL_READ_MEMBERS_H

#include "protocol/read/shape.h"

#include <string.h>

#define PARAPET_MEMBERS_MAX 64
#define PARAPET_MEMBER_GAPS_MAX 12
#define PARAPET_MEMBER_BYTES_MAX 320
#define PARAPET_MEMBER_SLOT_BITS 10

typedef struct parapet_member {
    uint64_t code;
    bool is_null;
    uint32_t claims; /* the fields, a bit each, that no other member of its entity may claim */
    uint32_t opens;  /* 1 if it is an entity's first */
    uint32_t size, gap_count, comma_count, head_commas;
    int32_t head_size, comma_offset; /* of the head's first comma */
    parapet_gap gaps[PARAPET_MEMBER_GAPS_MAX];
    char text[PARAPET_MEMBER_BYTES_MAX + 16];
} parapet_member;

/* All zeros is an empty set. */
typedef struct parapet_members {
    parapet_buffer known; /* of parapet_member */
    parapet_label_kind id_kind;
    bool has_unknown_keys, has_nulls;
    uint32_t size_max;                            /* of a member's text */
    uint64_t multiplier;                          /* chosen so that no two codes share a slot */
    uint8_t slots[1 << PARAPET_MEMBER_SLOT_BITS]; /* a member's place plus 1, or 0 */
} parapet_members;

static inline uint32_t parapet_members_count(const parapet_members *members) {
    return (uint32_t)(members->known.size / sizeof(parapet_member));
}

/* Tells members apart by the end of the key, its distance from the comma, which is below 64, and
 * whether the value is null. It is only a guess. Looks at 8 bytes on either side of the colon. */
static inline uint64_t parapet_member_code(const char *colon, size_t distance, bool minds_null) {
    static const uint64_t before_comma[64] = {UINT64_MAX,       UINT64_MAX >> 8,  UINT64_MAX >> 16,
                                              UINT64_MAX >> 24, UINT64_MAX >> 32, UINT64_MAX >> 40,
                                              UINT64_MAX >> 48, UINT64_MAX >> 56};
    uint64_t key;
    memcpy(&key, colon - sizeof key, sizeof key);
    uint64_t is_null =
        minds_null ? (memcmp(colon + 1, "null", 4) == 0) + (memcmp(colon + 2, "null", 4) == 0) : 0;
    return (key | before_comma[distance]) + distance + 64 * is_null;
}

static inline size_t parapet_member_slot(uint64_t code, uint64_t multiplier) {
    return code * multiplier >> (64 - PARAPET_MEMBER_SLOT_BITS);
}

/* Learns those members of a shape that are small enough, given the trace that it was learned from.
 * Returns whether any was new. */
bool parapet_members_learn(parapet_members *members, const parapet_shape *shape,
                           const parapet_trace *trace);

/* Keeps the memory. */
void parapet_members_forget(parapet_members *members);

#endif
