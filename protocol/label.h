/* Labels name rooms, towers and critters: a signed 64-bit integer or a short string. */
#ifndef PARAPET_PROTOCOL_LABEL_H
#define PARAPET_PROTOCOL_LABEL_H

#include "protocol/buffer.h"

#include <stdint.h>

#define PARAPET_LABEL_BYTES_MAX 128

/* Room for any label as JSON: every byte escaped, two quotes and a NUL. */
#define PARAPET_LABEL_JSON_BYTES (6 * PARAPET_LABEL_BYTES_MAX + 3)

typedef enum parapet_label_kind {
    PARAPET_LABEL_ABSENT, /* in a list, each entity then goes by its place */
    PARAPET_LABEL_INTEGER,
    PARAPET_LABEL_STRING,
} parapet_label_kind;

/* One label, which may be copied by assignment. Two are equal if their first
 * parapet_label_key_bytes are, so a hash map can take it as its key. */
typedef struct parapet_label {
    uint32_t kind;                      /* a parapet_label_kind */
    uint32_t size;                      /* of text; 0 for an integer */
    int64_t integer;                    /* 0 for a string */
    char text[PARAPET_LABEL_BYTES_MAX]; /* UTF-8, not terminated, and may hold NULs */
} parapet_label;

static inline size_t parapet_label_key_bytes(const parapet_label *label) {
    return offsetof(parapet_label, text) + label->size;
}

/* Writes the label as JSON and a NUL, which is also safe in a log. Returns the length. */
size_t parapet_label_format(const parapet_label *label, char json[PARAPET_LABEL_JSON_BYTES]);

/* A list of labels of one kind, which owns its memory. All zeros is an empty list. */
typedef struct parapet_labels {
    parapet_label_kind kind;
    uint32_t count;
    parapet_buffer values; /* an int64_t each: the integer, or 256 * the offset in text + size */
    parapet_buffer text;
} parapet_labels;

/* This many bytes may be read past the end of any string in a list. */
#define PARAPET_LABELS_PADDING 16

static inline int64_t parapet_labels_value(const parapet_labels *labels, uint32_t place) {
    return ((const int64_t *)labels->values.data)[place];
}

static inline const char *parapet_labels_text(const parapet_labels *labels, uint32_t place,
                                              size_t *size) {
    int64_t value = parapet_labels_value(labels, place);
    *size = (size_t)(value & 0xFF);
    return labels->text.data + (value >> 8);
}

/* As strcmp, for labels of one kind that are not absent. */
int parapet_labels_compare(const parapet_labels *a, uint32_t a_place, const parapet_labels *b,
                           uint32_t b_place);

/* For a list without ids, gives the place as an integer. */
void parapet_labels_get(const parapet_labels *labels, uint32_t place, parapet_label *label);

/* Finds the label that `from` has at `from_place` in `sorted`, by binary search. Labels of
 * different kinds never match, and absent ones match nothing. */
bool parapet_labels_find(const parapet_labels *sorted, const parapet_labels *from,
                         uint32_t from_place, uint32_t *place);

/* Copies a label to the end of `labels`, which is empty or of the same kind as `from`. False when
 * memory runs out, and the list is then as it was. */
bool parapet_labels_append(parapet_labels *labels, const parapet_labels *from, uint32_t from_place);

/* As parapet_labels_append, for a label that stands alone. */
bool parapet_labels_add(parapet_labels *labels, const parapet_label *label);

/* Clearing keeps the memory for the next use; releasing frees it. */
void parapet_labels_clear(parapet_labels *labels);
void parapet_labels_release(parapet_labels *labels);
size_t parapet_labels_bytes(const parapet_labels *labels);

#endif
