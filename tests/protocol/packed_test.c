/* Packed critters. */
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef union word {
    float real;
    int32_t integer;
} word;

/* The header, a newline, the words and then a `stats` message, which shows where
 * reading resumed. */
static void expect_packed(const char *keys, const word *words, size_t count, const char *start,
                          const char *part) {
    char bytes[1024];
    char *at = bytes + sprintf(bytes, "{%s}\n", keys);
    for (char *quote = bytes; (quote = strchr(quote, '\''));)
        *quote = '"';
    at = stpcpy(mempcpy(at, words, count * sizeof *words), "{\"type\":\"stats\"}");
    expect_bytes(bytes, (size_t)(at - bytes), reading_default(), start, part);
}

static const word zeros[8];

Test(packed, columns_come_in_any_order_and_are_sorted) {
    const word words[] = {{4},
                          {2},
                          {.integer = 9},
                          {.integer = -5},
                          {3},
                          {1},
                          {50},
                          {0},
                          {.integer = -1},
                          {.integer = 2},
                          {.integer = -128},
                          {.integer = 127}};
    expect_packed(
        "'packed':{'columns':['y','ID','x','hp','layers','priority'],'count':2},'tick':3", words,
        12,
        "tick tick=3 critters=2 id=[-5 9] x=[1 3] y=[2 4] hp=[0 50] layers=[2 4294967295] "
        "priority=[127 -128]\nstats\n",
        "");
}

Test(packed, no_critters_still_take_the_newline) {
    expect_packed("'packed':{'count':0,'columns':['id','x','y']},'critters':null", zeros, 0,
                  "tick critters=0\nstats\n", "");
}

Test(packed, after_a_mistake_the_columns_are_skipped) {
    const word not_a_number[] = {{0}, {NAN}, {0}, {0}}, too_urgent[] = {{0}, {0}, {.integer = 128}};
    expect_packed("'packed':{'count':2,'columns':['x','y']}", not_a_number, 4,
                  "bad_request: critters[1].x: ", "NaN\nstats\n");
    expect_packed("'packed':{'count':1,'columns':['x','y','priority']}", too_urgent, 3,
                  "bad_request: critters[0].priority: ", "128\nstats\n");
    expect_packed("'packed':{'count':2,'columns':['x','y','id']}", zeros, 6,
                  "bad_request: critters[1].id: ", "\nstats\n");
    expect_packed("'packed':{'count':2,'columns':['x']}", zeros, 2,
                  "bad_request: packed.columns: y is missing", "\nstats\n");
    expect_packed("'seed':-1,'packed':{'count':2,'columns':['x','y']}", zeros, 4,
                  "bad_request: seed: ", "\nstats\n");
    expect_packed("'critters':[{'x':1,'y':1}],'packed':{'count':2,'columns':['x','y']}", zeros, 4,
                  "bad_request: critters: given both", "\nstats\n");
    expect_packed(
        "'towers':[{'x':0,'y':0,'policy':'weakest'}],'packed':{'count':1,'columns':['x','y']}",
        zeros, 2, "bad_request: critters[0].hp: missing", "\nstats\n");
}

/* Only one pair of ids is out of order, or one value out of bounds, so no other can give it away.
 */
Test(packed, every_row_of_a_long_column_is_checked_however_it_is_cut) {
    enum { COUNT = 4100, HEADER_BYTES = 100 };
    static const uint32_t rows[] = {1, 2, 17, 2047, 2048, 2049, 4096, COUNT - 1};
    static word columns[3][COUNT];
    static char bytes[HEADER_BYTES + sizeof columns];
    uint64_t state = 1;
    for (size_t trial = 0; trial < 2 * sizeof rows / sizeof *rows; trial++) {
        uint32_t odd = rows[trial / 2];
        for (int32_t row = 0; row < COUNT; row++)
            columns[0][row].integer = row - 1000;
        columns[0][odd].integer -= trial % 2 == 0;
        columns[2][odd].real = trial % 2 ? INFINITY : 0;
        char *at =
            bytes +
            sprintf(bytes, "{\"packed\":{\"count\":%d,\"columns\":[\"id\",\"x\",\"y\"]}}\n", COUNT);
        at = mempcpy(at, columns, sizeof columns);
        columns[2][odd].real = 0;

        char start[64];
        sprintf(start, "bad_request: critters[%u].%s: ", odd, trial % 2 ? "y" : "id");
        reading how = reading_default();
        expect_bytes(bytes, (size_t)(at - bytes), how, start, "");
        how.read_bytes = 2 + random_below(&state, 12000);
        expect_bytes(bytes, (size_t)(at - bytes), how, start, "");
    }
}

Test(packed, a_bad_header_is_fatal) {
    static const char *const cases[][2] = {
        {"true", "packed: expected {"},
        {"{'columns':['x','y']}", "packed.count: missing"},
        {"{'count':1}", "packed.columns: missing"},
        {"{'count':-1,'columns':['x','y']}", "packed.count: must be 0 or more"},
        {"{'count':'1','columns':['x','y']}", "packed.count: expected an integer"},
        {"{'count':1,'count':1,'columns':['x','y']}", "packed.count: given twice"},
        {"{'count':1,'columns':['x','speed']}", "packed.columns[1]: expected id, x, y, z, hp"},
        {"{'count':1,'columns':['x','pos']}", "packed.columns[1]: expected id, x, y, z, hp"},
        {"{'count':1,'columns':['x','y','X']}", "packed.columns[2]: 'X' is given twice"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char keys[256];
        snprintf(keys, sizeof keys, "'seed':-1,'packed':%s,'tick':4", cases[i][0]);
        expect_packed(keys, zeros, 2, "bad_request! tick=4: ", cases[i][1]);
    }
}

Test(packed, a_missing_newline_or_column_is_fatal) {
    expect_refusal("{'packed':{'count':0,'columns':['x','y']}}\r\n",
                   "bad_request!: packed: ", "exactly one \\n");
    expect_refusal("{'packed':{'count':1,'columns':['x','y']}}\nAAAA",
                   "bad_json!: byte 47: ", "4 * count bytes");
}
