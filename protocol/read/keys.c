/* An integer's key is itself, and a string's is the first eight bytes that matter. */
#include "protocol/read/keys.h"

#include "protocol/read/word.h"

enum { KEY_BYTES = 8, BYTE_VALUES = 256 };

/* Eight bytes of a string from `depth` on, with zeros for those past its end. */
static inline uint64_t text_key(const parapet_labels *ids, uint32_t row, size_t depth) {
    size_t size;
    uint64_t word;
    const char *text = parapet_labels_text(ids, row, &size);
    size_t start = depth < size ? depth : size;
    memcpy(&word, text + start, sizeof word);
    return __builtin_bswap64(word) & ~parapet_word_below(size - start);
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

void parapet_keys_make(parapet_keys *keys, const parapet_labels *ids) {
    if (ids->kind == PARAPET_LABEL_INTEGER) {
        fill_keys(keys, *ids, VALUE);
        return;
    }
    while (keys->depth < PARAPET_LABEL_BYTES_MAX) {
        fill_keys(keys, *ids, TEXT);
        uint64_t varying = keys->min ^ keys->max;
        size_t shared = varying ? (size_t)__builtin_clzll(varying) / 8 : KEY_BYTES;
        keys->depth += shared;
        if (shared < 2) /* one more byte is not worth another pass */
            return;
    }
    fill_keys(keys, *ids, TEXT_SIZE); /* they can differ only in how many NULs end them */
}

typedef uint64_t byte_worths[KEY_BYTES][BYTE_VALUES];

static inline uint64_t renumber(const uint64_t *key, byte_worths worths) {
    uint64_t sum = 0;
    for (int place = 0; place < KEY_BYTES; place++)
        sum += worths[place][((const uint8_t *)key)[place]];
    return sum;
}

/* Each byte becomes a digit, whose base is the number of values that occur in its place. */
static void drop_unused_values(parapet_keys *keys) {
    uint64_t *first = keys->keys, *end = first + keys->count, unit = 1;
    bool occurs[KEY_BYTES][BYTE_VALUES] = {0};
    for (const uint64_t *key = first; key < end; key++) {
        uint64_t bytes = *key;
        for (int place = 0; place < KEY_BYTES; place++)
            occurs[place][bytes >> 8 * place & 0xFF] = true;
    }
    byte_worths worths;
    for (int place = 0; place < KEY_BYTES; place++) {
        uint64_t worth = 0;
        for (int group = 0; group < BYTE_VALUES; group += 8) {
            uint64_t flags;
            memcpy(&flags, &occurs[place][group], sizeof flags);
            for (; flags; flags &= flags - 1, worth += unit)
                worths[place][group + __builtin_ctzll(flags) / 8] = worth;
        }
        unit = worth;
    }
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
