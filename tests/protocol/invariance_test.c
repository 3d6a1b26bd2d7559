/* What must not matter: where the bytes are cut, how a list is ordered, and who reads an entity. */
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Test(invariance, a_cut_at_any_byte_changes_nothing) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        size_t size;
        char *text = generate_tick(seed, 10, seed, &size);
        reading how = reading_default();
        char *whole = transcribe(text, size, how);
        for (how.first_bytes = 1; how.first_bytes < size && how.first_bytes < 2000;
             how.first_bytes++) {
            char *cut = transcribe(text, size, how);
            if (strcmp(cut, whole) != 0)
                cr_assert_fail("seed %" PRIu64 ", cut at %zu", seed, how.first_bytes);
            free(cut);
        }
        cr_assert(strncmp(whole, "tick critters=10", 16) == 0, "%s", whole);
        free(whole);
        free(text);
    }
}

Test(invariance, the_size_of_reads_changes_nothing) {
    for (uint64_t seed = 100; seed < 140; seed++) {
        size_t size;
        char *text = generate_tick(seed, 150, 0, &size);
        reading how = reading_default();
        how.read_bytes = 2 + random_below(&(uint64_t){seed}, 3000);
        free(transcribe_every_way(text, size, how));
        free(text);
    }
}

Test(invariance, what_one_tick_taught_does_not_change_the_next) {
    for (uint64_t first = 400; first < 480; first += 8) {
        parapet_buffer stream = {0};
        for (uint64_t turn = 0; turn < 12; turn++) {
            size_t size;
            char *text = generate_tick(first + turn * turn % 11, 90, turn, &size);
            cr_assert(parapet_buffer_append(&stream, text, size));
            free(text);
        }
        free(transcribe_every_way(stream.data, stream.size, reading_default()));
        parapet_buffer_release(&stream);
    }
}

Test(invariance, shuffling_a_list_changes_nothing) {
    for (uint64_t seed = 200; seed < 240; seed++) {
        char *transcripts[2];
        for (uint64_t shuffle = 0; shuffle < 2; shuffle++) {
            size_t size;
            char *text = generate_tick(seed, seed % 5 ? 100 : 3000, shuffle, &size);
            transcripts[shuffle] = transcribe(text, size, reading_default());
            free(text);
        }
        cr_assert(strncmp(transcripts[0], "tick", 4) == 0, "%s", transcripts[0]);
        cr_assert(strcmp(transcripts[0], transcripts[1]) == 0, "seed %" PRIu64, seed);
        free(transcripts[0]);
        free(transcripts[1]);
    }
}

Test(invariance, the_matcher_accepts_only_what_the_tokenizer_does) {
    static const char replacements[] = "0019.-+eE\",:{}[] \\nt\x01\xC3";
    uint64_t state = 1;
    for (uint64_t seed = 300; seed < 360; seed++) {
        size_t size;
        char *text = generate_tick(seed, seed % 2 ? 14 : 40, 0, &size);
        for (int trial = 0; trial < 40; trial++) {
            char *victim = text + random_below(&state, (uint32_t)size), original = *victim;
            *victim = replacements[random_below(&state, sizeof replacements - 1)];
            free(transcribe_every_way(text, size, reading_default()));
            *victim = original;
        }
        free(text);
    }
}

/* The odd value stands amid entities that have taught the matcher the usual one. If they are
 * varied, their keys take turns to come first, and then no two in a row have the same shape. */
static void try_amid(const char *list, const char *key, const char *usual, const char *odd,
                     bool varied) {
    char text[4096], *at = text + sprintf(text, "{\"%s\":[", list);
    for (int row = 0; row < (varied ? 32 : 12); row++) {
        bool key_leads = varied && row % 2;
        at += sprintf(at, "%s{%s\"%s\":", row ? "," : "", key_leads ? "" : "\"x\":0,", key);
        for (const char *from = row == (varied ? 17 : 6) ? odd : usual; *from; from++)
            *at++ = *from == '#'   ? (char)('1' + row % 9)
                    : *from == '@' ? (char)('1' + row / 9)
                                   : *from;
        at = stpcpy(at, key_leads ? ",\"y\":0,\"x\":0}" : ",\"y\":0}");
    }
    at = stpcpy(at, strcmp(list, "towers") == 0 ? "],\"critters\":[]}" : "]}");
    free(transcribe_every_way(text, (size_t)(at - text), reading_default()));
}

Test(invariance, an_odd_value_amid_usual_ones_reads_as_it_does_alone) {
    static const char *const keys[][3] = {
        {"critters", "z", "1.5"},         {"critters", "radius", "1.2345678901234567"},
        {"critters", "id", "@#"},         {"critters", "id", "@#.0"},
        {"critters", "id", "\"@#\""},     {"critters", "id", "1234567890@#"},
        {"critters", "priority", "#"},    {"critters", "layers", "#.0"},
        {"critters", "note", "\"a\""},    {"critters", "note", "1"},
        {"critters", "note", "true"},     {"towers", "lock", "false"},
        {"towers", "policy", "\"last\""}, {"towers", "range", "12"},
        {"critters", "z", "1.5e+01"},     {"critters", "hp", "null"},
        {"critters", "note", "[1,2]"},
    };
    static const char *const odd[] = {
        "",
        "-",
        "-0",
        "-0.0",
        "00",
        "01",
        "-01",
        "01.5",
        "1.",
        ".5",
        "-.5",
        "1..2",
        "1.2.3",
        "1-2",
        "--1",
        "+1",
        "1234567.",
        "1234567.5",
        "12345678",
        "-1234567",
        "16777217",
        "16777218",
        "1e2",
        "1e",
        "1e2.0",
        "e2",
        "-e2",
        "1.e2",
        "1e+",
        "1e+-2",
        "1ee2",
        "1e2e2",
        "01e2",
        "1E-15",
        "1e-99",
        "9.999999e6",
        "1.6777218e7",
        "1e007",
        ".0",
        "-.0",
        "00.0",
        "1,\"x\":1",
        "1,\"X\":1",
        "1,\"pos\":[1,2]",
        "1},{\"x\":1",
        "1},{\"x\":1,\"y\":1},{\"x\":1",
        "nullx",
        "1.5.0",
        "128",
        "-129",
        "4294967296.0",
        "9007199254740993.0",
        "9223372036854775807",
        "9223372036854775808",
        "-9223372036854775808",
        "18446744073709551617",
        "0.1234567x",
        "0.12345678901234567x",
        "0.1234567890123456789012x4",
        "0.123456789012345678901234",
        "null",
        "null.0",
        "true",
        "truex",
        "fals",
        "inf",
        "NaN",
        "\"",
        "\"\"",
        "\"a\"b\"",
        "\"a\\\"",
        "\"\\u0041\"",
        "\"\xC3\xA9\"",
        "\"\xC3\"",
        "\"\t\"",
        "\"First\"",
        "\"a,b\"",
        "[]",
        " 1",
        "1 ",
    };
    for (size_t key = 0; key < sizeof keys / sizeof *keys; key++) {
        for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
            try_amid(keys[key][0], keys[key][1], keys[key][2], odd[i], false);
            try_amid(keys[key][0], keys[key][1], keys[key][2], odd[i], true);
        }
    }
}

/* Each place in a vector, and the string's end, meets each way to be wrong or rare. */
Test(invariance, text_that_is_not_ascii_reads_as_it_does_alone) {
    static const char *const sequences[] = {
        "\xC2\x80",     "\xDF\xBF",         "\xE5\xA1\x94", "\xEF\xBF\xBF",     "\xE0\xA0\x80",
        "\xED\x9F\xBF", "\xF0\x9F\x8F\xB0", "\x80",         "\xC1\xBF",         "\xC3",
        "\xC3\xC3\xA9", "\xC3\xA9\xA9",     "\xE5",         "\xE5\xA1",         "\xE5\xA1\x94\x94",
        "\xE0\x9F\xBF", "\xED\xA0\x80",     "\xF0\x9F\x8F", "\xF4\x90\x80\x80", "\xFF"};
    for (size_t i = 0; i < sizeof sequences / sizeof *sequences; i++) {
        for (int place = 0; place < 2 * 36; place++) {
            char odd[64];
            sprintf(odd, "\"%*s%s%s\"", place / 2, "", sequences[i], place % 2 ? "z" : "");
            try_amid("critters", i % 2 ? "id" : "note", "\"@#\"", odd, place % 3 == 0);
        }
    }
}

/* Segments that are valid in one place are moved to another, or repeated there. */
Test(invariance, a_segment_out_of_its_place_reads_as_it_does_alone) {
    uint64_t state = 1;
    for (uint64_t seed = 500; seed < 700; seed++) {
        size_t size;
        char *text = generate_tick(seed, 60, 0, &size), *spliced = malloc(2 * size);
        cr_assert_not_null(spliced);
        for (int trial = 0; trial < 4; trial++) {
            const char *cuts[2];
            for (int i = 0; i < 2; i++)
                cuts[i] = strchrnul(text + size / 2 + random_below(&state, size / 2), ',');
            const char *moved_end = *cuts[1] ? strchrnul(cuts[1] + 1, ',') : cuts[1];
            const char *rest = *cuts[0] && trial % 2 ? strchrnul(cuts[0] + 1, ',') : cuts[0];
            char *at = mempcpy(spliced, text, (size_t)(cuts[0] - text));
            at = stpcpy(mempcpy(at, cuts[1], (size_t)(moved_end - cuts[1])), rest);
            free(transcribe_every_way(spliced, (size_t)(at - spliced), reading_default()));
        }
        free(spliced);
        free(text);
    }
}

/* The entities vary, and each has `count` times a part that may hold its number. */
static void try_outsized(const char *opening, const char *part, int count, const char *closing) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    cr_assert_not_null(out);
    for (int tick = 0; tick < 2; tick++) {
        fputs("{\"critters\":", out);
        for (int row = 0; row < 260; row++) {
            fprintf(out, "%c{\"x\":%d,%s\"y\":0,%s", row ? ',' : '[', row,
                    row % 3 ? "\"hp\":2," : "", opening);
            for (int i = 0; i < (row < 20 ? 2 : count); i++)
                fprintf(out, part, row);
            fputs(closing, out);
        }
        fputs("]}", out);
    }
    fclose(out);
    char *transcript = transcribe_every_way(text, size, reading_default());
    cr_expect(strncmp(transcript, "tick critters=260", 17) == 0, "%s: %.100s", part, transcript);
    free(transcript);
    free(text);
}

/* Each tick has a few keys of its own, until there is no room to learn more. */
Test(invariance, a_stream_may_go_on_bringing_new_keys) {
    static char text[200000];
    char *at = text;
    for (int row = 0; row < 4000; row++)
        at += sprintf(at, "%s{\"x\":%d,\"y\":0,\"k%d\":1}%s", row % 50 ? "," : "{\"critters\":[",
                      row, row / 10 + row % 2, row % 50 == 49 ? "]}" : "");
    char *transcript = transcribe_every_way(text, (size_t)(at - text), reading_default());
    cr_expect_null(strstr(transcript, "bad_"));
    free(transcript);
}

/* The head is then too long to be compared together with the comma. */
Test(invariance, nothing_hides_after_a_null_with_a_long_key) {
    try_amid("critters", "a key of more than 32 bytes, really", "null", "null null", true);
    try_amid("critters", "a key that fills 32 bytes", "null", "null null", true);
    try_amid("critters", "a key that fills 32 bytes", "null", "null  ", true);
}

Test(invariance, a_long_integer_may_stand_at_the_start_of_a_read) {
    static const char text[] =
        "{\"critters\":[{\"id\":-1,\"x\":0,\"y\":0},{\"id\":-2,\"x\":0,\"y\":0},"
        "{\"id\":-3,\"x\":0,\"y\":0},{\"id\":-4,\"x\":0,\"y\":0},"
        "{\"id\":-5,\"x\":0,\"y\":0},{\"id\":-6,\"x\":0,\"y\":0}]}";
    char twice[2 * sizeof text];
    stpcpy(stpcpy(twice, text), text);
    reading how = reading_default();
    how.read_bytes = sizeof text - 1;
    expect_bytes(twice, strlen(twice), how, "tick critters=6 id=[-6 -5 -4 -3 -2 -1]", "");
}

Test(invariance, entities_past_the_matchers_limits_are_left_to_the_tokenizer) {
    try_outsized("\"path\":[", "%d,", 40, "0]}");
    try_outsized("\"path\":[", "0,", 1400, "0]}");
    try_outsized("\"sets\":[", "[],", 100, "0]}");
    try_outsized("\"hits\":{", "\"t%d\":1,", 2, "\"all\":2}}");
    try_outsized("\"note\":\"", "a,", 12, "\"}");
    try_outsized("\"note\":\"", "a long story ", 200, "\"}");
    try_outsized("\"", "a long key ", 20, "\":1}");
    try_outsized("\"a\":1", " ", 40, "}");
    try_outsized("\"a\":[[[[[[[[[[[[[[[[[[[[[[[[[[", "1,", 1, "1]]]]]]]]]]]]]]]]]]]]]]]]]]}");
}

/* Each odd entity is made only of segments that the usual ones have taught. */
Test(invariance, known_segments_make_no_entity_that_the_tokenizer_refuses) {
    static const char *const usual[] = {"\"x\":1,\"y\":2,\"hp\":3", "\"hp\":3,\"pos\":[1,2]",
                                        "\"y\":2,\"z\":3,\"x\":1,\"hp\":null",
                                        "\"pos\":[1,2],\"HP\":3"};
    static const char *const odd[] = {"\"x\":1,\"y\":2,\"x\":1",
                                      "\"x\":1,\"y\":2,\"y\":2",
                                      "\"x\":1,\"y\":2,\"hp\":3,\"HP\":3",
                                      "\"x\":1,\"y\":2,\"hp\":3,\"hp\":null",
                                      "\"x\":1,\"y\":2,\"pos\":[1,2]",
                                      "\"pos\":[1,2],\"z\":3",
                                      "\"x\":1,\"z\":3",
                                      "\"hp\":3,\"y\":2",
                                      "\"x\":1,\"y\":2,\"hp\":nullnull",
                                      "\"pos\":[1,2],\"pos\":[1,2]",
                                      "\"pos\":[1,2,2]],\"z\":3",
                                      "\"x\":1,\"pos\":[1,2]",
                                      ""};
    enum { ODD_COUNT = sizeof odd / sizeof *odd, ROWS = 48, ODD_ROW = 30 };
    for (size_t i = 0; i <= ODD_COUNT; i++) { /* last comes a usual one without its id */
        char text[4096], *at = stpcpy(text, "{\"critters\":");
        for (int row = 0; row < ROWS; row++) {
            bool is_odd = row == ODD_ROW;
            at += sprintf(at, "%c{%s", row ? ',' : '[',
                          is_odd && i < ODD_COUNT ? odd[i] : usual[row % 4]);
            at += sprintf(at, is_odd && i == ODD_COUNT ? "}" : ",\"id\":%d}", row);
        }
        at = stpcpy(at, "]}");
        char *transcript = transcribe_every_way(text, (size_t)(at - text), reading_default());
        cr_expect(strncmp(transcript, "bad_", 4) == 0, "%zu: %.100s", i, transcript);
        free(transcript);
    }
}
