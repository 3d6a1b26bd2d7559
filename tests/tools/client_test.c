/* The client's side of the wire: ticks written, replies read and compared, latencies counted. */
#include "protocol/reader.h"
#include "tools/bot/histogram.h"
#include "tools/common/reply.h"
#include "tools/scene/scene.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#define TARGETS(list) "{\"type\":\"targets\",\"room\":\"a\",\"tick\":5,\"assignments\":[" list "]}"
#define HIT(tower, critter, distance)                                                              \
    "{\"tower\":" #tower ",\"critter\":" #critter ",\"distance\":" #distance "}"

static span text(const char *line) {
    return (span){line, strlen(line)};
}

Test(client, the_server_reads_back_the_very_floats_that_were_written) {
    enum { COUNT = 5000 };
    static float x[COUNT], y[COUNT], hp[COUNT], range[COUNT];
    static int64_t ids[COUNT];
    uint64_t seed = 1;
    for (int i = 0; i < COUNT; i++) {
        ids[i] = 7L * i - 1000;
        x[i] = (float)scene_random_between(&seed, -16e6, 16e6);
        y[i] = (float)(rint(scene_random_between(&seed, -1e5, 1e5)) / 100) + 0.0F;
        hp[i] = ldexpf(x[i], i % 250 - 150);
        range[i] = i % 2 ? INFINITY : fabsf(y[i]);
    }
    client_tick tick = {.room = "a",
                        .tick = 1ULL << 53,
                        .seed = 9,
                        .has_towers = true,
                        .towers = {.count = COUNT, .x = x, .y = y, .range = range},
                        .critters = {.count = COUNT, .x = x, .y = y, .hp = hp},
                        .tower_ids = ids,
                        .critter_ids = ids};
    for (int packed = 0; packed < 2; packed++) {
        parapet_buffer bytes = {0};
        parapet_reader reader = {.limits = parapet_limits_default()};
        parapet_message *read = parapet_message_create();
        cr_assert(read && client_tick_encode(&tick, packed, &bytes));
        cr_assert_eq(parapet_read(&reader, read, bytes.data, bytes.size).consumed, bytes.size);
        cr_assert_eq(read->type, PARAPET_MESSAGE_TICK, "%s", read->error.message);
        cr_assert(read->tick == tick.tick && read->seed == 9);
        cr_assert_arr_eq(read->critters.columns.x, x, sizeof x);
        cr_assert_arr_eq(read->critters.columns.y, y, sizeof y);
        cr_assert_arr_eq(read->critters.columns.hp, hp, sizeof hp);
        cr_assert_arr_eq(read->towers.columns.range, range, sizeof range);
        cr_assert_arr_eq(read->critters.table.ids.values.data, ids, sizeof ids);
        parapet_message_destroy(read);
        parapet_buffer_release(&bytes);
    }
}

static reply_differences differences_of(const char *expected, const char *got) {
    reply_differences found = {0};
    cr_assert(!reply_compare(text(expected), text(got), &found), "%s", got);
    cr_assert_eq(found.count, 1);
    return found;
}

Test(client, spelling_makes_no_difference_between_replies) {
    reply_differences found = {0};
    cr_assert(
        reply_compare(
            text(TARGETS(HIT(1, "}\"", 5))),
            text("{\"assignments\": [{\"distance\": 5.0, \"critter\": \"}\\\"\", \"tower\": 1}], "
                 "\"ignored\":[\"x\"], \"room\": \"a\", \"tick\": 5, \"type\": \"targets\"}\r\n"),
            &found),
        "%s", found.detail.text);
}

Test(client, the_first_difference_names_its_tower) {
    const char *expected = TARGETS(HIT(2, 7, 1) "," HIT(10, 9007199254740993, 2.5));
    reply_differences found = differences_of(expected, TARGETS(HIT(10, 9007199254740993, 2.75)));
    cr_assert(!strcmp(found.tower, "2") && !strcmp(found.room, "\"a\"") &&
              !strcmp(found.tick, "5"));
    cr_assert_eq(found.distance_error_max, 0.25);
    found = differences_of(expected, TARGETS(HIT(2, 7, 1) "," HIT(10, 9007199254740992, 2.5)));
    cr_assert_str_eq(found.tower, "10");
    found = differences_of(
        expected, TARGETS(HIT(2, 7, 1) "," HIT(2, 8, 1) "," HIT(10, 9007199254740993, 2.5)));
    cr_assert_str_eq(found.tower, "2");
    differences_of(TARGETS(HIT(2, 7, 1)),
                   TARGETS("{\"tower\":2,\"critter\":7,\"distance\":1,\"locked\":true}"));
    differences_of(TARGETS(""),
                   "{\"type\":\"targets\",\"room\":\"a\",\"tick\":6,\"assignments\":[]}");
}

Test(client, a_reply_cut_at_any_byte_is_a_difference) {
    const char *whole = TARGETS(HIT(1, "a", 5) "," HIT(2, "b", 6));
    for (size_t size = 0; size < strlen(whole); size++) {
        reply_differences found = {0};
        cr_assert(!reply_compare(text(whole), (span){whole, size}, &found), "%zu", size);
    }
}

Test(client, percentiles_are_within_a_hundredth_and_never_too_low) {
    static histogram times, merged;
    cr_assert_eq(histogram_ms_at(&times, 0.99), 0);
    for (uint64_t us = 1; us <= 100000; us++)
        histogram_add(&times, 1000 * us, 1);
    histogram_merge(&merged, &times);
    for (int thousandths = 1; thousandths <= 1000; thousandths++) {
        double got = histogram_ms_at(&merged, thousandths / 1000.0), exact = thousandths / 10.0;
        cr_assert(got >= exact && got <= exact * 1.01 + 0.001, "%g for %g", got, exact);
    }
    histogram_add(&merged, UINT64_MAX, 1);
    cr_assert_eq(histogram_count_under(&merged, UINT64_MAX), 100000);
}
