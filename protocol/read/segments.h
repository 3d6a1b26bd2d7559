/* The segments of entities that vary, in their keys, in their order or in how they nest. A segment
 * is a shape as small as the bytes between two commas:
 *
 *     ...},{"id":8,"pos":[1,2],"hp":null,"buffs":[{"slow":3},{"burn":1}]},{...
 *          ------^ -------^ ^- --------- -----------------^- --------^---
 *
 * It has at most one gap, with a head before it and a tail after it. What the tokenizer makes of
 * those bytes depends only on its state, so any segments make a valid entity if each finds the
 * state that it was learned in. */
#ifndef PARAPET_PROTOCOL_READ_SEGMENTS_H
#define PARAPET_PROTOCOL_READ_SEGMENTS_H

#include "protocol/read/shape.h"
#include "protocol/read/word.h"

#include <string.h>

#define PARAPET_SEGMENTS_MAX 200
#define PARAPET_SEGMENTS_FEW 40 /* enough for most lists, and few enough to have a slot each */
#define PARAPET_SEGMENT_BYTES_MAX 139 /* which leaves parapet_segment no padding */
#define PARAPET_SEGMENT_INNER_COMMAS_MAX 8
#define PARAPET_SEGMENT_SLOT_BITS 10

/* Values that are read alike share a queue: one for each field, then one for each kind of gap that
 * unknown keys have. The last takes what segments without a gap have in its place. */
enum {
    PARAPET_QUEUE_UNKNOWN = PARAPET_FIELD_ID + 1,
    PARAPET_QUEUE_NOTHING = PARAPET_QUEUE_UNKNOWN + PARAPET_GAP_OTHER,
    PARAPET_QUEUE_COUNT,
};

/* This many bytes at each end of a segment are compared at once, and searched for its key. */
#define PARAPET_SEGMENT_END_BYTES 32

typedef struct parapet_segment_end {
    char bytes[PARAPET_SEGMENT_END_BYTES], mask[PARAPET_SEGMENT_END_BYTES];
} parapet_segment_end;

typedef struct parapet_segment {
    parapet_segment_end first, last;
    /* It may come if state & tested == expected, and leaves (state & kept) + added. */
    parapet_state tested, expected, kept, added;
    int32_t to_gap[2];     /* from the commas before and after it to its gap's start and end */
    uint8_t inner_commas;  /* in a string or a key: it then takes in what follows those too */
    uint8_t compared_size; /* of two in one slot, the longer comes first */
    uint8_t queue;
    char text[PARAPET_SEGMENT_BYTES_MAX]; /* the head and then the tail */
    uint16_t next;                        /* a link, in its slot */
    uint64_t code;
} parapet_segment;

/* All zeros is an empty set. A link is an offset in `known`, where 0 has a segment that fits
 * nothing. */
typedef struct parapet_segments {
    parapet_buffer known;
    parapet_label_kind id_kind;
    parapet_gap gaps[PARAPET_QUEUE_COUNT];
    uint64_t multiplier;  /* chosen so that codes seldom share a slot */
    parapet_buffer slots; /* a link for each */
} parapet_segments;

static inline uint32_t parapet_segments_count(const parapet_segments *segments) {
    return (uint32_t)(segments->known.size / sizeof(parapet_segment));
}

static inline parapet_segment *parapet_segment_at(const parapet_segments *segments, size_t link) {
    return (parapet_segment *)(segments->known.data + link);
}

/* Tells most segments apart, by the end of the key and by whether brackets or a word end them.
 * `colon` is how far in the first one is, or 0 if there is none among the first bytes. Looks at up
 * to 8 bytes before the start. */
static inline uint64_t parapet_segment_code(const char *start, size_t colon, const char *end) {
    enum { KINDS_OF_BYTE = 0x7070 }; /* these bits make all digits alike */
    uint64_t key;
    uint16_t ending;
    memcpy(&key, start + colon - sizeof key, sizeof key);
    memcpy(&ending, end - sizeof ending, sizeof ending);
    return (key | parapet_word_below(colon)) + colon + (ending & KINDS_OF_BYTE);
}

static inline uint16_t *parapet_segment_slot(const parapet_segments *segments, uint64_t code) {
    return (uint16_t *)segments->slots.data +
           (code * segments->multiplier >> (64 - PARAPET_SEGMENT_SLOT_BITS));
}

/* Learns those segments of a valid entity that are small enough. `next` is after the opening brace
 * of the one that follows it. Returns whether any was new. */
bool parapet_segments_learn(parapet_segments *segments, const parapet_trace *trace,
                            const char *next);

/* Forgetting keeps the memory for the next use; releasing frees it. */
void parapet_segments_forget(parapet_segments *segments);
void parapet_segments_release(parapet_segments *segments);
size_t parapet_segments_bytes(const parapet_segments *segments);

#endif
