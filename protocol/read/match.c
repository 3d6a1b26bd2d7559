/* Reads a block of entities column by column. One pass finds the commas, and they place every
 * literal and every gap, so no value has to wait for the end of the one before it. The commas are
 * only a guess: a row counts if all its literals are there and all its gaps hold valid values, and
 * since those cover every byte, it is then what the tokenizer would have read. */
#include "protocol/read/match.h"

#include "protocol/read/gaps.h"

/* How far a load may reach past the end of a literal. */
enum { OVERREAD_BYTES = 24 };

/* Returns how many of the first rows have the literal that follows the gap. */
static uint32_t match_literals(column values, uint32_t rows) {
    const char *literal = values.match->shape->text + values.gap->end;
    size_t size = values.gap->literal_size;
    bool differ = false;
    for (size_t at = 0; at < size; at += sizeof(piece)) {
        piece expected = load_piece(literal + at), difference = {0};
#pragma GCC unroll 4
        for (uint32_t row = 0; row < rows; row++)
            difference |= load_piece(end_of(&values, row) + at) ^ expected;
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

/* Finds the commas of the wanted rows, and returns how many rows have all of theirs. It stops well
 * before the end of the bytes, and soon if the commas are much further apart than the shape's. */
static uint32_t find_commas(const parapet_match *match, const char *text, int32_t *commas) {
    const parapet_shape *shape = match->shape;
    ptrdiff_t available = match->cursor->end - text;
    ptrdiff_t size = available - shape->literal_size_max - OVERREAD_BYTES;
    ptrdiff_t likely = (2 * (ptrdiff_t)shape->size + 64) * match->wanted;
    size = size < likely ? size : likely;

    int32_t *end = commas, *enough = commas + match->wanted * shape->comma_count, at = 0;
    for (; at + 64 <= size && end < enough; at += 64)
        end = append_places(end, comma_bits(text + at), at);
    if (at < size && end < enough) {
        char last[64] = {0};
        memcpy(last, text + at, (size_t)(size - at));
        end = append_places(end, comma_bits(last), at);
    }
    return end < enough ? (uint32_t)(end - commas) / shape->comma_count : match->wanted;
}

/* The first gap of a row follows the last gap of the row before. */
static inline column column_at(const parapet_match *match, const char *text, const int32_t *commas,
                               uint32_t place) {
    const parapet_shape *shape = match->shape;
    const parapet_gap *gap = &shape->gaps[place];
    const parapet_gap *before = place ? gap - 1 : &shape->gaps[shape->gap_count - 1];
    return (column){.match = match,
                    .gap = gap,
                    .text = text,
                    .starts = commas + before->comma - (place ? 0 : shape->comma_count),
                    .ends = commas + gap->comma,
                    .stride = shape->comma_count,
                    .start_offset = before->literal_size - before->comma_offset,
                    .end_offset = -gap->comma_offset};
}

static void *reserve_values(const parapet_match *match, unsigned field) {
    if (field != PARAPET_FIELD_ID)
        return parapet_rows_reserve(match->rows, field, ROWS);
    parapet_labels *ids = &match->rows->table->ids;
    bool reserved = parapet_buffer_reserve(&ids->values, ROWS * sizeof(int64_t)) &&
                    (match->shape->id_kind != PARAPET_LABEL_STRING ||
                     parapet_buffer_reserve(&ids->text, ROWS * PARAPET_LABEL_BYTES_MAX +
                                                            PARAPET_LABELS_PADDING));
    return reserved ? ids->values.data + ids->values.size : NULL;
}

/* `text_size` is that of the ids' text before the block: rows that failed may have added to it. */
static void commit(const parapet_match *match, uint32_t count, size_t text_size) {
    const parapet_shape *shape = match->shape;
    parapet_labels *ids = &match->rows->table->ids;
    ids->text.size = text_size;
    if (count == 0)
        return;
    for (uint32_t i = 0; i < shape->gap_count; i++) {
        if (shape->gaps[i].field < PARAPET_COLUMN_COUNT)
            parapet_rows_commit(match->rows, shape->gaps[i].field, count);
    }
    ids->count = match->rows->count += count;
    ids->kind = shape->id_kind;
    if (ids->kind != PARAPET_LABEL_ABSENT)
        ids->values.size += count * sizeof(int64_t);
    if (ids->kind == PARAPET_LABEL_STRING) {
        size_t size;
        const char *last = parapet_labels_text(ids, ids->count - 1, &size);
        ids->text.size = (size_t)(last - ids->text.data) + size;
    }
}

uint32_t PARAPET_MATCHER(const parapet_match *match) {
    const parapet_shape *shape = match->shape;
    parapet_cursor *cursor = match->cursor;
    if (cursor->end - cursor->at < shape->opening_size ||
        cursor->at + shape->opening_size - match->first_byte < shape->literal_size_max ||
        memcmp(cursor->at, shape->text, shape->opening_size) != 0)
        return 0;

    const char *text = cursor->at + shape->opening_size;
    const parapet_gap *last = &shape->gaps[shape->gap_count - 1];
    int32_t space[(1 + ROWS) * PARAPET_SHAPE_COMMAS_MAX + 64 + 8];
    int32_t *commas = space + shape->comma_count;
    space[last->comma] = last->comma_offset - last->literal_size;
    uint32_t rows = find_commas(match, text, commas);

    for (uint32_t i = 0; rows && i < shape->gap_count; i++)
        rows = match_literals(column_at(match, text, commas, i), rows);

    size_t text_size = match->rows->table->ids.text.size;
    for (uint32_t i = 0; rows && i < shape->gap_count; i++) {
        parapet_cell discarded[ROWS];
        column values = column_at(match, text, commas, i);
        unsigned field = values.gap->field;
        values.out = field == PARAPET_FIELD_UNKNOWN ? discarded : reserve_values(match, field);
        rows = values.out ? match_values(&values, rows) : 0;
    }
    commit(match, rows, text_size);
    column first = column_at(match, text, commas, 0);
    cursor->at = start_of(&first, rows) - shape->opening_size;
    return rows;
}
