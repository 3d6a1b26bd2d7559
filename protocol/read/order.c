/* Ids become unsigned keys of the same order. Keys that lie close together, as a counter's do, go
 * straight to their slots; a few ascending runs are merged; all else is sorted by leading bits,
 * bucket within bucket. */
#include "protocol/read/order.h"

#include <string.h>

enum { SLOTS_PER_ROW_MAX = 4, RUNS_MAX = 8, INSERTION_ROWS_MAX = 24, RADIX_BITS_MAX = 11 };
enum { KEY_TEXT_BYTES = 7 };

typedef struct entry {
    uint64_t key;
    uint32_t row;
} entry;

typedef struct sorter {
    const parapet_labels *ids;
    entry *spare;
    uint32_t *twins;
} sorter;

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

/* Fills in `order`, which has room for the slots, unless the keys are far apart or two are equal.
 */
static bool place_in_slots(const int64_t *keys, uint32_t count, uint32_t *order) {
    int64_t min = keys[0], max = keys[0];
    for (uint32_t row = 1; row < count; row++) {
        min = keys[row] < min ? keys[row] : min;
        max = keys[row] > max ? keys[row] : max;
    }
    uint64_t last_slot = (uint64_t)max - (uint64_t)min;
    if (last_slot >= (uint64_t)count * SLOTS_PER_ROW_MAX)
        return false;
    memset(order, 0xFF, (last_slot + 1) * sizeof *order);
    for (uint32_t row = 0; row < count; row++)
        order[keys[row] - min] = row;
    uint32_t placed = 0;
    for (size_t slot = 0; slot <= last_slot; slot++) {
        uint32_t row = order[slot];
        order[placed] = row;
        placed += row != UINT32_MAX;
    }
    return placed == count;
}

static void insertion_sort(entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        entry moving = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].key > moving.key; place--)
            entries[place] = entries[place - 1];
        entries[place] = moving;
    }
}

/* Groups the entries by (key - min) >> shift, and returns the largest group's size. Not inlined, so
 * that the counts are off the stack during the recursion. */
__attribute__((noinline)) static size_t distribute(entry *entries, size_t count, entry *spare,
                                                   uint64_t min, int shift, size_t buckets) {
    uint32_t next[1 << RADIX_BITS_MAX], largest = 0;
    memset(next, 0, buckets * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[(entries[i].key - min) >> shift]++;
    for (uint32_t bucket = 0, start = 0; bucket < buckets; bucket++) {
        uint32_t size = next[bucket];
        largest = size > largest ? size : largest;
        next[bucket] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        spare[next[(entries[i].key - min) >> shift]++] = entries[i];
    memcpy(entries, spare, count * sizeof *entries);
    return largest;
}

static int bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

/* Leaves no entry further than INSERTION_ROWS_MAX from its place. Equal keys keep their order. */
static void sort_roughly(entry *entries, size_t count, entry *spare) {
    if (count <= INSERTION_ROWS_MAX)
        return;
    uint64_t min = UINT64_MAX, max = 0;
    for (size_t i = 0; i < count; i++) {
        min = entries[i].key < min ? entries[i].key : min;
        max = entries[i].key > max ? entries[i].key : max;
    }
    int bits = bit_width(count) < RADIX_BITS_MAX ? bit_width(count) : RADIX_BITS_MAX;
    int shift = bit_width(max - min) > bits ? bit_width(max - min) - bits : 0;
    if (min == max ||
        distribute(entries, count, spare, min, shift, ((max - min) >> shift) + 1) <=
            INSERTION_ROWS_MAX ||
        shift == 0)
        return;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t bucket = (entries[start].key - min) >> shift;
        while (end < count && (entries[end].key - min) >> shift == bucket)
            end++;
        sort_roughly(entries + start, end - start, spare);
    }
}

/* Merges the ascending run before `middle` with the one from there to `end`. */
static void merge(entry *entries, size_t middle, size_t end, entry *spare) {
    memcpy(spare, entries, middle * sizeof *entries);
    entry *out = entries;
    for (size_t left = 0, right = middle; left < middle; left++) {
        while (right < end && entries[right].key < spare[left].key)
            *out++ = entries[right++];
        *out++ = spare[left];
    }
}

/* Sorts entries that are a few ascending runs, as "c9" and then "c10" are: one for each length. */
static bool merge_runs(entry *entries, size_t count, entry *spare) {
    size_t starts[RUNS_MAX + 1], runs = 1;
    for (size_t i = 1; i < count; i++) {
        if (entries[i].key >= entries[i - 1].key)
            continue;
        if (runs == RUNS_MAX)
            return false;
        starts[runs++] = i;
    }
    starts[runs] = count;
    for (size_t run = 1; run < runs; run++)
        merge(entries, starts[run], starts[run + 1], spare);
    return true;
}

/* Sorts entries whose ids agree before byte `depth`. False if two are equal. */
static bool sort_entries(const sorter *sort, entry *entries, size_t count, size_t depth) {
    const parapet_labels copy = *sort->ids, *ids = &copy; /* which no store to a key can change */
    for (size_t i = 0; i < count; i++) {
        uint32_t row = entries[i].row;
        entries[i].key = ids->kind == PARAPET_LABEL_STRING
                             ? text_key(ids, row, depth)
                             : (uint64_t)parapet_labels_value(ids, row) ^ UINT64_C(1) << 63;
    }
    if (!merge_runs(entries, count, sort->spare)) {
        sort_roughly(entries, count, sort->spare);
        insertion_sort(entries, count);
    }

    for (size_t start = 0, end = 1; end < count; start = end++) {
        while (end < count && entries[end].key == entries[start].key)
            end++;
        if (end - start == 1)
            continue;
        if (!text_goes_on(ids, entries[start].key)) {
            sort->twins[0] = entries[start].row;
            sort->twins[1] = entries[start + 1].row;
            return false;
        }
        if (!sort_entries(sort, entries + start, end - start, depth + KEY_TEXT_BYTES))
            return false;
    }
    return true;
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
    _Static_assert(SLOTS_PER_ROW_MAX * sizeof(uint32_t) <= sizeof(entry), "slots fit one half");
    const parapet_labels *ids = &table->ids;
    uint32_t count = ids->count;
    if (!parapet_buffer_reserve(space, 2 * (size_t)count * sizeof(entry)))
        return PARAPET_SORT_OUT_OF_MEMORY;
    entry *spare = (entry *)space->data, *entries = spare + count;
    uint32_t *order = (uint32_t *)spare;

    if (ids->kind == PARAPET_LABEL_STRING ||
        !place_in_slots((const int64_t *)ids->values.data, count, order)) {
        for (uint32_t row = 0; row < count; row++)
            entries[row].row = row;
        sorter sort = {.ids = ids, .spare = spare};
        sort.twins = twins;
        if (!sort_entries(&sort, entries, count, 0))
            return PARAPET_SORT_FOUND_TWINS;
        for (uint32_t row = 0; row < count; row++)
            order[row] = entries[row].row;
    }

    char *copy = (char *)(order + count);
    permute(&table->ids.values, sizeof(int64_t), order, count, copy);
    for (size_t column = 0; column < PARAPET_COLUMN_COUNT; column++) {
        if (table->columns[column].size)
            permute(&table->columns[column], sizeof(uint32_t), order, count, copy);
    }
    return PARAPET_SORTED;
}
