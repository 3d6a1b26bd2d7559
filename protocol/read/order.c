/* Ids become unsigned keys of the same order. Keys that lie close together, as a counter's do, go
 * straight to their slots; a few ascending runs are merged; all else is sorted by as many leading
 * bits as should tell the keys apart, and then again wherever they did not. */
#include "protocol/read/order.h"

#include <string.h>

enum { SLOTS_PER_ROW_MAX = 4, RUNS_MAX = 8, INSERTION_ROWS_MAX = 24, KEY_TEXT_BYTES = 7 };
enum { DIGITS = 4, DIGIT_BITS_MAX = 11, BUCKETS_PER_ROW = 8 };

/* More rows than this are first split by one short digit, into parts that fit the cache. */
enum { CACHED_ROWS_MAX = 1 << 17, SPLIT_BITS = 7 };

typedef struct sorter {
    parapet_labels ids;
    uint32_t *order;        /* the rows, which end up in id order */
    uint64_t *keys;         /* of each row */
    uint64_t *tags, *spare; /* beside `order`: a key's leading bits, and then its row */
    int row_bits;
    uint32_t *twins;
} sorter;

/* Part of the order, whose ids agree before byte `depth`. */
typedef struct span {
    size_t start, count, depth;
} span;

/* Seven bytes of a string from `depth` on, and then how many it has left, counting up to eight. */
static inline uint64_t text_key(const parapet_labels *ids, uint32_t row, size_t depth) {
    size_t size;
    uint64_t word;
    memcpy(&word, parapet_labels_text(ids, row, &size) + depth, sizeof word);
    size_t left = size - depth, used = left < KEY_TEXT_BYTES ? left : KEY_TEXT_BYTES;
    return (__builtin_bswap64(word) & ~(UINT64_MAX >> 8 * used)) | (used + (left > used));
}

static bool text_goes_on(const parapet_labels *ids, uint64_t key) {
    return ids->kind == PARAPET_LABEL_STRING && (key & 0xFF) > KEY_TEXT_BYTES;
}

static bool strings_ascend(const parapet_labels *ids) {
    for (uint32_t row = 1; row < ids->count; row++) {
        uint64_t before, after;
        size_t depth = 0;
        do {
            before = text_key(ids, row - 1, depth);
            after = text_key(ids, row, depth);
            depth += KEY_TEXT_BYTES;
        } while (before == after && text_goes_on(ids, after));
        if (before >= after)
            return false;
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

/* Sorts integer ids and fills in `order`, unless they are far apart or two are equal. */
static bool place_in_slots(int64_t *ids, uint32_t count, uint32_t *order, uint32_t *slots) {
    int64_t min = ids[0], max = ids[0];
    for (uint32_t row = 1; row < count; row++) {
        min = ids[row] < min ? ids[row] : min;
        max = ids[row] > max ? ids[row] : max;
    }
    uint64_t last_slot = (uint64_t)max - (uint64_t)min;
    if (last_slot >= (uint64_t)count * SLOTS_PER_ROW_MAX)
        return false;
    memset(slots, 0xFF, (last_slot + 1) * sizeof *slots);
    for (uint32_t row = 0; row < count; row++)
        slots[ids[row] - min] = row;
    uint32_t filled = 0;
    for (size_t slot = 0; slot <= last_slot; slot++)
        filled += slots[slot] != UINT32_MAX;
    if (filled < count)
        return false;
    for (size_t slot = 0, placed = 0; slot <= last_slot; slot++) {
        uint32_t row = order[placed] = slots[slot];
        ids[placed] = min + (int64_t)slot;
        placed += row != UINT32_MAX;
    }
    return true;
}

static void insertion_sort(uint32_t *rows, size_t count, const uint64_t *keys) {
    for (size_t i = 1; i < count; i++) {
        uint32_t moving = rows[i];
        size_t place = i;
        for (; place > 0 && keys[rows[place - 1]] > keys[moving]; place--)
            rows[place] = rows[place - 1];
        rows[place] = moving;
    }
}

/* Merges the ascending run before `middle` with the one from there to `end`. */
static void merge(uint32_t *rows, size_t middle, size_t end, const uint64_t *keys,
                  uint32_t *spare) {
    memcpy(spare, rows, middle * sizeof *rows);
    uint32_t *out = rows;
    for (size_t left = 0, right = middle; left < middle; left++) {
        while (right < end && keys[rows[right]] < keys[spare[left]])
            *out++ = rows[right++];
        *out++ = spare[left];
    }
}

/* Sorts rows that are a few ascending runs, as "c9" and then "c10" are: one for each length. */
static bool merge_runs(uint32_t *rows, size_t count, const uint64_t *keys, uint32_t *spare) {
    size_t starts[RUNS_MAX + 1], runs = 1;
    for (size_t i = 1; i < count; i++) {
        if (keys[rows[i]] >= keys[rows[i - 1]])
            continue;
        if (runs == RUNS_MAX)
            return false;
        starts[runs++] = i;
    }
    starts[runs] = count;
    for (size_t run = 1; run < runs; run++)
        merge(rows, starts[run], starts[run + 1], keys, spare);
    return true;
}

static int bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

static int least(int a, int b) {
    return a < b ? a : b;
}

/* Tags rows whose keys are not all equal, with the keys' range stretched to start at the
 * top bit. */
static void tag_rows(const sorter *sort, span part) {
    const uint32_t *rows = sort->order + part.start;
    const uint64_t *keys = sort->keys;
    uint64_t *tags = sort->tags + part.start, min = UINT64_MAX, max = 0;
    for (size_t i = 0; i < part.count; i++) {
        uint64_t key = tags[i] = keys[rows[i]];
        min = key < min ? key : min;
        max = key > max ? key : max;
    }
    int stretch = 64 - bit_width(max - min);
    uint64_t leading = UINT64_MAX << sort->row_bits;
    for (size_t i = 0; i < part.count; i++)
        tags[i] = ((tags[i] - min) << stretch & leading) | rows[i];
}

/* Finds where each value of the digit at `shift` starts, and returns how many values occur. */
static size_t count_digit(const uint64_t *tags, size_t count, int shift, uint32_t mask,
                          uint32_t *starts) {
    memset(starts, 0, (mask + 1) * sizeof *starts);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        starts[tags[i] >> shift & mask]++;
    size_t values = 0;
    for (uint32_t value = 0, start = 0; value <= mask; value++) {
        uint32_t size = starts[value];
        values += size > 0;
        starts[value] = start;
        start += size;
    }
    return values;
}

/* Sorts the tags by their leading digits, and returns how many bits below those are unsorted. Not
 * inlined, so that the counts are off the stack during the recursion. */
__attribute__((noinline)) static int sort_tags(const sorter *sort, span part) {
    uint64_t *home = sort->tags + part.start, *from = home, *to = sort->spare + part.start;
    bool is_cached = part.count <= CACHED_ROWS_MAX;
    int bits = least(is_cached ? least(bit_width(part.count - 1) - 1, DIGIT_BITS_MAX) : SPLIT_BITS,
                     (64 - sort->row_bits) / DIGITS);
    size_t enough = is_cached ? BUCKETS_PER_ROW * part.count : 2;
    uint32_t starts[DIGITS][1 << DIGIT_BITS_MAX], mask = (1U << bits) - 1;
    int digits = 0;
    for (size_t buckets = 1; digits < DIGITS && buckets < enough; digits++)
        buckets *= count_digit(from, part.count, 64 - bits * (digits + 1), mask, starts[digits]);

    for (int digit = digits; digit > 0; digit--) {
        uint32_t *next = starts[digit - 1];
        int shift = 64 - bits * digit;
#pragma GCC unroll 4
        for (size_t i = 0; i < part.count; i++)
            to[next[from[i] >> shift & mask]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != home)
        memcpy(home, from, part.count * sizeof *home);
    return 64 - bits * digits;
}

static bool sort_by_ids(const sorter *sort, span part);

/* For rows in the order of their keys: goes deeper where two keys are equal. */
static bool settle_ties(const sorter *sort, span part) {
    const uint32_t *rows = sort->order + part.start;
    for (size_t start = 0, end = 1; end < part.count; start = end++) {
        uint64_t key = sort->keys[rows[start]];
        while (end < part.count && sort->keys[rows[end]] == key)
            end++;
        if (end - start == 1)
            continue;
        if (!text_goes_on(&sort->ids, key)) {
            memcpy(sort->twins, rows + start, 2 * sizeof *rows);
            return false;
        }
        if (!sort_by_ids(sort,
                         (span){part.start + start, end - start, part.depth + KEY_TEXT_BYTES}))
            return false;
    }
    return true;
}

/* These two keep the order of equal ids, and return false if there are any. */
static bool sort_by_keys(const sorter *sort, span part) {
    uint32_t *rows = sort->order + part.start;
    if (part.count <= INSERTION_ROWS_MAX) {
        insertion_sort(rows, part.count, sort->keys);
        return settle_ties(sort, part);
    }
    if (merge_runs(rows, part.count, sort->keys, (uint32_t *)(sort->spare + part.start)))
        return settle_ties(sort, part);

    tag_rows(sort, part);
    int unsorted_bits = sort_tags(sort, part);
    const uint64_t *tags = sort->tags + part.start;
    uint32_t row_mask = (uint32_t) ~(UINT64_MAX << sort->row_bits);
    for (size_t i = 0; i < part.count; i++)
        rows[i] = (uint32_t)tags[i] & row_mask;
    for (size_t start = 0, end = 1; end < part.count; start = end++) {
        while (end < part.count && (tags[end] ^ tags[start]) >> unsorted_bits == 0)
            end++;
        if (end - start > 1 &&
            !sort_by_keys(sort, (span){part.start + start, end - start, part.depth}))
            return false;
    }
    return true;
}

static bool sort_by_ids(const sorter *sort, span part) {
    const parapet_labels ids = sort->ids; /* which no store to a key can change */
    uint64_t *keys = sort->keys;
    const uint32_t *rows = sort->order + part.start;
    for (size_t i = 0; i < part.count; i++) {
        keys[rows[i]] = ids.kind == PARAPET_LABEL_STRING
                            ? text_key(&ids, rows[i], part.depth)
                            : (uint64_t)parapet_labels_value(&ids, rows[i]) ^ UINT64_C(1) << 63;
    }
    return sort_by_keys(sort, part);
}

static inline void permute(parapet_buffer *column, size_t cell_bytes, const uint32_t *order,
                           uint32_t count, char *copy) {
    char *cells = column->data;
    memcpy(copy, cells, count * cell_bytes);
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        memcpy(cells + row * cell_bytes, copy + order[row] * cell_bytes, cell_bytes);
}

parapet_sort_status parapet_sort_rows(parapet_table *table, parapet_buffer *space,
                                      uint32_t twins[2]) {
    _Static_assert(SLOTS_PER_ROW_MAX * sizeof(uint32_t) <= 3 * sizeof(uint64_t), "slots fit");
    parapet_labels *ids = &table->ids;
    uint32_t count = ids->count;
    if (!parapet_buffer_reserve(space, count * (3 * sizeof(uint64_t) + sizeof(uint32_t))))
        return PARAPET_SORT_OUT_OF_MEMORY;
    sorter sort = {.ids = *ids, .keys = (uint64_t *)space->data, .row_bits = bit_width(count - 1)};
    sort.tags = sort.keys + count;
    sort.spare = sort.tags + count;
    sort.twins = twins;
    uint32_t *order = sort.order = (uint32_t *)(sort.spare + count);
    char *copy = space->data;

    if (ids->kind == PARAPET_LABEL_STRING ||
        !place_in_slots((int64_t *)ids->values.data, count, order, (uint32_t *)copy)) {
        for (uint32_t row = 0; row < count; row++)
            order[row] = row;
        if (!sort_by_ids(&sort, (span){.count = count}))
            return PARAPET_SORT_FOUND_TWINS;
        permute(&ids->values, sizeof(int64_t), order, count, copy);
    }
    for (size_t column = 0; column < PARAPET_COLUMN_COUNT; column++) {
        if (table->columns[column].size)
            permute(&table->columns[column], sizeof(uint32_t), order, count, copy);
    }
    return PARAPET_SORTED;
}
