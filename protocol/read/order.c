/* Rows are sorted by their ids' keys. A few ascending runs are merged; keys that lie close
 * together, as a counter's do, go straight to their slots; all others are sorted by their leading
 * bits. Rows that this leaves tied are sorted again, by keys that tell them apart. */
#include "protocol/read/order.h"

#include "protocol/read/keys.h"
#include "protocol/read/radix.h"
#include "protocol/read/squeeze.h"

enum { SLOTS_PER_ROW_MAX = 4, RUNS_MAX = 8 };

/* With fewer rows, the ways that suit a pattern cost more than they can save. */
enum { PATTERN_ROWS_MIN = 17 };

typedef struct sorter {
    const parapet_labels *ids;
    int row_bits;
    uint64_t *spare; /* two for each row */
    uint32_t *twins;
} sorter;

/* Merges the ascending run before `middle` with the one from there to `end`. */
static void merge(parapet_keys part, size_t middle, size_t end, uint64_t *spare) {
    const uint64_t *keys = memcpy(spare, part.keys, middle * sizeof *keys);
    const uint32_t *rows = memcpy(spare + middle, part.rows, middle * sizeof *rows);
    for (size_t left = 0, right = middle, out = 0; left < middle; left++) {
        for (; right < end && part.keys[right] < keys[left]; right++) {
            part.keys[out] = part.keys[right];
            part.rows[out++] = part.rows[right];
        }
        part.keys[out] = keys[left];
        part.rows[out++] = rows[left];
    }
}

/* Sorts rows that are a few ascending runs, as "c9" and then "c10" are: one for each length. */
static bool merge_runs(parapet_keys part, uint64_t *spare) {
    size_t starts[RUNS_MAX + 1], runs = 1;
    for (size_t i = 1; i < part.count; i++) {
        if (part.keys[i] >= part.keys[i - 1])
            continue;
        if (runs == RUNS_MAX)
            return false;
        starts[runs++] = i;
    }
    starts[runs] = part.count;
    for (size_t run = 1; run < runs; run++)
        merge(part, starts[run], starts[run + 1], spare);
    return true;
}

/* Sorts rows whose keys only fall, as Unity's instance ids do. */
static bool reverse_rows(parapet_keys part) {
    for (size_t i = 1; i < part.count; i++) {
        if (part.keys[i] >= part.keys[i - 1])
            return false;
    }
    for (size_t low = 0, high = part.count - 1; low < high; low++, high--) {
        uint32_t row = part.rows[low];
        part.rows[low] = part.rows[high];
        part.rows[high] = row;
    }
    return true;
}

/* Sorts the rows and their keys, unless those are far apart or two are equal. */
static bool place_in_slots(parapet_keys part, uint64_t *spare) {
    uint64_t last_slot = part.max - part.min;
    if (last_slot >= part.count * SLOTS_PER_ROW_MAX)
        return false;
    uint32_t *slots = memset(spare, 0xFF, (last_slot + 1) * sizeof *slots), filled = 0;
    for (size_t i = 0; i < part.count; i++)
        slots[part.keys[i] - part.min] = part.rows[i];
    for (size_t slot = 0; slot <= last_slot; slot++)
        filled += slots[slot] != UINT32_MAX;
    if (filled < part.count)
        return false;
    for (size_t slot = 0, placed = 0; slot <= last_slot; slot++) {
        uint32_t row = part.rows[placed] = slots[slot];
        part.keys[placed] = part.min + slot;
        placed += row != UINT32_MAX;
    }
    return true;
}

/* Each key takes in its row, and gives up its last bits if it must. Returns whether any tie. */
static bool sort_by_leading_bits(const sorter *sort, parapet_keys part) {
    int row_bits = sort->row_bits, excess = parapet_bit_width(part.max - part.min) + row_bits - 64;
    int dropped = excess > 0 ? excess : 0;
    for (size_t i = 0; i < part.count; i++)
        part.keys[i] = (part.keys[i] - part.min) >> dropped << row_bits | part.rows[i];
    bool any_tie = parapet_radix_sort(part.keys, part.count, row_bits, sort->spare);
    for (size_t i = 0; i < part.count; i++)
        part.rows[i] = (uint32_t)part.keys[i] & ((1U << row_bits) - 1);
    return any_tie;
}

static bool sort_part(const sorter *sort, parapet_keys part);

/* Sorts each set of rows whose keys agree from bit `low` up. */
static bool settle_ties(const sorter *sort, parapet_keys part, int low) {
    size_t fetched = 0;
    for (parapet_tie tie = {0}; parapet_next_tie(part.keys, part.count, low, &tie);) {
        if (fetched < tie.start + tie.count)
            fetched = parapet_keys_prefetch(&part, sort->ids, tie.start);
        parapet_keys tied = {.rows = part.rows + tie.start,
                             .keys = part.keys + tie.start,
                             .count = tie.count,
                             .depth = part.depth};
        if (!sort_part(sort, tied))
            return false;
    }
    return true;
}

/* Whether some neighbours, here and there, all rise or all fall. */
static bool seems_ordered(const parapet_labels *ids, parapet_keys part) {
    enum { PROBES = 8 };
    int rises = 0;
    for (int probe = 0; probe < PROBES && (rises == 0 || rises == probe); probe++) {
        const uint32_t *pair = part.rows + part.count / PROBES * probe + PROBES / 2;
        rises += parapet_labels_compare(ids, pair[0], ids, pair[1]) < 0;
    }
    return rises == 0 || rises == PROBES;
}

/* Keeps the order of equal ids, and returns false if there are any. Plain keys are cheaper than
 * squeezed ones, and enough for rows that are nearly in order. */
static bool sort_part(const sorter *sort, parapet_keys part) {
    const parapet_labels *ids = sort->ids;
    int key_bits = 64 - sort->row_bits;
    bool seeks_patterns = part.count >= PATTERN_ROWS_MIN;
    bool may_squeeze = ids->kind == PARAPET_LABEL_STRING && part.count >= PARAPET_SQUEEZE_ROWS_MIN;
    if (!may_squeeze || seems_ordered(ids, part) || !parapet_keys_squeeze(&part, ids, key_bits)) {
        parapet_keys_make(&part, ids);
        if (part.min == part.max) {
            memcpy(sort->twins, part.rows, 2 * sizeof *part.rows);
            return false;
        }
        if (seeks_patterns && merge_runs(part, sort->spare))
            return settle_ties(sort, part, 0);
        if (seeks_patterns && reverse_rows(part))
            return true;
        if (may_squeeze)
            parapet_keys_squeeze(&part, ids, key_bits);
    }
    if (seeks_patterns && place_in_slots(part, sort->spare))
        return true;
    return !sort_by_leading_bits(sort, part) || settle_ties(sort, part, sort->row_bits);
}

/* A counter's values can serve as their own keys, and are then sorted along with the rows. */
static bool sort_counter(const sorter *sort, parapet_keys all) {
    const int64_t *values = (const int64_t *)sort->ids->values.data;
    uint64_t reach = all.count * SLOTS_PER_ROW_MAX;
    if (sort->ids->kind != PARAPET_LABEL_INTEGER ||
        (uint64_t)values[0] - (uint64_t)values[all.count - 1] + reach > 2 * reach)
        return false; /* two that are far apart spare the search for the least and the greatest */
    int64_t min = values[0], max = values[0];
    for (size_t row = 1; row < all.count; row++) {
        min = values[row] < min ? values[row] : min;
        max = values[row] > max ? values[row] : max;
    }
    all.keys = (uint64_t *)values;
    all.min = (uint64_t)min;
    all.max = (uint64_t)max;
    return place_in_slots(all, sort->spare);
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
    _Static_assert(SLOTS_PER_ROW_MAX * sizeof(uint32_t) <= 2 * sizeof(uint64_t), "slots fit");
    parapet_labels *ids = &table->ids;
    uint32_t count = ids->count;
    if (!parapet_buffer_reserve(space, count * (3 * sizeof(uint64_t) + sizeof(uint32_t))))
        return PARAPET_SORT_OUT_OF_MEMORY;
    parapet_keys all = {.keys = (uint64_t *)space->data, .count = count};
    sorter sort = {.ids = ids, .row_bits = parapet_bit_width(count - 1), .spare = all.keys + count};
    sort.twins = twins;
    all.rows = (uint32_t *)(sort.spare + 2 * all.count);
    for (uint32_t row = 0; row < count; row++)
        all.rows[row] = row;

    char *copy = (char *)sort.spare;
    if (!sort_counter(&sort, all)) {
        if (!sort_part(&sort, all))
            return PARAPET_SORT_FOUND_TWINS;
        permute(&ids->values, sizeof(int64_t), all.rows, count, copy);
    }
    for (size_t column = 0; column < PARAPET_COLUMN_COUNT; column++) {
        if (table->columns[column].size)
            permute(&table->columns[column], sizeof(uint32_t), all.rows, count, copy);
    }
    return PARAPET_SORTED;
}
