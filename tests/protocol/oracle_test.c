/* The reader agrees with cJSON and strtod. */
#include "protocol/read/parser.h"
#include "tests/protocol/generate.h"

#include <cJSON.h>
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static parapet_message *read_whole(const char *text, size_t size, parapet_simd simd_max) {
    parapet_reader reader = {.limits = parapet_limits_default()};
    parapet_message *message = parapet_message_create();
    cr_assert_not_null(message);
    message->parser->quick = parapet_choose_quick_ways(simd_max);
    cr_assert_eq(parapet_read(&reader, message, text, size).status, PARAPET_READ_MESSAGE);
    cr_assert_eq(message->type, PARAPET_MESSAGE_TICK, "%s", message->error.message);
    return message;
}

static bool same_bits(float a, float b) {
    return (parapet_cell){a}.bits == (parapet_cell){b}.bits;
}

static double number_or(const cJSON *item, double fallback) {
    return cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

static double coordinate(const cJSON *critter, int axis) {
    const cJSON *position = cJSON_GetObjectItem(critter, "position");
    position = position ? position : cJSON_GetObjectItem(critter, "pos");
    if (cJSON_IsArray(position))
        return number_or(cJSON_GetArrayItem(position, axis), 0);
    if (!cJSON_IsString(position))
        return number_or(cJSON_GetObjectItem(position ? position : critter,
                                             (const char *[]){"x", "y", "z"}[axis]),
                         0);
    char *at = position->valuestring;
    double value = 0;
    for (int i = 0; i <= axis; i++)
        value = *at == ')' ? 0 : strtod(at + 1, &at);
    return value;
}

static int by_id(const void *a, const void *b) {
    const cJSON *left = cJSON_GetObjectItem(*(const cJSON *const *)a, "id");
    const cJSON *right = cJSON_GetObjectItem(*(const cJSON *const *)b, "id");
    if (cJSON_IsString(left))
        return strcmp(left->valuestring, right->valuestring);
    return (left->valuedouble > right->valuedouble) - (left->valuedouble < right->valuedouble);
}

static bool same_real(const float *column, uint32_t row, float fallback, double expected) {
    return same_bits(column ? column[row] : fallback, (float)expected);
}

static bool same_critter(const parapet_critter_list *list, uint32_t row, const cJSON *critter) {
    const parapet_critters *got = &list->columns;
    const cJSON *id = cJSON_GetObjectItem(critter, "id");
    parapet_label label;
    parapet_labels_get(&list->table.ids, row, &label);
    bool same_id = cJSON_IsString(id) ? label.size == strlen(id->valuestring) &&
                                            memcmp(label.text, id->valuestring, label.size) == 0
                                      : label.integer == (int64_t)id->valuedouble;
    return same_id && same_real(got->x, row, 0, coordinate(critter, 0)) &&
           same_real(got->y, row, 0, coordinate(critter, 1)) &&
           same_real(got->z, row, 0, coordinate(critter, 2)) &&
           same_real(got->hp, row, 1, number_or(cJSON_GetObjectItem(critter, "hp"), 1)) &&
           same_real(got->progress, row, 0,
                     number_or(cJSON_GetObjectItem(critter, "progress"), 0)) &&
           same_real(got->radius, row, 0, number_or(cJSON_GetObjectItem(critter, "radius"), 0)) &&
           (got->layers ? got->layers[row] : 1) ==
               (uint32_t)(int64_t)number_or(cJSON_GetObjectItem(critter, "layers"), 1) &&
           (got->priority ? got->priority[row] : 0) ==
               number_or(cJSON_GetObjectItem(critter, "priority"), 0);
}

/* cJSON reads no number of more than 63 characters, so strtod shortens those for it. */
static cJSON *parse_with_cjson(const char *text) {
    char *copy = malloc(strlen(text) + 1), *out = copy;
    cr_assert_not_null(copy);
    while (*text) {
        size_t size = strspn(text, "0123456789.");
        size = size ? size : 1;
        out =
            size > 60 ? out + sprintf(out, "%.17g", strtod(text, NULL)) : mempcpy(out, text, size);
        text += size;
    }
    *out = '\0';
    cJSON *tree = cJSON_Parse(copy);
    cr_assert_not_null(tree);
    free(copy);
    return tree;
}

Test(oracle, generated_ticks_read_as_cjson_reads_them) {
    static const uint32_t counts[] = {0, 1, 2, 9, 64, 65, 66, 131, 300, 700};
    for (uint64_t seed = 1; seed <= 300; seed++) {
        const cJSON *critters[700], *critter;
        uint32_t count = 0;
        size_t size;
        char *text = generate_tick(seed, counts[seed % 10], seed % 7, &size);
        cJSON *tree = parse_with_cjson(text);
        cJSON_ArrayForEach(critter, cJSON_GetObjectItem(tree, "critters")) critters[count++] =
            critter;
        uint32_t first_without_hp = 0;
        while (first_without_hp < count &&
               cJSON_IsNumber(cJSON_GetObjectItem(critters[first_without_hp], "hp")))
            first_without_hp++;
        qsort(critters, count, sizeof *critters, by_id);

        for (parapet_simd simd = 0; simd <= PARAPET_SIMD_AVX512; simd++) {
            parapet_message *message = read_whole(text, size, simd);
            uint32_t row = 0;
            cr_assert_eq(message->critters.columns.count, count);
            while (row < count && same_critter(&message->critters, row, critters[row]))
                row++;
            cr_assert_eq(message->critters.first_without_hp, first_without_hp);
            cr_assert_eq(row, count, "seed %" PRIu64 ", matcher %d, row %u", seed, simd, row);
            parapet_message_destroy(message);
        }
        cJSON_Delete(tree);
        free(text);
    }
}

Test(oracle, decimals_round_as_strtod_does_and_then_to_float32) {
    enum { COUNT = 8000 };
    static float expected[COUNT];
    for (unsigned style = 0; style < DECIMAL_STYLES; style++) {
        uint64_t state = style;
        char *text = malloc(COUNT * (DECIMAL_BYTES + 16)), *at = text;
        cr_assert_not_null(text);
        for (uint32_t row = 0; row < COUNT; row++) {
            at = stpcpy(at, row ? ",{\"y\":0,\"x\":" : "{\"critters\":[{\"y\":0,\"x\":");
            generate_decimal(&state, style, at);
            expected[row] = (float)strtod(at, &at);
            *at++ = '}';
        }
        at = stpcpy(at, "]}");
        for (parapet_simd simd = 0; simd <= PARAPET_SIMD_AVX512; simd++) {
            parapet_message *message = read_whole(text, (size_t)(at - text), simd);
            uint32_t row = 0;
            while (row < COUNT && same_bits(message->critters.columns.x[row], expected[row]))
                row++;
            cr_assert_eq(row, COUNT, "style %u, matcher %d, row %u", style, simd, row);
            parapet_message_destroy(message);
        }
        free(text);
    }
}

Test(oracle, the_ends_of_float32_round_as_strtod_does) {
    static const char *const decimals[] = {
        "1e-45",
        "7.006492321624085e-46",
        "7.006492321624087e-46",
        "1e-400",
        "-0.0",
        "0e999",
        "1.1754942e-38",
        "3.4028235e38",
        "340282356779733623858607532500980858880",
        "16777217",
        "0.00000000000000000000000000000000000000000000000000000000000000000000000000125e75",
    };
    for (size_t i = 0; i < sizeof decimals / sizeof *decimals; i++) {
        char text[256];
        int size = sprintf(text, "{\"critters\":[{\"x\":0,\"y\":0,\"hp\":%s}]}", decimals[i]);
        parapet_message *message = read_whole(text, (size_t)size, PARAPET_SIMD_BASELINE);
        cr_expect(same_real(message->critters.columns.hp, 0, 1, strtod(decimals[i], NULL)), "%s",
                  decimals[i]);
        parapet_message_destroy(message);
    }
}
