/* An integer's key is itself, and a string's is the first eight bytes that matter. */
#include "protocol/read/keys.h"

#include <sys/param.h>

enum { KEY_BYTES = 8 };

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
    keys->depth = PARAPET_LABEL_BYTES_MAX;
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
