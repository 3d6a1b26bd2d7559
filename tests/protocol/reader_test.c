/* The reader's contract with a server: framing, limits, memory and deferred sorting. */
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT "{\"x\":0,\"y\":0}"
#define THREE "[" AT "," AT "," AT "]"

static parapet_reader reader;
static parapet_message *message;

static void set_up(void) {
    reader = (parapet_reader){.limits = parapet_limits_default()};
    message = parapet_message_create();
    cr_assert_not_null(message);
}

static void tear_down(void) {
    parapet_message_destroy(message);
}

TestSuite(reader, .init = set_up, .fini = tear_down);

static parapet_read_result feed(const char *text) {
    return parapet_read(&reader, message, text, strlen(text));
}

Test(reader, says_which_bytes_were_the_message) {
    parapet_read_result result = feed(" \n");
    cr_expect(result.status == PARAPET_READ_IDLE && result.skipped == 2 && result.consumed == 2);
    result = feed("\n{\"type\":");
    cr_expect(result.status == PARAPET_READ_PARTIAL && result.skipped == 1 && result.consumed == 9);
    result = feed(" \"stats\"}\n{");
    cr_expect(result.status == PARAPET_READ_MESSAGE && result.skipped == 0 && result.consumed == 9);
    cr_expect_not(parapet_read_end(&reader, message));
}

Test(reader, each_limit_admits_its_value_and_names_its_option_past_it) {
    static const char tick[] = "{\"towers\":" THREE ",\"critters\":" THREE "}";
    const parapet_limits exact = {sizeof tick - 1, 9, 3, 3, 3, 3};
    static const char *const refusals[][2] = {
        {"too_large!", "--max-message-bytes"},
        {"too_large:", "--max-pairs"},
        {"too_large:", "--max-critters"},
        {"too_large:", "--max-towers"},
        {"too_large:", "--max-shots"},
        {"too_large!", "--max-depth"},
        {"tick towers=3", ""},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        reading how = {.limits = exact};
        how.limits.message_bytes_max -= i == 0;
        how.limits.pairs_max -= i == 1;
        how.limits.critters_max -= i == 2;
        how.limits.towers_max -= i == 3;
        how.limits.shots_max -= i == 4;
        how.limits.depth_max -= i == 5;
        expect_bytes(tick, sizeof tick - 1, how, refusals[i][0], refusals[i][1]);
    }
}

Test(reader, a_list_past_its_limit_takes_no_more_memory) {
    size_t size, before = parapet_message_bytes(message);
    char *text = generate_tick(1, 5000, 0, &size);
    reader.limits.critters_max = 100;
    cr_assert_eq(feed(text).consumed, size);
    cr_expect_eq(message->error.code, PARAPET_ERROR_TOO_LARGE);
    cr_expect_lt(parapet_message_bytes(message) - before, 32768);
    free(text);
}

Test(reader, a_declared_count_reserves_nothing) {
    size_t before = parapet_message_bytes(message);
    cr_expect_eq(
        feed("{\"packed\":{\"count\":4194304,\"columns\":[\"id\",\"x\",\"y\"]}}\nabcd").status,
        PARAPET_READ_PARTIAL);
    cr_expect_lt(parapet_message_bytes(message) - before, 1024);
}

Test(reader, packed_columns_past_a_limit_are_refused_before_they_come) {
    expect_refusal("{'packed':{'count':4194305,'columns':['x','y']}}", "too_large!",
                   "--max-critters");
    reader.limits.message_bytes_max = 800;
    cr_expect_eq(feed("{\"packed\":{\"count\":100,\"columns\":[\"x\",\"y\"]}}").status,
                 PARAPET_READ_MESSAGE);
    cr_expect(message->error.fatal && strstr(message->error.message, "--max-message-bytes"));
}

Test(reader, huge_values_dripped_in_take_no_memory) {
    static const char *const parts[][2] = {{"{\"critters\":[{\"a\":\"", "\\n\xC3\xA9"},
                                           {"\",\"b\":[0", ",{}"},
                                           {"],\"y\":0,\"x\":0.5", "000"}};
    size_t before = parapet_message_bytes(message);
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        feed(parts[part][0]);
        for (int i = 0; i < 300000; i++)
            feed(parts[part][1]);
    }
    cr_assert_eq(feed("1}]}").status, PARAPET_READ_MESSAGE);
    cr_assert_eq(message->type, PARAPET_MESSAGE_TICK);
    cr_expect_eq(message->critters.columns.x[0], 0.5F);
    cr_expect_lt(parapet_message_bytes(message) - before, 1024);
}

Test(reader, towers_that_a_room_takes_outlive_the_message) {
    feed("{\"towers\":[{\"id\":4,\"x\":7,\"y\":0,\"shots\":3,\"policy\":\"last\"}],\"critters\":[]"
         "}");
    parapet_tower_list kept = message->towers;
    message->towers = (parapet_tower_list){0};
    feed("{\"towers\":" THREE ",\"critters\":" THREE "}");
    cr_expect(kept.columns.x[0] == 7 && kept.shots_max == 3 && kept.policies == 1U << PARAPET_LAST);

    parapet_error error;
    cr_expect_not(parapet_check_tick(&kept, &message->critters, &reader.limits, &error));
    cr_expect(parapet_check_tick(&message->towers, &message->critters, &reader.limits, &error));
    parapet_tower_list_release(&kept);
}

Test(reader, a_long_sort_can_be_left_to_the_caller) {
    reader.sort_rows_max = 1;
    feed("{\"critters\":[{\"id\":2,\"x\":2,\"y\":0},{\"id\":1,\"x\":1,\"y\":0}]}");
    cr_assert(message->needs_sort);
    parapet_message_sort(message);
    cr_expect(!message->needs_sort && message->critters.columns.x[0] == 1);

    feed("{\"critters\":[{\"id\":2,\"x\":2,\"y\":0},{\"id\":2,\"x\":1,\"y\":0}]}");
    parapet_message_sort(message);
    cr_expect_eq(message->type, PARAPET_MESSAGE_REFUSED);
}

Test(reader, a_message_object_carries_nothing_from_one_stream_to_the_next) {
#define ODD "{\"x\":0,\"y\":0,\"hue\":[1]},"
    static const char tick[] = "{\"critters\":[" ODD ODD ODD ODD ODD ODD ODD ODD AT "]}";
    feed("{\"room\":5,\"critters\":[" ODD ODD ODD ODD ODD ODD "{\"x\":\"unfinished");
    for (int stream = 0; stream < 2; stream++) {
        reader = (parapet_reader){.limits = parapet_limits_default()};
        feed(tick);
        parapet_reader_claim_ignored(&reader, message);
        cr_assert(message->type == PARAPET_MESSAGE_TICK && !message->has_room);
        cr_expect_eq(message->critters.columns.count, 9);
        cr_expect_eq(message->ignored.size, strlen("\"critters.hue\""));
    }
}

Test(reader, what_a_stream_was_told_does_not_hide_a_key_from_the_next) {
    for (int known = 0; known <= PARAPET_IGNORED_KEYS_MAX + 2; known++) {
        char others[256], *at = stpcpy(others, "{");
        for (int key = 0; key < known; key++)
            at += sprintf(at, "\"key%d\":0,", key);
        stpcpy(at, "\"critters\":[]}");
        for (int stream = 0; stream < 2; stream++) {
            reader = (parapet_reader){.limits = parapet_limits_default()};
            if (stream == 0) {
                feed(others);
                parapet_reader_claim_ignored(&reader, message);
            }
            for (int tick = 0; tick < 2; tick++) {
                feed("{\"critters\":[" ODD ODD ODD ODD ODD ODD ODD ODD AT "]}");
                parapet_reader_claim_ignored(&reader, message);
                bool is_news = tick == 0 && (stream == 1 || known < PARAPET_IGNORED_KEYS_MAX);
                cr_expect_eq(message->ignored.size > 0, is_news, "%d, %d, %d", known, stream, tick);
            }
        }
    }
}

Test(reader, pipelined_ticks_list_an_unknown_key_once) {
    parapet_message *first = message;
    feed("{\"a\":0,\"critters\":[]}");
    message = parapet_message_create();
    feed("{\"a\":0,\"b\":0,\"c\":0,\"critters\":[]}");
    parapet_reader_claim_ignored(&reader, first);
    parapet_reader_claim_ignored(&reader, message);
    cr_assert_eq(message->ignored.size, 7);
    cr_expect_arr_eq(message->ignored.data, "\"b\",\"c\"", 7);
    parapet_message_destroy(first);
}

Test(reader, labels_are_found_and_copied) {
    feed("{\"critters\":[{\"id\":\"b\",\"x\":0,\"y\":0},{\"id\":\"ab\",\"x\":0,\"y\":0},{\"id\":"
         "\"a\",\"x\":0,\"y\":0}]}");
    parapet_labels held = {0};
    cr_assert(parapet_labels_append(&held, &message->critters.table.ids, 2));
    cr_assert(parapet_labels_append(&held, &message->critters.table.ids, 0));

    uint32_t place;
    feed("{\"critters\":[{\"id\":\"b\",\"x\":0,\"y\":0},{\"id\":\"ab\",\"x\":0,\"y\":0}]}");
    cr_expect(parapet_labels_find(&message->critters.table.ids, &held, 0, &place) && place == 1);
    cr_expect_not(parapet_labels_find(&message->critters.table.ids, &held, 1, &place));
    feed("{\"critters\":[{\"id\":1,\"x\":0,\"y\":0}]}");
    cr_expect_not(parapet_labels_find(&message->critters.table.ids, &held, 0, &place));
    parapet_labels_release(&held);
}
