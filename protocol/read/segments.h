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
#include "protocol/read/state.h"

#define PARAPET_SEGMENTS_MAX 200
#define PARAPET_SEGMENTS_FEW 40 /* enough for most lists */
#define PARAPET_SEGMENT_HEAD_BYTES_MAX 128
#define PARAPET_SEGMENT_TAIL_BYTES_MAX 79
#define PARAPET_SEGMENT_COMMAS_MAX 9
#define PARAPET_HEADS_MET_MAX 256U

/* Values that are read alike share a queue: one for each field, then one for each kind of gap that
 * unknown keys have. The last is for segments without a gap, and is never read. */
enum {
    PARAPET_QUEUE_UNKNOWN = PARAPET_FIELD_ID + 1,
    PARAPET_QUEUE_NOTHING = PARAPET_QUEUE_UNKNOWN + PARAPET_GAP_OTHER,
    PARAPET_QUEUE_COUNT,
};

/* The bytes that tell a segment from others, padded with zeros. Of two that fit the same text, the
 * right one is the greater by memcmp: the other would take a bracket or a null for part of its
 * value, or two strings for one. */
typedef struct parapet_segment_text {
    char head[PARAPET_SEGMENT_HEAD_BYTES_MAX];
    uint8_t spare_commas; /* the most, less its own: the one that ends it, and any in a string */
    char tail[PARAPET_SEGMENT_TAIL_BYTES_MAX]; /* backwards */
} parapet_segment_text;

typedef struct parapet_segment {
    /* It may come if state & tested == expected, and leaves (state & kept) + added. */
    parapet_state tested, expected, kept, added;
    int32_t to_gap[2]; /* from the commas before and after it to its gap's start and end */
    uint32_t queue;
    uint8_t head_size, tail_size;
    bool repeats_head, repeats_text; /* of the segment before it */
    parapet_segment_text text;
} parapet_segment;

/* The segment that the tokenizer is in. */
typedef struct parapet_cutting {
    const char *start; /* after its comma; NULL if there is nothing to learn from */
    parapet_state before;
    const char *gap_start, *gap_end; /* NULL until it has a gap */
    parapet_gap gap;
} parapet_cutting;

/* All zeros is an empty set. */
typedef struct parapet_segments {
    parapet_buffer known; /* in the order of their texts, after one that fits nothing */
    parapet_label_kind id_kind;
    uint32_t head_size_max, tail_size_max;
    parapet_gap gaps[PARAPET_QUEUE_COUNT];
    uint32_t met[PARAPET_HEADS_MET_MAX]; /* hashes of the last heads that the tokenizer met */
    uint32_t met_count;                  /* in this list */
} parapet_segments;

static inline uint32_t parapet_segments_count(const parapet_segments *segments) {
    return (uint32_t)(segments->known.size / sizeof(parapet_segment));
}

static inline uint32_t parapet_segment_commas(const parapet_segment *segment) {
    return PARAPET_SEGMENT_COMMAS_MAX - segment->text.spare_commas;
}

/* Learns the valid segment that ends at `comma`, if it is small enough and has been met
 * before, and returns whether it was new. `after` is the state there, with no place if the entity
 * has ended. */
bool parapet_segments_learn(parapet_segments *segments, const parapet_cutting *cut,
                            const char *comma, parapet_state after);

/* Keeps the memory for the next use, which is for entities with this kind of id. */
void parapet_segments_forget(parapet_segments *segments, parapet_label_kind id_kind);

#endif
