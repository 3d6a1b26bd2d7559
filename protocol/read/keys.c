/* An integer's key is itself, and a string's is the first eight bytes that matter. */
#include "protocol/read/keys.h"

#include <sys/param.h>

enum { KEY_BYTES = 8, BYTE_VALUES = 256 };

/* Eight bytes of a string from `depth` on, with zeros for those past its end. */
static inline uint64_t text_key(const parapet_labels *ids, uint32_t row, size_t depth) {
    static const uint64_t past_end[PARAPET_LABEL_BYTES_MAX + 1] = {
        UINT64_MAX,       UINT64_MAX >> 8,  UINT64_MAX >> 16, UINT64_MAX >> 24,
        UINT64_MAX >> 32, UINT64_MAX >> 40, UINT64_MAX >> 48, UINT64_MAX >> 56};
    size_t size;
    uint64_t word;
    const char *text = parapet_labels_text(ids, row, &size);
    size_t start = depth < size ? depth : size;
    memcpy(&word, text + start, sizeof word);
    return __builtin_bswap64(word) & ~past_end[size - start];
}

/* Two keys settle most pairs, and each is made only once. */
static bool strings_ascend(const parapet_labels *ids) {
    unsigned __int128 before = 0;
    for (uint32_t row = 0; row < ids->count; row++) {
        unsigned __int128 keys =
            (unsigned __int128)text_key(ids, row, 0) << 64 | text_key(ids, row, KEY_BYTES);
        if (keys <= before && row > 0 && parapet_labels_compare(ids, row - 1, ids, row) >= 0)
            return false;
        before = keys;
    }
    return true;
}

bool parapet_ids_ascend(const parapet_labels *ids) {
    if (ids->kind != PARAPET_LABEL_INTEGER)
        return ids->kind == PARAPET_LABEL_ABSENT || strings_ascend(ids);
    const int64_t *values = (const int64_t *)ids->values.data;
#pragma GCC unroll 8
    for (size_t row = 1; row < ids->count; row++) {
        if (values[row - 1] >= values[row])
            return false;
    }
    return true;
}

typedef enum key_source { VALUE, TEXT, TEXT_SIZE } key_source;

/* The structs are copied, so that no store to a key can change them. */
static inline void fill_keys(parapet_keys *out, const parapet_labels ids, key_source source) {
    const parapet_keys self = *out;
    uint64_t min = UINT64_MAX, max = 0;
    for (size_t i = 0; i < self.count; i++) {
        uint64_t value = (uint64_t)parapet_labels_value(&ids, self.rows[i]);
        uint64_t key = self.keys[i] = source == TEXT    ? text_key(&ids, self.rows[i], self.depth)
                                      : source == VALUE ? value ^ UINT64_C(1) << 63
                                                        : value & 0xFF;
        min = key < min ? key : min;
        max = key > max ? key : max;
    }
    out->min = min;
    out->max = max;
}

/* How many bytes of a key at the depth are the same in all the rows. */
static size_t count_shared(const parapet_keys *keys, const parapet_labels *ids) {
    uint64_t first = text_key(ids, keys->rows[0], keys->depth), varying = 0;
    for (size_t i = 1; i < keys->count && varying >> 56 == 0; i++)
        varying |= text_key(ids, keys->rows[i], keys->depth) ^ first;
    return varying ? (size_t)__builtin_clzll(varying) / 8 : KEY_BYTES;
}

void parapet_keys_make(parapet_keys *keys, const parapet_labels *ids) {
    if (ids->kind == PARAPET_LABEL_INTEGER) {
        fill_keys(keys, *ids, VALUE);
        return;
    }
    while (keys->depth < PARAPET_LABEL_BYTES_MAX) {
        size_t shared = count_shared(keys, ids);
        keys->depth += shared;
        if (shared < KEY_BYTES) {
            fill_keys(keys, *ids, TEXT);
            return;
        }
    }
    fill_keys(keys, *ids, TEXT_SIZE); /* they can differ only in how many NULs end them */
}

size_t parapet_keys_prefetch(const parapet_keys *keys, const parapet_labels *ids, size_t first) {
    enum { ROWS = 64 };
    size_t end = MIN(first + ROWS, keys->count), size;
    for (size_t i = first; ids->kind == PARAPET_LABEL_STRING && i < end; i++) {
        const char *text = parapet_labels_text(ids, keys->rows[i], &size);
        __builtin_prefetch(text + keys->depth);
        __builtin_prefetch(text + keys->depth + 3 * (size_t)KEY_BYTES);
    }
    return end;
}

typedef uint64_t byte_worths[KEY_BYTES][BYTE_VALUES];

static inline uint64_t renumber(const uint64_t *key, byte_worths worths) {
    uint64_t sum = 0;
    for (int place = 0; place < KEY_BYTES; place++)
        sum += worths[place][((const uint8_t *)key)[place]];
    return sum;
}

/* Where each kind of byte starts: signs, digits, capitals and small letters. */
enum { KINDS = 4 };
static const int kind_starts[KINDS + 1] = {0, '0', 'A', 'a', BYTE_VALUES};

/* For each place in a pair of keys, the least and the most of a byte less a kind's start, modulo
 * 256. Those belong to the nearest values from the start up, and below it. */
typedef struct extremes {
    uint8_t least[KINDS][2 * KEY_BYTES], most[KINDS][2 * KEY_BYTES];
} extremes;

static inline void widen(extremes *seen, const uint64_t *pair) {
    for (int kind = 0; kind < KINDS; kind++) {
#pragma GCC unroll 1 /* left whole, the loop becomes three vector instructions */
        for (int i = 0; i < 2 * KEY_BYTES; i++) {
            uint8_t above = (uint8_t)(((const uint8_t *)pair)[i] - kind_starts[kind]);
            seen->least[kind][i] = MIN(seen->least[kind][i], above);
            seen->most[kind][i] = MAX(seen->most[kind][i], above);
        }
    }
}

/* Counts in units, through each kind from its least value in the place to its greatest. Returns the
 * next place's unit. */
static uint64_t number_values(const extremes *seen, int place, uint64_t unit, uint64_t *worths) {
    uint64_t worth = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        const uint8_t *least = seen->least[kind] + place;
        const uint8_t *most = seen->most[(kind + 1) % KINDS] + place;
        int value = kind_starts[kind] + MIN(least[0], least[KEY_BYTES]);
        int last = kind_starts[kind + 1] + MAX(most[0], most[KEY_BYTES]) - BYTE_VALUES;
        for (; value <= last; value++, worth += unit)
            worths[value] = worth;
    }
    return worth;
}

/* Each byte becomes a digit, whose base is the number of values that may occur in its place. */
static void drop_unused_values(parapet_keys *keys) {
    uint64_t *first = keys->keys, *end = first + keys->count, unit = 1;
    extremes seen = {0};
    memset(seen.least, UINT8_MAX, sizeof seen.least);
    for (const uint64_t *pair = first; pair + 1 < end; pair += 2)
        widen(&seen, pair);
    widen(&seen, end - 2);
    byte_worths worths;
    for (int place = 0; place < KEY_BYTES; place++)
        unit = number_values(&seen, place, unit, worths[place]);
    for (uint64_t *key = first; key < end; key++)
        *key = renumber(key, worths);
    keys->min = renumber(&keys->min, worths);
    keys->max = renumber(&keys->max, worths);
}

/* Guesses from how often two keys that lie far apart start alike. */
static bool start_with_few_words(const parapet_keys *keys) {
    enum { PAIRS = 32, WORD_BYTES = 3 };
    size_t step = keys->count / PAIRS / 2, alike = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        uint64_t differ = keys->keys[pair * step] ^ keys->keys[(PAIRS + pair) * step];
        alike += differ >> 8 * (KEY_BYTES - WORD_BYTES) == 0;
    }
    return alike > 1;
}

static void keep_first_difference(parapet_keys *keys) {
    int dropped = (63 - __builtin_clzll(keys->min ^ keys->max)) / 8 * 8;
    for (uint64_t *key = keys->keys, *end = key + keys->count; key < end; key++)
        *key >>= dropped;
    keys->min >>= dropped;
    keys->max >>= dropped;
}

void parapet_keys_squeeze(parapet_keys *keys) {
    if (start_with_few_words(keys))
        keep_first_difference(keys);
    else
        drop_unused_values(keys);
}
