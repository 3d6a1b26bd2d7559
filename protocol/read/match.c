/* Reads a block of entities column by column. One pass finds the commas, and they place every
 * literal and every gap, so no value has to wait for the end of the one before it. The commas are
 * only a guess: a row counts if all its literals are there and all its gaps hold valid values, and
 * since those cover every byte, it is then what the tokenizer would have read. */
#include "protocol/read/match.h"

#include "protocol/read/gaps.h"
#include "protocol/read/varied.h"

/* Finds the commas of the wanted rows, and returns how many rows have all of theirs. It stops well
 * before the end of the bytes, and soon if the commas are much further apart than the shape's. */
static uint32_t find_rows(const parapet_match *match, const char *text, int32_t *commas) {
    const parapet_shape *shape = match->shape;
    ptrdiff_t available = match->cursor->end - text;
    ptrdiff_t size = available - shape->literal_size_max - OVERREAD_BYTES;
    ptrdiff_t likely = (2 * (ptrdiff_t)shape->size + 64) * match->wanted;
    size = size < likely ? size : likely;

    int32_t *end = commas, *enough = commas + match->wanted * shape->comma_count;
    end = find_commas(text, 0, size, end, enough);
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

static uint32_t match_alike(const parapet_match *match) {
    const parapet_shape *shape = match->shape;
    parapet_cursor *cursor = match->cursor;
    if (cursor->end - cursor->at < shape->opening_size ||
        cursor->at + shape->opening_size - match->first_byte <
            shape->literal_size_max + LOOKBACK_BYTES ||
        memcmp(cursor->at, shape->text, shape->opening_size) != 0)
        return 0;

    const char *text = cursor->at + shape->opening_size;
    const parapet_gap *last = &shape->gaps[shape->gap_count - 1];
    int32_t space[(1 + ROWS) * PARAPET_SHAPE_COMMAS_MAX + SPARE_COMMAS];
    int32_t *commas = space + shape->comma_count;
    space[last->comma] = last->comma_offset - last->literal_size;
    uint32_t rows = find_rows(match, text, commas);

    for (uint32_t i = 0; rows && i < shape->gap_count; i++) {
        const parapet_gap *gap = &shape->gaps[i];
        rows = match_literal(column_at(match, text, commas, i), rows, shape->text + gap->end,
                             gap->literal_size);
    }

    size_t text_size = match->rows->table->ids.text.size;
    for (uint32_t i = 0; rows && i < shape->gap_count; i++) {
        parapet_cell discarded[ROWS];
        column values = column_at(match, text, commas, i);
        unsigned field = values.gap->field;
        values.out =
            field == PARAPET_FIELD_UNKNOWN ? discarded : reserve_values(match, field, ROWS);
        rows = values.out ? match_values(&values, rows) : 0;
    }
    for (uint32_t i = 0; i < shape->gap_count; i++) {
        if (shape->gaps[i].field < PARAPET_COLUMN_COUNT)
            parapet_rows_commit(match->rows, shape->gaps[i].field, rows);
    }
    commit_rows(match, rows, text_size);
    column first = column_at(match, text, commas, 0);
    cursor->at = start_of(&first, rows) - shape->opening_size;
    return rows;
}

uint32_t PARAPET_MATCHER(const parapet_match *match) {
    return match->shape ? match_alike(match) : match_varied(match);
}
