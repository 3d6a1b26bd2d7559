/* What the skimmer drops is never read again, so it must pass only what the tokenizer would. */
#include "protocol/read/parser.h"
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { TEXT_BYTES = 1024, SYMBOLS_MAX = 16 };

static char copy[PARAPET_SKIM_BYTES_MAX];

/* Whether the text, which ends with a brace, is whole elements of a list. */
static bool tokenizer_passes(const char *text, size_t size) {
    static const char opener[] = "[";
    static parapet_json json;
    parapet_cursor cursor = {text, text + size};
    parapet_json_begin(&json, 1 + PARAPET_SKIM_LEVELS);
    parapet_json_next(&json, &(parapet_cursor){opener, opener + 1});
    while (parapet_json_next(&json, &cursor) == PARAPET_SCAN_DONE && json.depth > 0) {
        if (cursor.at == cursor.end)
            return json.depth == 1;
    }
    return false;
}

/* A padding key moves the value across the end of a lane, or of a vector of any width. */
static void expect_same_verdict(const char *value, uint64_t *state) {
    char text[TEXT_BYTES];
    int padding = (random_below(state, 2) ? 512 : 64) - 6 - (int)random_below(state, 16);
    int size = sprintf(text, "{\"%0*d\":[%s]}", padding, 0, value);
    int whole = size + sprintf(text + size, ",{%80s", "");
    bool is_valid = tokenizer_passes(text, (size_t)size);
    for (parapet_simd simd = 0; simd <= PARAPET_SIMD_AVX512; simd++) {
        parapet_cursor cursor = {text + 1, text + whole};
        parapet_choose_quick_ways(simd).skimmer(&cursor, copy);
        if ((cursor.at == text + size + 2) != is_valid)
            cr_assert_fail("width %d, after %d bytes: [%s] is %s", simd, padding, value,
                           is_valid ? "valid" : "invalid");
    }
}

/* Tries every sequence of up to `length` symbols, between two of `quote`. */
static void try_sequences(const char *quote, const char *const symbols[SYMBOLS_MAX], int length) {
    uint64_t base = 0, count = 0, state = 1;
    while (base < SYMBOLS_MAX && symbols[base])
        base++;
    while (length-- > 0)
        count = (count + 1) * base;
    for (uint64_t number = 1; number <= count; number++) {
        char value[TEXT_BYTES / 4], *at = stpcpy(value, quote);
        for (uint64_t left = number; left > 0; left = (left - 1) / base)
            at = stpcpy(at, symbols[(left - 1) % base]);
        stpcpy(at, quote);
        expect_same_verdict(value, &state);
    }
}

#define SYMBOLS(...) ((const char *const[SYMBOLS_MAX]){__VA_ARGS__})

Test(skim, punctuation_is_judged_as_the_tokenizer_does) {
    try_sequences("", SYMBOLS("{", "}", "[", "]", ",", ":", "\"a\"", "1", "\n"), 4);
    try_sequences("", SYMBOLS("{\"a\":", "}", "[[[", "]]]", ",", "\"b\": ", "1"), 5);
}

Test(skim, numbers_and_words_are_judged_as_the_tokenizer_does) {
    try_sequences("", SYMBOLS("0", "19", "-", "+", ".", "e", "E3"), 5);
    try_sequences("", SYMBOLS("tru", "fals", "nul", "e", "l", "1", "-", ",", " ", "\x01"), 4);
}

Test(skim, strings_are_judged_as_the_tokenizer_does) {
    try_sequences("\"", SYMBOLS("\\", "\"", "\\u", "aF", "09", "g", "/", "\t", "]", "@", "n"), 4);
    try_sequences("\"",
                  SYMBOLS("a", "\x80", "\x8F", "\x90", "\xA0\xBF", "\xC1", "\xC2", "\xE0", "\xED",
                          "\xEF", "\xF0", "\xF4", "\xF5"),
                  4);
}

Test(skim, any_byte_in_any_place_is_judged_as_the_tokenizer_does) {
    char value[] =
        "{\"a\\u00e9\\t\":[-10.5e+3,true,null], \"\xE2\x82\xAC\":{\"c\":false},\"d\":[{}]}";
    uint64_t state = 1;
    for (char *at = value; *at; at++) {
        char kept = *at;
        for (int byte = 1; byte <= UINT8_MAX; byte++) {
            *at = (char)byte;
            expect_same_verdict(value, &state);
        }
        *at = kept;
    }
}

Test(skim, the_copy_keeps_positions_and_empties_other_values) {
    char text[TEXT_BYTES];
    int size = sprintf(text, "%s%80s",
                       "{\"Pos_\" : [1,2],\"path\":[[3],{}],\"s\":\"[4]\"},"
                       "{\"POSITION\":{\"x\":[5]},\"last_pos\":{\"x\":6}},{\"a\":[7]}],[{}",
                       "");
    for (parapet_simd simd = 0; simd <= PARAPET_SIMD_AVX512; simd++) {
        parapet_cursor cursor = {text + 1, text + size};
        copy[parapet_choose_quick_ways(simd).skimmer(&cursor, copy)] = '\0';
        cr_expect_str_eq(copy, "\"Pos_\" : [1,2],\"path\":[],\"s\":\"[4]\"},"
                               "{\"POSITION\":{\"x\":[5]},\"last_pos\":{}},{");
        cr_expect_eq(cursor.at, strstr(text, "\"a\""));
    }
}

enum { ROWS = 400 };

/* Critters with a path or a map, of which the one in the middle is `odd`. */
static void put_critter(FILE *out, int row, uint64_t *state, const void *odd) {
    if (row == ROWS / 2) {
        fputs(odd, out);
        return;
    }
    fprintf(out, "{\"pos\":[%d,1],\"hits\":{\"t%d\":1},\"path\":[[0,0]", row, row);
    for (uint32_t left = random_below(state, 40); left > 0; left--)
        fprintf(out, ",[%u,2.5]", random_below(state, 1000));
    fputs("]}", out);
}

static char *spell(const char *odd, size_t *size) {
    return generate_critters(ROWS, put_critter, odd, size);
}

Test(skim, an_odd_entity_amid_skimmed_ones_reads_as_it_does_unskimmed) {
    static const char *const odd[] = {
        "{\"p\\u006fs\":[1,2]}",
        "{\"_p_O_s\":{\"x\":1,\"y\":2,\"w\":[3]}}",
        "{\"x\":1,\"y\":2,\"new\":[NaN,[[[[[[[[1]]]]]]]]]}",
        "{\"x\":[1],\"y\":2}",
        "{\"x\":1,\"y\":2,\"path\":[1,]}",
        "{\"x\":1,\"y\":2,\"path\":[\"\xED\xA0\x80\"]}",
        "{\"x\":1,\"y\":2}],\"more\":[{\"a\":[1]}",
        "[[1],{\"x\":1}]",
        "7",
    };
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
        size_t size;
        char *text = spell(odd[i], &size);
        reading how = reading_default();
        how.drops_guesses = true;
        free(transcribe_every_way(text, size, how));
        free(text);
    }
}

Test(skim, limits_hold_in_skimmed_entities) {
    size_t size;
    char *text = spell("{\"x\":1,\"y\":2,\"a\":[[[[1]]]]}", &size);
    reading how = reading_default();
    how.limits.critters_max = ROWS / 4;
    expect_bytes(text, size, how, "too_large", "critters: more than");
    how = reading_default();
    how.limits.depth_max = 6;
    expect_bytes(text, size, how, "too_large!", "nested more than 6 deep");
    free(text);
}

static size_t bytes_skimmed;

static size_t skim_and_count(parapet_cursor *cursor, char *out) {
    const char *start = cursor->at;
    size_t size = parapet_choose_quick_ways(PARAPET_SIMD_AVX512).skimmer(cursor, out);
    bytes_skimmed += (size_t)(cursor->at - start);
    return size;
}

Test(skim, nearly_all_of_a_list_with_paths_is_skimmed_however_it_is_cut) {
    size_t size;
    char *text = spell("{\"x\":1,\"y\":2}", &size);
    parapet_message *message = parapet_message_create();
    cr_assert_not_null(message);
    message->parser->quick.skimmer = skim_and_count;
    parapet_read(&(parapet_reader){.limits = parapet_limits_default()}, message, text, size);
    cr_expect_eq(message->critters.columns.count, ROWS);
    cr_expect_gt(bytes_skimmed, size * 95 / 100);
    parapet_message_destroy(message);

    reading how = reading_default();
    char *whole = transcribe(text, size, how);
    for (how.read_bytes = 60; how.read_bytes < 9000; how.read_bytes += 677) {
        how.starts_skimming = true;
        char *cut = transcribe(text, size, how);
        cr_expect_str_eq(cut, whole, "reads of %zu", how.read_bytes);
        free(cut);
    }
    free(whole);
    free(text);
}
