/* Rows are sorted as qsort does it, whatever the pattern of their ids. */
#include "protocol/read/keys.h"
#include "protocol/read/order.h"
#include "tests/protocol/generate.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum pattern {
    COUNTER,
    STRIDE,
    RANDOM,
    EXTREMES,
    CLUSTERS,
    NAMED_COUNTER,
    KINDS,
    HEXADECIMAL,
    TIME_THEN_RANDOM,
    LONG_PREFIX,
    ENDING_IN_NULS,
    ONLY_NULS,
    ANY_BYTES,
    ONE_OF_A_KIND,
    SPREAD_OUT,
    PATTERN_COUNT,
} pattern;

typedef enum arrival { AS_MADE, REVERSED, SHUFFLED, ARRIVAL_COUNT } arrival;

static int64_t make_integer(pattern kind, uint32_t number, uint64_t noise) {
    switch (kind) {
    case COUNTER:
        return 2 * (int64_t)number - 100;
    case STRIDE:
        return 14 * (int64_t)number;
    case RANDOM:
        return (int64_t)noise;
    case EXTREMES:
        return number % 2 ? INT64_MAX - number / 2 : INT64_MIN + number / 2;
    default:
        return (int64_t)(noise >> (number % 8 ? 62 : 19) << 18 | number);
    }
}

static int make_text(char *text, pattern kind, uint32_t number, uint64_t noise) {
    static const char *const kinds[] = {"bat", "goblin", "skeleton_archer"};
    switch (kind) {
    case NAMED_COUNTER:
        return sprintf(text, "enemy_%u", number);
    case KINDS:
        return sprintf(text, "%s_%u", kinds[noise % 3], number);
    case HEXADECIMAL:
        return sprintf(text, "%016" PRIx64, noise);
    case TIME_THEN_RANDOM:
        return sprintf(text, "0193a001-%04x-7---%016" PRIx64, number / 20, noise);
    case LONG_PREFIX:
        return sprintf(text, "%0*u", PARAPET_LABEL_BYTES_MAX - 1, number) + 1;
    case ENDING_IN_NULS:
        return sprintf(text, "%u", number / 100) + (int)(number % 100);
    case ONLY_NULS: /* of every length, which tie after the few digits that part the others */
        return number > PARAPET_LABEL_BYTES_MAX ? sprintf(text, "%u", number) : (int)number;
    case ONE_OF_A_KIND: /* which a sample is likely to miss, in a fixed place and in a digit */
        return sprintf(text, "%s-%c%07" PRIx64, number == 77 ? "boss" : "unit",
                       number == 500 ? '~' : '0' + (int)(number % 8), noise >> 36);
    case SPREAD_OUT:
        return sprintf(text, "%-40u%-76u%u", number % 7, number / 7 % 10, number / 70);
    default:
        memcpy(text, &noise, sizeof noise);
        return sizeof noise;
    }
}

/* The one column holds each row's number. */
static void fill_table(parapet_table *table, pattern kind, arrival how, uint32_t count) {
    uint32_t *numbers = calloc(count, sizeof *numbers);
    cr_assert_not_null(numbers);
    uint64_t state = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = how == SHUFFLED ? random_below(&state, i + 1) : i;
        numbers[i] = numbers[other];
        numbers[other] = how == REVERSED ? count - 1 - i : i;
    }
    bool good = true;
    parapet_table_clear(table);
    for (uint32_t row = 0; row < count; row++) {
        parapet_label id = {.kind = kind < NAMED_COUNTER ? PARAPET_LABEL_INTEGER
                                                         : PARAPET_LABEL_STRING};
        if (id.kind == PARAPET_LABEL_INTEGER)
            id.integer = make_integer(kind, numbers[row], random_next(&state));
        else
            id.size = (uint32_t)make_text(id.text, kind, numbers[row], random_next(&state));
        good = good && parapet_labels_add(&table->ids, &id) &&
               parapet_buffer_append(&table->columns[0], &row, sizeof row);
    }
    cr_assert(good);
    free(numbers);
}

static int by_id_then_row(const void *a, const void *b, void *ids) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    int order = parapet_labels_compare(ids, left, ids, right);
    return order ? order : (left > right) - (left < right);
}

/* Of all ids that are repeated, the least must be named, by its first two rows. */
static bool sorts_as_qsort_does(parapet_table *table) {
    parapet_labels *ids = &table->ids;
    uint32_t count = ids->count, twins[2], place = 1;
    parapet_buffer order = {0}, values = {0}, space = {0};
    cr_assert(parapet_buffer_append(&order, table->columns[0].data, table->columns[0].size) &&
              parapet_buffer_append(&values, ids->values.data, ids->values.size));
    uint32_t *rows = (uint32_t *)order.data;
    qsort_r(rows, count, sizeof *rows, by_id_then_row, ids);
    while (place < count && parapet_labels_compare(ids, rows[place - 1], ids, rows[place]) != 0)
        place++;
    bool was_sorted = place == count && memcmp(rows, table->columns[0].data, order.size) == 0;
    bool good = parapet_ids_ascend(ids) == was_sorted;

    parapet_sort_status status = parapet_sort_rows(table, &space, twins);
    if (place < count)
        good = good && status == PARAPET_SORT_FOUND_TWINS &&
               memcmp(twins, rows + place - 1, sizeof twins) == 0 &&
               memcmp(values.data, ids->values.data, values.size) == 0;
    else
        good = good && status == PARAPET_SORTED && parapet_ids_ascend(ids) &&
               memcmp(rows, table->columns[0].data, order.size) == 0;
    for (uint32_t row = 0; good && place == count && row < count; row++)
        good = parapet_labels_value(ids, row) == ((int64_t *)values.data)[rows[row]];
    parapet_buffer_release(&order);
    parapet_buffer_release(&values);
    parapet_buffer_release(&space);
    return good;
}

static void try_sort(pattern kind, arrival how, uint32_t count, uint32_t repeats) {
    parapet_table table = {0};
    fill_table(&table, kind, how, count);
    int64_t *values = (int64_t *)table.ids.values.data;
    for (uint64_t state = count + how; repeats > 0; repeats--) {
        uint32_t row = random_below(&state, count);
        values[row] = values[repeats % 2 ? (row + 1) % count : random_below(&state, count)];
    }
    cr_expect(sorts_as_qsort_does(&table), "pattern %d, arrival %d, %u rows", kind, how, count);
    parapet_table_release(&table);
}

Test(order, each_pattern_sorts_as_qsort_does_and_names_the_least_repeated_id) {
    static const uint32_t counts[] = {2, 3, 16, 17, 127, 128, 1024, 3001};
    for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
        for (arrival how = 0; how < ARRIVAL_COUNT; how++) {
            for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
                try_sort(kind, how, counts[i], 0);
                try_sort(kind, how, counts[i], 1 + i % 4);
            }
        }
    }
}

Test(order, lists_too_long_for_the_cache_sort_as_qsort_does) {
    enum { COUNT = 160000 };
    try_sort(RANDOM, SHUFFLED, COUNT, 2);
    try_sort(CLUSTERS, SHUFFLED, COUNT, 0);
    try_sort(HEXADECIMAL, SHUFFLED, COUNT, 0);
    try_sort(KINDS, AS_MADE, COUNT, 0);
}

Test(order, the_depth_stops_at_the_end_of_the_longest_id) {
    enum { COUNT = PARAPET_LABEL_BYTES_MAX + 1 };
    parapet_table table = {0};
    fill_table(&table, ONLY_NULS, SHUFFLED, COUNT);
    for (size_t depth = 0; depth <= PARAPET_LABEL_BYTES_MAX; depth++) {
        uint64_t space[COUNT];
        parapet_keys keys = {.rows = (uint32_t *)table.columns[0].data,
                             .keys = space,
                             .count = COUNT,
                             .depth = depth};
        parapet_keys_make(&keys, &table.ids);
        cr_expect_eq(keys.depth, PARAPET_LABEL_BYTES_MAX, "from %zu", depth);
    }
    parapet_table_release(&table);
}
