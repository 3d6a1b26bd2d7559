/* The values in one gap of a block's rows, checked and converted by the quickest way that suits
 * their kind. This is part of the matcher. */
#ifndef PARAPET_PROTOCOL_READ_GAPS_H
#define PARAPET_PROTOCOL_READ_GAPS_H

#include "protocol/read/column.h"
#include "protocol/read/plain.h"

/* For an id that has been put at the end of text of length *used: returns its value. */
static inline int64_t keep_text(size_t *used, size_t size) {
    *used += size;
    return (int64_t)((*used - size) << 8 | size);
}

/* Whatever the quick ways doubt is read by the tokenizer's own scanners. */
__attribute__((noinline)) static bool read_with_care(const column *values, uint32_t row) {
    const parapet_match *match = values->match;
    const char *end = end_of(values, row);
    parapet_cursor cursor = {start_of(values, row), end + 1};
    if (values->gap->kind == PARAPET_GAP_DECIMAL &&
        end - cursor.at > PARAPET_SHAPE_VECTOR_BYTES_MAX)
        return false; /* it may be inside a string, which has a limit */
    if (cursor.at >= end || parapet_token_scan(match->scratch, &cursor) != PARAPET_SCAN_DONE ||
        cursor.at != end)
        return false;

    unsigned field = values->gap->field;
    parapet_complaint unheard;
    if (field == PARAPET_FIELD_UNKNOWN)
        return true;
    if (field != PARAPET_FIELD_ID)
        return parapet_field_read(&match->rows->schema->fields[field], match->scratch,
                                  (parapet_cell *)values->out + row, &unheard);
    parapet_label id;
    int64_t *value = (int64_t *)values->out + row;
    if (!parapet_read_label(match->scratch, &id, &unheard) || id.kind != match->id_kind)
        return false;
    parapet_buffer *text = &match->rows->table->ids.text;
    if (id.kind == PARAPET_LABEL_STRING)
        memcpy(text->data + text->size, id.text, id.size);
    *value = id.kind == PARAPET_LABEL_STRING ? keep_text(&text->size, id.size) : id.integer;
    return true;
}

/* The rows' text, turned so that a vector holds the same word of several rows. */
typedef struct gathered {
    _Alignas(lanes) uint64_t sizes[ROWS + LANES], words[3][ROWS + LANES];
    point_shift shifts[ROWS / LANES];
} gathered;

static inline lanes load_lanes(const uint64_t *from) {
    return *(const lanes *)from;
}

/* Returns whether every row fits its first word. The last vector is padded with a valid "0". */
static inline bool gather_first_words(column values, uint32_t rows, gathered *text) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++) {
        const char *start = start_of(&values, row);
        text->words[0][row] = load_word(start);
        text->sizes[row] = (uint32_t)(end_of(&values, row) - start);
    }
    for (uint32_t row = rows; row % LANES; row++) {
        text->words[0][row] = text->words[1][row] = text->words[2][row] = '0';
        text->sizes[row] = 1;
    }
    lanes lengths = {0};
    for (size_t row = 0; row < rows; row += LANES)
        lengths |= load_lanes(&text->sizes[row]) - 1;
    return !any_lane(lengths >> 3);
}

static inline void gather_later_words(column values, uint32_t rows, gathered *text) {
#pragma GCC unroll 4
    for (uint32_t row = 0; row < rows; row++) {
        const char *start = start_of(&values, row);
        text->words[1][row] = load_word(start + 8);
        text->words[2][row] = load_word(start + 16);
    }
}

/* Takes the exponents off the rows' ends, and returns whether the rest fits their first words. */
static inline bool gather_exponents(column values, uint32_t rows, gathered *text) {
    _Alignas(lanes) uint64_t endings[ROWS];
#pragma GCC unroll 4
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t ending;
        memcpy(&ending, end_of(&values, row) - sizeof ending, sizeof ending);
        endings[row] = ending;
    }
    for (uint32_t row = rows; row % LANES; row++)
        endings[row] = 0;
    lanes lengths = {0};
    for (size_t row = 0; row < rows; row += LANES) {
        lanes *sizes = (lanes *)&text->sizes[row];
        *sizes = (*sizes - split_exponents(load_lanes(&endings[row]), &text->shifts[row / LANES])) &
                 UINT32_MAX;
        lengths |= *sizes - 1;
    }
    return !any_lane(lengths >> 3);
}

static uint32_t settle_doubts(const column *values, uint32_t rows, const uint64_t *doubtful) {
    for (uint32_t row = 0; row < rows; row++) {
        if (doubtful[row] && !read_with_care(values, row))
            return row;
    }
    return rows;
}

/* Two short loops keep the processor busier than one whose every step waits for the last. The lanes
 * take at most seven whole digits, so of a field's bounds only a least of 0 can be broken. */
__attribute__((always_inline)) static inline uint32_t
convert_rows(const column *values, uint32_t rows, const gathered *text, bool is_long,
             bool has_exponents) {
    unsigned field = values->gap->field;
    bool is_signed =
        field == PARAPET_FIELD_UNKNOWN || values->match->rows->schema->fields[field].min < 0;
    uint64_t wrong_sign = (uint64_t)!is_signed << 63;
    numerals numbers[ROWS / LANES];
    for (size_t row = 0; row < rows; row += LANES)
        numbers[row / LANES] =
            split_decimals(load_lanes(&text->words[0][row]), load_lanes(&text->sizes[row]));

    float *out = values->out;
    _Alignas(lanes) uint64_t doubtful[ROWS];
    lanes any_doubt = {0};
    for (size_t row = 0; row < rows; row += LANES) {
        const numerals *number = &numbers[row / LANES];
        lanes later[2] = {0}, doubt = number->doubtful | (number->unit & wrong_sign);
        for (int word = 0; is_long && word < 2; word++)
            later[word] = load_lanes(&text->words[word + 1][row]);
        lanes_f32 reals =
            convert_decimals(number, load_lanes(&text->sizes[row]), is_long ? later : NULL,
                             has_exponents ? &text->shifts[row / LANES] : NULL, &doubt);
        memcpy(out + row, &reals, sizeof reals);
        any_doubt |= *(lanes *)&doubtful[row] = doubt;
    }
    return any_lane(any_doubt) ? settle_doubts(values, rows, doubtful) : rows;
}

__attribute__((noinline)) static uint32_t match_with_exponents(const column *values,
                                                               uint32_t rows) {
    gathered text;
    gather_first_words(*values, rows, &text);
    if (gather_exponents(*values, rows, &text))
        return convert_rows(values, rows, &text, false, true);
    gather_later_words(*values, rows, &text);
    return convert_rows(values, rows, &text, true, true);
}

static inline bool has_exponent(const char *start, const char *end) {
    bool found = false;
    for (ptrdiff_t back = 2; back <= 4; back++)
        found |= ((end[-back] | 0x20) == 'e') & (end - start > back);
    return found;
}

/* The first row stands for the rest: a stray exponent among plain decimals is read with care. */
__attribute__((always_inline)) static inline uint32_t match_decimals(const column *values,
                                                                     uint32_t rows) {
    if (has_exponent(start_of(values, 0), end_of(values, 0)))
        return match_with_exponents(values, rows);
    gathered text;
    if (gather_first_words(*values, rows, &text))
        return convert_rows(values, rows, &text, false, false);
    gather_later_words(*values, rows, &text);
    return convert_rows(values, rows, &text, true, false);
}

static inline void store_integers(void *out, bool is_id, size_t row, lanes wide) {
    lanes_narrow narrow = __builtin_convertvector(wide, lanes_narrow);
    if (is_id)
        memcpy((int64_t *)out + row, &wide, sizeof wide);
    else
        memcpy((parapet_cell *)out + row, &narrow, sizeof narrow);
}

/* All or nothing, for the usual integers: 0 or more, and at most eight digits. */
static bool match_short_integers(const column *values, uint32_t rows, int64_t max) {
    gathered text;
    const char *first = start_of(values, 0);
    if (end_of(values, 0) - first > 8 || *first == '-' || !gather_first_words(*values, rows, &text))
        return false;
    bool is_id = values->gap->field == PARAPET_FIELD_ID;
    void *out = values->out;
    lanes doubtful = {0};
    for (size_t row = 0; row < rows; row += LANES) {
        lanes wide = convert_integers(load_lanes(&text.words[0][row]), load_lanes(&text.sizes[row]),
                                      &doubtful);
        doubtful |= ((uint64_t)max - wide) >> 63;
        store_integers(out, is_id, row, wide);
    }
    return !any_lane(doubtful);
}

/* Integers of any length and sign, from their first word and the three that end them. */
__attribute__((noinline)) static uint32_t match_any_integers(const column *values,
                                                             const column *given, uint32_t rows,
                                                             int64_t min, int64_t max) {
    gathered text;
    _Alignas(lanes) uint64_t last_words[3][ROWS + LANES], doubtful[ROWS];
    const column own = *values;
    if (end_of(&own, 0) - own.match->first_byte < 3 * 8)
        return 0;
    gather_first_words(own, rows, &text);
    for (size_t row = 0; row < rows; row++) {
        const char *end = end_of(&own, row);
        for (int word = 0; word < 3; word++)
            last_words[word][row] = load_word(end - 8 * (word + 1));
    }
    for (uint32_t row = rows; row % LANES; row++)
        last_words[0][row] = last_words[1][row] = last_words[2][row] = EACH_BYTE('0');

    lanes any_doubt = {0};
    for (size_t row = 0; row < rows; row += LANES) {
        lanes last[3], doubt = {0};
        for (int word = 0; word < 3; word++)
            last[word] = load_lanes(&last_words[word][row]);
        lanes_i64 wide = convert_long_integers(load_lanes(&text.words[0][row]), last,
                                               load_lanes(&text.sizes[row]), &doubt);
        store_integers(values->out, values->gap->field == PARAPET_FIELD_ID, row, (lanes)wide);
        any_doubt |= *(lanes *)&doubtful[row] = doubt | (lanes)((wide < min) | (wide > max));
    }
    return any_lane(any_doubt) ? settle_doubts(given, rows, doubtful) : rows;
}

/* If every row ends in ".0", as Godot's integers do, gives the column that ends before that. */
static inline const column *without_point_zero(const column *values, uint32_t rows, column *space) {
    if (end_of(values, 0)[-2] != '.')
        return values;
    *space = *values;
    space->end_offset -= 2;
    return match_literal(*space, rows, (char[sizeof(piece)]){".0"}, 2) == rows ? space : values;
}

__attribute__((noinline)) static uint32_t match_integers(const column *given, uint32_t rows) {
    column space;
    const column *values = without_point_zero(given, rows, &space);
    unsigned field = values->gap->field;
    int64_t max = values == given ? INT64_MAX : PARAPET_EXACT_INTEGER_MAX, min = -max;
    if (field < PARAPET_COLUMN_COUNT) {
        min = (int64_t)values->match->rows->schema->fields[field].min;
        max = (int64_t)values->match->rows->schema->fields[field].max;
    }
    return match_short_integers(values, rows, max)
               ? rows
               : match_any_integers(values, given, rows, min, max);
}

/* Takes plain strings from `row` on, and returns the first row that has something else. */
__attribute__((always_inline)) static inline uint32_t
take_plain_strings(column values, uint32_t row, uint32_t rows, bool only_ascii) {
    parapet_buffer *ids = &values.match->rows->table->ids.text;
    char *text = ids->data;
    size_t used = ids->size;
    bool is_id = values.gap->field == PARAPET_FIELD_ID;
    for (; row < rows; row++) {
        const char *start = start_of(&values, row), *last = end_of(&values, row) - 1;
        size_t size = (size_t)(last - start - 1);
        if (size > (is_id ? PARAPET_LABEL_BYTES_MAX : INT32_MAX) || *start != '"' || *last != '"' ||
            skip_plain_text(start + 1, is_id ? text + used : NULL, only_ascii) != last)
            break;
        if (is_id)
            ((int64_t *)values.out)[row] = keep_text(&used, size);
    }
    ids->size = used;
    return row;
}

__attribute__((noinline)) static uint32_t match_strings(const column *values, uint32_t rows) {
    uint32_t row = take_plain_strings(*values, 0, rows, true);
    for (; (row = take_plain_strings(*values, row, rows, false)) < rows; row++) {
        if (!read_with_care(values, row))
            return row;
    }
    return rows;
}

__attribute__((always_inline)) static inline uint32_t match_words(const column *given,
                                                                  uint32_t rows) {
    const column values = *given;
    for (uint32_t row = 0; row < rows; row++) {
        const char *start = start_of(&values, row);
        ptrdiff_t size = end_of(&values, row) - start;
        uint64_t word = load_word(start);
        bool is_true = (size == 4) & (word << 32 == load_word("\0\0\0\0true"));
        bool is_false = (size == 5) & (word << 24 == load_word("\0\0\0false"));
        ((parapet_cell *)values.out)[row].bits = is_true;
        if (!(is_true | is_false) && !read_with_care(given, row))
            return row;
    }
    return rows;
}

__attribute__((always_inline)) static inline uint32_t match_values(const column *values,
                                                                   uint32_t rows) {
    switch (values->gap->kind) {
    case PARAPET_GAP_DECIMAL:
        return match_decimals(values, rows);
    case PARAPET_GAP_INTEGER:
        return match_integers(values, rows);
    case PARAPET_GAP_STRING:
        return match_strings(values, rows);
    case PARAPET_GAP_WORD:
        return match_words(values, rows);
    default:
        for (uint32_t row = 0; row < rows; row++) {
            if (!read_with_care(values, row))
                return row;
        }
        return rows;
    }
}

#endif
