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
    char text[2048], *at = text + sprintf(text, "{\"%s\":[", list);
    for (int row = 0; row < (varied ? 20 : 12); row++) {
        bool key_leads = varied && row % 2;
        at += sprintf(at, "%s{%s\"%s\":", row ? "," : "", key_leads ? "" : "\"x\":0,", key);
        for (const char *from = row == (varied ? 11 : 6) ? odd : usual; *from; from++)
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

/* Each odd entity is made only of members that the usual ones have taught. */
Test(invariance, known_members_make_no_entity_that_the_tokenizer_refuses) {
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
