/* Entities that vary are the matcher's to read, since the tokenizer takes ten times as long. */
#include "protocol/read/parser.h"
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 700, PARTS_MAX = 4 };

/* Each entity has the opening, a random choice of the parts, and the closing. */
typedef struct variety {
    const char *opening, *parts[PARTS_MAX], *closing;
    int repeats; /* of the first part, beyond the one that may be chosen */
} variety;

#define XY "{\"x\":#,\"y\":#.5"
static const variety varieties[] = {
    {XY ",\"id\":#", {",\"hp\":#", ",\"layers\":3", ",\"radius\":null", ",\"on\":true"}, "}", 0},
    {"{", {"\"hp\":#,", "\"a\":false,", "\"b\":\"#\","}, "\"id\":\"e#\",\"pos\":\"(#, 2)\"}", 0},
    {"{\"pos\":{\"x\":#,\"y\":2}", {",\"speed\":{\"x\":3,\"y\":#}", ",\"z0\":[#,1]"}, "}", 0},
    {XY, {",\"name\":\"Bob, #, the bad\"", ",\"name\":\"Al\"", ",\"a,b\":#"}, "}", 0},
    {XY ",\"buffs\":[[]", {",{\"slow\":#}", ",{\"kind\":\"burn\",\"left\":#}", ",{}"}, "]}", 0},
    {XY ",\"path\":[0", {",#"}, "]}", 150},
    {"\n        {\n            \"position\": {\n                \"x\": #,\n                \"y\": "
     "1",
     {",\n                \"z\": #"},
     "\n            }\n        }",
     0},
};

static void put_part(FILE *out, const char *part, int row) {
    for (; part && *part; part++)
        *part == '#' ? fprintf(out, "%d", row) : fputc(*part, out);
}

static void put_critter(FILE *out, int row, uint64_t *state, const void *context) {
    const variety *how = context;
    put_part(out, how->opening, row);
    for (int i = -how->repeats; i < PARTS_MAX; i++) {
        if (i < 0 || random_below(state, 2))
            put_part(out, how->parts[i < 0 ? 0 : i], row);
    }
    put_part(out, how->closing, row);
}

static char *spell(const variety *how, size_t *size) {
    return generate_critters(ROWS, put_critter, how, size);
}

static uint32_t rows_matched;

static uint32_t match_and_count(const parapet_match *match) {
    uint32_t rows = parapet_choose_quick_ways(PARAPET_SIMD_AVX512).matcher(match);
    rows_matched += rows;
    return rows;
}

/* Returns how many segments the critters have taught. */
static uint32_t read_and_count(const char *text, size_t size) {
    parapet_message *message = parapet_message_create();
    cr_assert_not_null(message);
    message->parser->quick.matcher = match_and_count;
    rows_matched = 0;
    parapet_read(&(parapet_reader){.limits = parapet_limits_default()}, message, text, size);
    cr_expect_eq(message->critters.columns.count, ROWS, "%s", message->error.message);
    uint32_t segments = parapet_segments_count(&message->parser->critters.segments);
    parapet_message_destroy(message);
    return segments;
}

Test(varied, the_matcher_reads_nearly_all_and_as_the_tokenizer_does) {
    for (size_t i = 0; i < sizeof varieties / sizeof *varieties; i++) {
        size_t size;
        char *text = spell(&varieties[i], &size);
        read_and_count(text, size);
        cr_expect_gt(rows_matched, ROWS - 30, "variety %zu: %u rows", i, rows_matched);
        free(transcribe_every_way(text, size, reading_default()));
        free(text);
    }
}

Test(varied, keys_that_never_come_again_are_not_learned) {
    size_t size;
    char *text = spell(&(variety){XY, {",\"hp\":1", ",\"k#\":1"}, "}", 0}, &size);
    cr_expect_lt(read_and_count(text, size), 8);
    free(text);
}

Test(varied, the_limit_on_critters_may_fall_anywhere_in_a_block) {
    size_t size;
    char *text = spell(&varieties[0], &size);
    reading how = reading_default();
    for (how.limits.critters_max = 30; how.limits.critters_max < ROWS;
         how.limits.critters_max += 67)
        expect_bytes(text, size, how, "too_large", "critters: more than");
    how.limits.critters_max = ROWS;
    expect_bytes(text, size, how, "tick critters=700", "");
    free(text);
}

/* The first entity of a read, and its last, are as near to the ends as the matcher goes. */
Test(varied, a_read_may_start_and_end_at_any_byte) {
    for (size_t i = 0; i < sizeof varieties / sizeof *varieties; i++) {
        size_t size;
        char *text = spell(&varieties[i], &size);
        reading how = reading_default();
        char *whole = transcribe(text, size, how);
        for (how.simd_max = 0; how.simd_max <= PARAPET_SIMD_AVX512; how.simd_max++) {
            for (how.read_bytes = 400; how.read_bytes < 4000; how.read_bytes += 333) {
                char *cut = transcribe(text, size, how);
                cr_expect_str_eq(cut, whole, "variety %zu, reads of %zu", i, how.read_bytes);
                free(cut);
            }
        }
        free(whole);
        free(text);
    }
}
