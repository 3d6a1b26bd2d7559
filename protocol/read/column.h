/* A column: the same gap in each of a block's rows, placed by commas. This is part of the matcher,
 * and is compiled with it for each width of vector. Here and in gaps.h, each function that takes a
 * count of rows returns how many of the first ones are good. */
#ifndef PARAPET_PROTOCOL_READ_COLUMN_H
#define PARAPET_PROTOCOL_READ_COLUMN_H

#include "protocol/read/lanes.h"
#include "protocol/read/match.h"

#define ROWS PARAPET_MATCH_ROWS_MAX

/* How far a load may reach past the end of the longest literal, and before its start. */
enum { OVERREAD_BYTES = 24, LOOKBACK_BYTES = 4 };

/* How many entries find_commas may write past those that it was asked for. */
enum { SPARE_COMMAS = 64 + 8 };

typedef int8_t piece __attribute__((vector_size(16)));
typedef uint64_t piece_words __attribute__((vector_size(16)));

/* One gap of every row. Offsets count from the block's first value. */
typedef struct column {
    const parapet_match *match;
    const parapet_gap *gap;
    const char *text;
    const int32_t *starts, *ends; /* commas, `stride` apart, to which the offsets below are added */
    ptrdiff_t stride;
    int32_t start_offset, end_offset;
    void *out; /* the rows' cells, or the values of their ids */
} column;

static inline const char *start_of(const column *values, size_t row) {
    return values->text + values->start_offset + values->starts[(ptrdiff_t)row * values->stride];
}

static inline const char *end_of(const column *values, size_t row) {
    return values->text + values->end_offset + values->ends[(ptrdiff_t)row * values->stride];
}

static inline piece load_piece(const char *at) {
    piece bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline bool any_of_first(piece bytes, size_t size) {
    const piece places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    piece_words words = (piece_words)(bytes & (places < (int8_t)(size < 16 ? size : 16)));
    return (words[0] | words[1]) != 0;
}

/* A row is good if the literal starts where its gap ends. */
static inline uint32_t match_literal(column values, uint32_t rows, const char *literal,
                                     size_t size) {
    bool differ = false;
    for (size_t at = 0; at < size; at += sizeof(piece)) {
        piece expected = load_piece(literal + at), difference = {0};
        const char *text = values.text + values.end_offset + at;
#pragma GCC unroll 4
        for (uint32_t row = 0; row < rows; row++)
            difference |= load_piece(text + values.ends[row * values.stride]) ^ expected;
        differ |= any_of_first(difference, size - at);
    }
    for (uint32_t row = 0; differ && row < rows; row++) {
        for (size_t at = 0; at < size; at += sizeof(piece)) {
            if (any_of_first(load_piece(end_of(&values, row) + at) ^ load_piece(literal + at),
                             size - at))
                return row;
        }
    }
    return rows;
}

/* Appends the places of commas from text[from] on, until there are `enough` or it reaches `size`.
 * Returns the new end of the places. */
static inline int32_t *find_commas(const char *text, int32_t from, ptrdiff_t size, int32_t *end,
                                   const int32_t *enough) {
    for (; from + 64 <= size && end < enough; from += 64)
        end = append_places(end, byte_bits(text + from, ','), from);
    if (from < size && end < enough) {
        char last[64] = {0};
        memcpy(last, text + from, (size_t)(size - from));
        end = append_places(end, byte_bits(last, ','), from);
    }
    return end;
}

_Static_assert(sizeof(short_lanes) >= PARAPET_LABELS_PADDING, "ids' text is padded");

/* Space for a block of a field's cells, or of the ids' values. NULL when memory runs out. */
static inline void *reserve_values(const parapet_match *match, unsigned field, uint32_t rows) {
    if (field != PARAPET_FIELD_ID)
        return parapet_rows_reserve(match->rows, field, rows);
    parapet_labels *ids = &match->rows->table->ids;
    bool reserved = parapet_buffer_reserve(&ids->values, rows * sizeof(int64_t)) &&
                    (match->id_kind != PARAPET_LABEL_STRING ||
                     parapet_buffer_reserve(&ids->text, (size_t)rows * PARAPET_LABEL_BYTES_MAX +
                                                            sizeof(short_lanes)));
    return reserved ? ids->values.data + ids->values.size : NULL;
}

/* Ends a block, whose columns of cells have been committed. `text_size` is that of the ids' text
 * before the block: rows that failed may have added to it. */
static inline void commit_rows(const parapet_match *match, uint32_t count, size_t text_size) {
    parapet_labels *ids = &match->rows->table->ids;
    ids->text.size = text_size;
    if (count == 0)
        return;
    ids->count = match->rows->count += count;
    ids->kind = match->id_kind;
    if (ids->kind != PARAPET_LABEL_ABSENT)
        ids->values.size += count * sizeof(int64_t);
    if (ids->kind == PARAPET_LABEL_STRING) {
        size_t size;
        const char *last = parapet_labels_text(ids, ids->count - 1, &size);
        ids->text.size = (size_t)(last - ids->text.data) + size;
    }
}

#endif
