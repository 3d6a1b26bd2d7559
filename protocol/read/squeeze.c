/* A sample of the strings suggests the digits, and making the keys proves them right. */
#include "protocol/read/squeeze.h"

#include "protocol/read/radix.h"

#include <sys/param.h>

typedef uint8_t piece __attribute__((vector_size(16)));
typedef uint64_t piece_words __attribute__((vector_size(16)));

enum { PIECE_BYTES = sizeof(piece), PIECES_MAX = PARAPET_LABEL_BYTES_MAX / PIECE_BYTES };
_Static_assert(PIECE_BYTES <= PARAPET_LABELS_PADDING, "a piece may start at a string's end");

enum { SAMPLE_MIN = 128, ROWS_PER_SAMPLE = 256, DIGITS_MAX = 16, BYTE_VALUES = 256 };

/* Keys with this many more bits than their count has seldom tie. */
enum { SPARE_BITS = 14 };

/* In "bat_7" and "goblin_8" the later letters vary but tell nothing. Pairs of strings show that, by
 * being alike more often than the keys' range suggests. Where it is this many times too often, the
 * keys end, so that each word gets digits of its own later. */
enum { LIKENESS_MAX = 256, PAIRS = 64 };
_Static_assert(2 * PAIRS <= PARAPET_SQUEEZE_ROWS_MIN, "no row is in two pairs");

/* The worth of a value that the sample lacks. No key is so large, and no sum of these overflows. */
#define UNFORESEEN (UINT64_C(1) << 58)

/* Where each kind of byte starts: a string's end, signs, numerals, capitals and small letters. */
enum { END, NUMERAL = 2, KINDS = 5 };
static const int kind_starts[KINDS + 1] = {0, 1, '0', 'A', 'a', BYTE_VALUES};

/* A place that varies. Of each kind, it may have the values from `first` to `last`. */
typedef struct digit {
    size_t place;
    int first[KINDS], last[KINDS];
} digit;

/* Places count from the keys' depth. Those before the last digit that are not digits are fixed. */
typedef struct numbering {
    int count;
    digit digits[DIGITS_MAX];
    piece model[PIECES_MAX], is_fixed[PIECES_MAX];
} numbering;

/* Bytes of a string from `depth` on, with zeros for those past its end. */
static inline piece piece_of(const parapet_labels *ids, uint32_t row, size_t depth) {
    static const uint64_t masks[(2 * PARAPET_LABEL_BYTES_MAX + PIECE_BYTES) / 8] = {
        [0 ... PARAPET_LABEL_BYTES_MAX / 8 - 1] = UINT64_MAX};
    size_t size;
    const char *text = parapet_labels_text(ids, row, &size);
    piece bytes, inside;
    memcpy(&bytes, text + MIN(depth, size), sizeof bytes);
    memcpy(&inside, (const char *)masks + PARAPET_LABEL_BYTES_MAX + depth - size, sizeof inside);
    return bytes & inside;
}

/* For each place in a piece, the least and the most of a byte less a kind's start, modulo 256.
 * Those belong to the nearest values from the start up, and below it. */
typedef struct extremes {
    uint8_t least[KINDS][PIECE_BYTES], most[KINDS][PIECE_BYTES];
    size_t size_min, size_max;
} extremes;

/* Looks at every `step`th row, and at the last, where a counter is longest. */
static extremes find_extremes(const parapet_keys *keys, const parapet_labels *ids, size_t depth,
                              size_t step) {
    extremes seen = {.size_min = SIZE_MAX};
    memset(seen.least, UINT8_MAX, sizeof seen.least);
    for (size_t i = 0; i < keys->count + step - 1; i += step) {
        uint32_t row = keys->rows[MIN(i, keys->count - 1)];
        piece bytes = piece_of(ids, row, depth);
        size_t size = (size_t)parapet_labels_value(ids, row) & 0xFF;
        seen.size_min = MIN(seen.size_min, size);
        seen.size_max = MAX(seen.size_max, size);
        for (int kind = 0; kind < KINDS; kind++) {
#pragma GCC unroll 1 /* left whole, the loop becomes three vector instructions */
            for (int at = 0; at < PIECE_BYTES; at++) {
                uint8_t above = (uint8_t)(((const uint8_t *)&bytes)[at] - kind_starts[kind]);
                seen.least[kind][at] = MIN(seen.least[kind][at], above);
                seen.most[kind][at] = MAX(seen.most[kind][at], above);
            }
        }
    }
    return seen;
}

static digit digit_at(const extremes *seen, size_t place) {
    digit found = {.place = place};
    for (int kind = 0; kind < KINDS; kind++) {
        found.first[kind] = kind_starts[kind] + seen->least[kind][place % PIECE_BYTES];
        found.last[kind] = kind_starts[kind + 1] - BYTE_VALUES +
                           seen->most[(kind + 1) % KINDS][place % PIECE_BYTES];
    }
    return found;
}

static uint64_t base_of(const digit *self) {
    int base = 0;
    for (int kind = 0; kind < KINDS; kind++)
        base += MAX(self->last[kind] - self->first[kind] + 1, 0);
    return (uint64_t)base;
}

/* A sample misses a counter's few short values, and its one that starts with 0. */
static void allow_for_counters(digit *self) {
    self->first[END] = self->last[END] = 0;
    if (self->first[NUMERAL] == '1')
        self->first[NUMERAL] = '0';
}

/* Counts the pairs of rows, far apart, that first differ in each place of a piece. `alike` has a
 * bit for each pair that has not differed yet. */
static void part_pairs(const parapet_keys *keys, const parapet_labels *ids, size_t depth,
                       uint64_t *alike, uint8_t parted[PIECE_BYTES]) {
    size_t step = keys->count / PAIRS / 2;
    for (uint64_t left = *alike; left; left &= left - 1) {
        size_t pair = (size_t)__builtin_ctzll(left);
        piece_words differ = (piece_words)(piece_of(ids, keys->rows[pair * step], depth) ^
                                           piece_of(ids, keys->rows[(PAIRS + pair) * step], depth));
        if (!(differ[0] | differ[1]))
            continue;
        parted[differ[0] ? __builtin_ctzll(differ[0]) / 8 : 8 + __builtin_ctzll(differ[1]) / 8]++;
        *alike &= ~(UINT64_C(1) << pair);
    }
}

static void choose_digits(numbering *out, const parapet_keys *keys, const parapet_labels *ids,
                          size_t step, int bits) {
    uint64_t range = 1, alike = UINT64_MAX, alike_count = PAIRS;
    size_t end = keys->depth + 1;
    out->count = 0;
    for (size_t at = 0, depth = keys->depth; depth < end; at++, depth += PIECE_BYTES) {
        extremes seen = find_extremes(keys, ids, depth, step);
        uint8_t parted[PIECE_BYTES] = {0};
        part_pairs(keys, ids, depth, &alike, parted);
        end = seen.size_max;
        out->model[at] = piece_of(ids, keys->rows[0], depth);
        out->is_fixed[at] = (piece){0};
        for (size_t i = 0; i < PIECE_BYTES; i++) {
            digit next = digit_at(&seen, at * PIECE_BYTES + i);
            if (base_of(&next) == 1) {
                out->is_fixed[at][i] = UINT8_MAX;
                continue;
            }
            if (seen.size_min < seen.size_max)
                allow_for_counters(&next);
            range *= base_of(&next);
            alike_count -= parted[i];
            bool is_sparse = alike_count > 1 && alike_count * range > PAIRS * LIKENESS_MAX;
            if (range >> bits || is_sparse || out->count == DIGITS_MAX)
                return;
            out->digits[out->count++] = next;
        }
    }
}

typedef uint64_t worths[DIGITS_MAX][BYTE_VALUES];

static void set_worths(const numbering *how, worths out) {
    uint64_t unit = 1;
    for (int i = how->count - 1; i >= 0; i--) {
        const digit *self = &how->digits[i];
        uint64_t worth = 0;
        for (int value = 0; value < BYTE_VALUES; value++)
            out[i][value] = UNFORESEEN;
        for (int kind = 0; kind < KINDS; kind++) {
            for (int value = self->first[kind]; value <= self->last[kind]; value++, worth += unit)
                out[i][value] = worth;
        }
        unit = worth;
    }
}

/* Rows go in groups. If they are scattered, their strings are fetched well ahead. */
enum { GROUP = 8, AHEAD = 4 * GROUP };

/* Copies a group's strings, and returns whether they have the fixed bytes. */
static inline bool gather(const numbering *how, const parapet_labels *ids, const uint32_t *rows,
                          size_t depth, piece text[GROUP][PIECES_MAX]) {
    piece differ = {0};
    for (size_t at = 0; at <= how->digits[how->count - 1].place / PIECE_BYTES; at++) {
#pragma GCC unroll 1 /* unrolled, its addresses are worked out beforehand and then spilled */
        for (int i = 0; i < GROUP; i++) {
            text[i][at] = piece_of(ids, rows[i], depth + at * PIECE_BYTES);
            differ |= (text[i][at] ^ how->model[at]) & how->is_fixed[at];
        }
    }
    return !(((piece_words)differ)[0] | ((piece_words)differ)[1]);
}

/* Unless it is inlined, GCC drops this for having no effect. */
__attribute__((always_inline)) static inline void fetch(const parapet_labels *ids,
                                                        const uint32_t *rows, size_t depth) {
    for (int i = 0; i < GROUP; i++) {
        size_t size;
        __builtin_prefetch((const int64_t *)ids->values.data + rows[2 * AHEAD + i]);
        __builtin_prefetch(parapet_labels_text(ids, rows[AHEAD + i], &size) + depth);
    }
}

/* False if some string is not as foreseen. The last group overlaps the one before. The structs are
 * copied, so that no store to a key can change them. */
static bool number_rows(parapet_keys *out, const parapet_labels ids, const numbering *how) {
    const parapet_keys self = *out;
    worths values;
    set_worths(how, values);
    uint64_t min = UINT64_MAX, max = 0;
    for (size_t next = 0; next < self.count; next += GROUP) {
        size_t first = MIN(next, self.count - GROUP);
        if (self.count < ids.count && first + 2 * AHEAD + GROUP <= self.count)
            fetch(&ids, self.rows + first, self.depth);
        piece text[GROUP][PIECES_MAX];
        if (!gather(how, &ids, self.rows + first, self.depth, text) || max >= UNFORESEEN)
            return false;
        uint64_t sums[GROUP] = {0};
        for (int at = 0; at < how->count; at++) {
            for (int i = 0; i < GROUP; i++)
                sums[i] += values[at][((const uint8_t *)text[i])[how->digits[at].place]];
        }
        for (int i = 0; i < GROUP; i++) {
            self.keys[first + i] = sums[i];
            min = MIN(min, sums[i]);
            max = MAX(max, sums[i]);
        }
    }
    out->min = min;
    out->max = max;
    return max < UNFORESEEN;
}

bool parapet_keys_squeeze(parapet_keys *keys, const parapet_labels *ids, int bits_max) {
    int bits = MIN(bits_max, parapet_bit_width(keys->count) + SPARE_BITS);
    size_t step = MIN(keys->count / SAMPLE_MIN, ROWS_PER_SAMPLE - 1) | 1;
    numbering how;
    for (;; step = 1) { /* a sample of all the rows cannot be wrong */
        choose_digits(&how, keys, ids, step, bits);
        if (how.count == 0)
            return false;
        if (number_rows(keys, *ids, &how))
            break;
    }
    keys->depth += how.digits[how.count - 1].place + 1;
    return true;
}
