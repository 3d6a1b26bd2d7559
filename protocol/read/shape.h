/* The shape of an entity: the bytes that stay the same from one to the next, and the gaps between
 * them where its values go. In
 *
 *     {"id":7,"x":3.5,"y":4},{"id":8,"x":
 *      ^^^^^ ^^^^^   ^^^^^ ^^^^^^^^
 *
 * the first marked run is the opening, and each value has the run after it as its literal. A
 * serializer writes the entities of a list alike, so a shape that the tokenizer has read once lets
 * the matcher read the rest without it. */
#ifndef PARAPET_PROTOCOL_READ_SHAPE_H
#define PARAPET_PROTOCOL_READ_SHAPE_H

#include "protocol/read/rows.h"

#define PARAPET_SHAPE_VALUES_MAX 64
#define PARAPET_SHAPE_COMMAS_MAX 64
#define PARAPET_SHAPE_BYTES_MAX 2048

/* The longest "(1, 2)" that is learned from, and the longest decimal that is then matched: three of
 * those, and parts of three of these, are still a string that the tokenizer would keep whole. */
#define PARAPET_SHAPE_VECTOR_BYTES_MAX (PARAPET_TEXT_BYTES_KEPT / 8)

/* What a gap most likely holds, and so which quick way to try first. */
typedef enum parapet_gap_kind {
    PARAPET_GAP_DECIMAL,
    PARAPET_GAP_INTEGER,
    PARAPET_GAP_STRING,
    PARAPET_GAP_WORD,
    PARAPET_GAP_OTHER,
} parapet_gap_kind;

typedef struct parapet_gap {
    uint8_t kind;  /* a parapet_gap_kind */
    uint8_t field; /* or PARAPET_FIELD_UNKNOWN */
    /* The literal's first comma is this one of the entity's, and this far into the literal. */
    uint8_t comma;
    uint16_t comma_offset;
    uint16_t start, end, literal_size; /* in the entity that was traced; the literal is at `end` */
} parapet_gap;

/* The values of one entity, noted as the tokenizer reads it. */
typedef struct parapet_trace {
    const char *start; /* after the opening brace; NULL if there is nothing to learn from */
    uint32_t count;
    parapet_label_kind id_kind;
    parapet_gap gaps[PARAPET_SHAPE_VALUES_MAX];
} parapet_trace;

typedef struct parapet_shape {
    uint32_t gap_count; /* 0 until a shape is learned */
    uint32_t comma_count, size, opening_size, literal_size_max;
    parapet_label_kind id_kind;
    parapet_gap gaps[PARAPET_SHAPE_VALUES_MAX];
    char text[2 * PARAPET_SHAPE_BYTES_MAX + 16];
} parapet_shape;

/* The kind and field of the gap that the scalar `token` fills. */
parapet_gap parapet_gap_of(const parapet_schema *schema, unsigned field,
                           const parapet_token *token);

void parapet_trace_gap(parapet_trace *trace, parapet_gap gap, const char *start, const char *end);

uint32_t parapet_count_commas(const char *from, const char *to);

/* Learns from a valid entity. `next` is after the opening brace of the one that follows it. False
 * if it is too large, and there is then no shape. */
bool parapet_shape_learn(parapet_shape *shape, const parapet_trace *trace, const char *next);

#endif
