/* The values in one gap of a block's rows, checked and converted by the quickest way that suits
 * their kind. This is part of the matcher, and is compiled with it for each width of vector. Each
 * function that takes a count of rows returns how many of the first ones are good. */
#ifndef PARAPET_PROTOCOL_READ_GAPS_H
#define PARAPET_PROTOCOL_READ_GAPS_H

#include "protocol/read/lanes.h"
#include "protocol/read/match.h"

#define ROWS PARAPET_MATCH_ROWS_MAX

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

static inline const char *start_of(const column *values, uint32_t row) {
    return values->text + values->start_offset + values->starts[row * values->stride];
}

static inline const char *end_of(const column *values, uint32_t row) {
    return values->text + values->end_offset + values->ends[row * values->stride];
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

/* Appends an id to text of length *used, and returns its value. Space is reserved for the block. */
static inline int64_t keep_text(char *text, size_t *used, const char *bytes, size_t size) {
    size_t offset = *used, at = 0;
    do {
        memcpy(text + offset + at, bytes + at, sizeof(piece));
    } while ((at += sizeof(piece)) < size);
    *used += size;
    return (int64_t)(offset << 8 | size);
}

/* Whatever the quick ways doubt is read by the tokenizer's own scanners. */
__attribute__((noinline)) static bool read_with_care(const column *values, uint32_t row) {
    const parapet_match *match = values->match;
    const char *end = end_of(values, row);
    parapet_cursor cursor = {start_of(values, row), end + 1};
    if (values->gap->before_point || (values->gap->kind == PARAPET_GAP_DECIMAL &&
                                      end - cursor.at > PARAPET_SHAPE_VECTOR_BYTES_MAX))
        return false; /* these depend on the bytes around them */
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
    if (!parapet_read_label(match->scratch, &id, &unheard) || id.kind != match->shape->id_kind)
        return false;
    parapet_buffer *text = &match->rows->table->ids.text;
    *value = id.kind == PARAPET_LABEL_INTEGER
                 ? id.integer
                 : keep_text(text->data, &text->size, id.text, id.size);
    return true;
}

/* The rows' text, turned so that a vector holds the same word of several rows. */
typedef struct gathered {
    _Alignas(lanes) uint64_t sizes[ROWS + LANES], words[3][ROWS + LANES];
} gathered;

static inline lanes load_lanes(const uint64_t *from) {
    return *(const lanes *)from;
}

/* Returns whether every row fits its first word. The last vector is padded with a valid "0". */
static inline bool gather_first_words(column values, uint32_t rows, gathered *text) {
    uint64_t lengths = 0;
#pragma GCC unroll 4
    for (uint32_t row = 0; row < rows; row++) {
        const char *start = start_of(&values, row);
        text->words[0][row] = load_word(start);
        text->sizes[row] = (uint32_t)(end_of(&values, row) - start);
        lengths |= text->sizes[row] - 1;
    }
    for (uint32_t row = rows; row % LANES; row++) {
        text->words[0][row] = text->words[1][row] = text->words[2][row] = '0';
        text->sizes[row] = 1;
    }
    return lengths < 8;
}

static inline void gather_later_words(column values, uint32_t rows, gathered *text) {
#pragma GCC unroll 4
    for (uint32_t row = 0; row < rows; row++) {
        const char *start = start_of(&values, row);
        text->words[1][row] = load_word(start + 8);
        text->words[2][row] = load_word(start + 16);
    }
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
convert_rows(const column *values, uint32_t rows, const gathered *text, bool is_long) {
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
            convert_decimals(number, load_lanes(&text->sizes[row]), is_long ? later : NULL, &doubt);
        memcpy(out + row, &reals, sizeof reals);
        any_doubt |= *(lanes *)&doubtful[row] = doubt;
    }
    return any_lane(any_doubt) ? settle_doubts(values, rows, doubtful) : rows;
}

static uint32_t match_decimals(const column *values, uint32_t rows) {
    gathered text;
    if (gather_first_words(*values, rows, &text))
        return convert_rows(values, rows, &text, false);
    gather_later_words(*values, rows, &text);
    return convert_rows(values, rows, &text, true);
}

/* The value of the first `count` characters, from 1 to 8. Anything but a digit sets `wrong`. */
static inline uint64_t word_value(const char *at, size_t count, uint64_t *wrong) {
    uint64_t digits = (load_word(at) ^ EACH_BYTE('0')) << (64 - 8 * count);
    *wrong |= ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

static inline bool read_integer(const char *at, const char *end, int64_t *integer) {
    uint64_t negative = *at == '-';
    at += negative;
    size_t count = (size_t)(end - at), first = (count - 1) % 8 + 1;
    if (count - 1 >= 19)
        return false;
    uint64_t wrong = (*at == '0') & (count > 1), value = word_value(at, first, &wrong);
    for (at += first; at < end; at += 8)
        value = value * 100000000 + word_value(at, 8, &wrong);
    *integer = (int64_t)((value ^ -negative) + negative);
    return (wrong | value >> 63) == 0;
}

/* All or nothing, for the usual integers: 0 or more, and at most eight digits. */
static bool match_short_integers(const column *values, uint32_t rows, int64_t max) {
    gathered text;
    if (values->gap->end - values->gap->start > 8 || !gather_first_words(*values, rows, &text))
        return false;
    bool is_id = values->gap->field == PARAPET_FIELD_ID;
    char *out = values->out;
    lanes doubtful = {0};
    for (size_t row = 0; row < rows; row += LANES) {
        lanes wide = convert_integers(load_lanes(&text.words[0][row]), load_lanes(&text.sizes[row]),
                                      &doubtful);
        doubtful |= ((uint64_t)max - wide) >> 63;
        lanes_narrow narrow = __builtin_convertvector(wide, lanes_narrow);
        if (is_id)
            memcpy(out + row * sizeof(int64_t), &wide, sizeof wide);
        else
            memcpy(out + row * sizeof(parapet_cell), &narrow, sizeof narrow);
    }
    return !any_lane(doubtful);
}

__attribute__((noinline)) static uint32_t match_integers(const column *given, uint32_t rows) {
    const column values = *given;
    unsigned field = values.gap->field;
    int64_t max = values.gap->before_point ? PARAPET_EXACT_INTEGER_MAX : INT64_MAX, min = -max;
    if (field < PARAPET_COLUMN_COUNT) {
        min = (int64_t)values.match->rows->schema->fields[field].min;
        max = (int64_t)values.match->rows->schema->fields[field].max;
    }
    if (match_short_integers(given, rows, max))
        return rows;
    for (uint32_t row = 0; row < rows; row++) {
        int64_t integer;
        if (!read_integer(start_of(&values, row), end_of(&values, row), &integer) ||
            integer < min || integer > max) {
            if (!read_with_care(given, row))
                return row;
        } else if (field == PARAPET_FIELD_ID) {
            ((int64_t *)values.out)[row] = integer;
        } else {
            ((parapet_cell *)values.out)[row].bits = (uint32_t)integer;
        }
    }
    return rows;
}

/* Whether the bytes are a string of ASCII without escapes. */
static inline bool is_plain_string(const char *start, const char *end) {
    if (end - start < 2 || start[0] != '"' || end[-1] != '"')
        return false;
    for (const char *at = start + 1; at < end - 1; at += sizeof(piece)) {
        piece bytes = load_piece(at);
        if (any_of_first((bytes < ' ') | (bytes == '"') | (bytes == '\\'), (size_t)(end - 1 - at)))
            return false;
    }
    return true;
}

/* Takes plain strings from `row` on, and returns the first row that has something else. */
static inline uint32_t take_plain_strings(column values, uint32_t row, uint32_t rows) {
    parapet_buffer *ids = &values.match->rows->table->ids.text;
    char *text = ids->data;
    size_t used = ids->size;
    bool is_id = values.gap->field == PARAPET_FIELD_ID;
    for (; row < rows; row++) {
        const char *start = start_of(&values, row), *end = end_of(&values, row);
        size_t size = (size_t)(end - start - 2);
        if (!is_plain_string(start, end) || (is_id && size > PARAPET_LABEL_BYTES_MAX))
            break;
        if (is_id)
            ((int64_t *)values.out)[row] = keep_text(text, &used, start + 1, size);
    }
    ids->size = used;
    return row;
}

__attribute__((noinline)) static uint32_t match_strings(const column *values, uint32_t rows) {
    for (uint32_t row = 0; (row = take_plain_strings(*values, row, rows)) < rows; row++) {
        if (!read_with_care(values, row))
            return row;
    }
    return rows;
}

static uint32_t match_words(const column *given, uint32_t rows) {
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

static uint32_t match_values(const column *values, uint32_t rows) {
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
