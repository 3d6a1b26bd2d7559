/* Replies, and the numbers in them. */
#include "protocol/print.h"
#include "protocol/reader.h"
#include "protocol/writer.h"
#include "tests/protocol/generate.h"

#include <cJSON.h>
#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void expect_line(parapet_buffer *out, const char *expected) {
    cr_assert(parapet_buffer_append(out, "", 1));
    for (char *quote = out->data; (quote = strchr(quote, '"'));)
        *quote = '\'';
    cr_expect_str_eq(out->data, expected);
    parapet_buffer_release(out);
}

static parapet_message *read_message(const char *text) {
    parapet_reader reader = {.limits = parapet_limits_default()};
    parapet_message *message = parapet_message_create();
    cr_assert_not_null(message);
    cr_assert_eq(parapet_read(&reader, message, text, strlen(text)).status, PARAPET_READ_MESSAGE);
    parapet_reader_claim_ignored(&reader, message);
    return message;
}

Test(writer, targets_are_flat_and_skip_idle_towers) {
    parapet_message *message = read_message(
        "{\"room\":-3,\"hue\":0,\"towers\":[{\"x\":0,\"y\":0},{\"x\":0,\"y\":0},{\"x\":0,\"y\":0}],"
        "\"critters\":[{\"id\":\"b\\\\\",\"x\":0,\"y\":0},{\"id\":\"a\",\"x\":0,\"y\":0}]}");
    const parapet_hit none = {PARAPET_NO_CRITTER, 0},
                      hits[] = {{1, 5}, {0, 0.1F}, none, none, {0, 0}, none};
    parapet_targets targets = {message, 9, &message->towers, 2, hits, (const uint8_t[]){1, 0, 0}};
    parapet_buffer out = {0};
    cr_assert(parapet_write_targets(&out, &targets));
    expect_line(&out, "{'type':'targets','room':-3,'tick':9,'assignments':["
                      "{'tower':0,'critter':'b\\\\','distance':5,'locked':true},"
                      "{'tower':0,'critter':'a','distance':0.1},"
                      "{'tower':2,'critter':'a','distance':0}],'ignored':['hue']}\n");
    parapet_message_destroy(message);
}

Test(writer, an_empty_room_has_an_empty_list) {
    parapet_message *message = read_message("{\"towers\":[],\"critters\":[]}");
    parapet_buffer out = {0};
    cr_assert(parapet_write_targets(
        &out, &(parapet_targets){message, 0, &message->towers, 1, NULL, NULL}));
    cr_assert(parapet_write_left(&out, &message->room));
    expect_line(&out, "{'type':'targets','room':'default','tick':0,'assignments':[]}\n{'type':'"
                      "left','room':'default'}\n");
    parapet_message_destroy(message);
}

Test(writer, an_error_keeps_a_clients_text_on_one_line) {
    parapet_message *message = read_message("{\"type\":\"\\n\",\"room\":\"\\n\",\"tick\":2}");
    parapet_buffer out = {0};
    cr_assert(parapet_write_error(&out, &message->error, message));
    expect_line(&out,
                "{'type':'error','room':'\\u000a','tick':2,'code':'bad_request','message':'type: "
                "expected tick, hello, leave or stats, got \\'\\\\u000a\\'','fatal':false}\n");
    parapet_message_destroy(message);
}

Test(writer, a_long_error_is_cut_between_characters) {
    parapet_error error;
    parapet_error_set(&error, PARAPET_ERROR_TIMEOUT, true, "%0509d\u5854", 0);
    cr_expect_eq(strlen(error.message), 509);
}

Test(writer, counts_are_exact) {
    parapet_buffer out = {0};
    cr_assert(parapet_write_stats(&out, &(parapet_stats){1, 2, 1000000000000000, 4, 5, 6, 7}));
    expect_line(&out,
                "{'type':'stats','connections':1,'rooms':2,'ticks':1000000000000000,'batches':4,"
                "'cuda_ticks':5,'cpu_ticks':6,'errors':7}\n");

    cr_assert(parapet_write_welcome(
        &out,
        &(parapet_welcome){.version = "1", .engine = "cpu", .limits = parapet_limits_default()}));
    cJSON *welcome = cJSON_ParseWithLength(out.data, out.size);
    cr_expect_eq(cJSON_GetNumberValue(
                     cJSON_GetObjectItem(cJSON_GetObjectItem(welcome, "limits"), "max_pairs")),
                 0x1p35);
    cJSON_Delete(welcome);
    parapet_buffer_release(&out);
}

Test(print, integers_are_as_printf_writes_them) {
    uint64_t state = 1;
    for (int i = 0; i < 100000; i++) {
        int64_t value = i == 0 ? INT64_MIN : (int64_t)random_next(&state) >> i % 64;
        char got[PARAPET_PRINT_NUMBER_BYTES], expected[PARAPET_PRINT_NUMBER_BYTES];
        *parapet_print_integer(got, value) = '\0';
        sprintf(expected, "%" PRId64, value);
        if (strcmp(got, expected) != 0)
            cr_assert_fail("%s is not %s", got, expected);
    }
}

static void check_distance(float value) {
    char text[PARAPET_PRINT_NUMBER_BYTES], *end;
    *parapet_print_distance(text, value) = '\0';
    if ((float)strtod(text, &end) != value || *end || end[-1] == '.' || strtof(text, NULL) != value)
        cr_assert_fail("%a is written %s", value, text);
}

Test(print, distances_read_back_as_the_same_float32) {
    for (uint32_t bits = 0;; bits += 1 + bits % 4001) {
        float value;
        memcpy(&value, &bits, sizeof value);
        if (value >= 1e8F)
            break;
        check_distance(value);
    }
    for (int exponent = -149; exponent < 26; exponent++) {
        const float edges[] = {ldexpf(1, exponent), (float)pow(10, round(exponent * 0.28))};
        for (int i = 0; i < 2; i++) {
            check_distance(nextafterf(edges[i], 0));
            check_distance(edges[i]);
            check_distance(nextafterf(edges[i], INFINITY));
        }
    }
}

Test(print, round_distances_are_short) {
    static const char *const texts[] = {"5",    "12.5", "0.01",     "0.0001",
                                        "1e-5", "1200", "16777216", "1.4142135"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char text[PARAPET_PRINT_NUMBER_BYTES];
        *parapet_print_distance(text, strtof(texts[i], NULL)) = '\0';
        cr_expect_str_eq(text, texts[i]);
    }
}
