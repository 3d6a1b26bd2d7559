/* The rule's corner cases, and the library's manners. */
#include "tests/gpu/fixture.h"

#include <math.h>
#include <string.h>

static const float origin[] = {0};

static parapet_room duel(const float x[2], const float y[2], parapet_hit *hit) {
    return (parapet_room){.towers = {.count = 1, .x = origin, .y = origin},
                          .critters = {.count = 2, .x = x, .y = y},
                          .hits_per_tower = 1,
                          .hits = hit};
}

static uint32_t winner(fixture *with, const parapet_room *room) {
    cr_assert_eq(parapet_target(with->engine, room, 1), PARAPET_OK);
    return room->hits->critter;
}

ENGINE_TEST(distances_equal_in_float32_are_told_apart) {
    parapet_hit hit;
    const float x[] = {4096, 4096}, y[] = {1, 0};
    parapet_room room = duel(x, y, &hit);
    cr_assert_eq(winner(with, &room), 1);
    cr_assert_eq(hit.distance, 4096);
}

ENGINE_TEST(a_tie_goes_to_the_lowest_place) {
    parapet_hit hit;
    const float x[] = {5, 3}, y[] = {0, 4};
    parapet_room room = duel(x, y, &hit);
    cr_assert_eq(winner(with, &room), 0);
}

ENGINE_TEST(range_includes_its_edge_and_no_more) {
    parapet_hit hit;
    const float x[] = {9, 3}, y[] = {9, 4};
    float range = 5;
    parapet_room room = duel(x, y, &hit);
    room.towers.range = &range;
    cr_assert_eq(winner(with, &room), 1);
    range = nextafterf(5, 0);
    cr_assert_eq(winner(with, &room), PARAPET_NO_CRITTER);
}

ENGINE_TEST(values_outside_the_contract_are_safe) {
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, -NAN};
    static const uint32_t sizes[][2] = {{40, 300}, {9, 17000}, {120, 17000}};
    for (uint32_t i = 0; i < 12; i++) {
        parapet_room room = fixture_room(with, (recipe){i, sizes[i % 3][0], sizes[i % 3][1],
                                                        LAYOUT_FIELD, i % 2 ? WITH_ALL : 0, false});
        for (uint32_t row = 0; row < room.critters.count; row += i < 6 ? 1 : 5)
            ((float *)room.critters.x)[row] = wild[row % 6];
        for (uint32_t row = 0; row < room.towers.count; row += 2) {
            ((float *)room.towers.y)[row] = wild[row / 2 % 6];
            if (room.towers.shots)
                ((uint8_t *)room.towers.shots)[row] = ((uint8_t *)room.towers.policy)[row] = 200;
        }
        cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
        uint32_t strays = 0;
        for (uint32_t at = 0; at < room.towers.count * room.hits_per_tower; at++)
            strays += room.hits[at].critter >= room.critters.count &&
                      room.hits[at].critter != PARAPET_NO_CRITTER;
        cr_assert_eq(strays, 0);
    }
}

ENGINE_TEST(a_trimmed_engine_works_on) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        fixture_check(with, (recipe){seed, 120, 17000, LAYOUT_LANES, WITH_RANGE, false});
        parapet_engine_trim(with->engine);
    }
}

ENGINE_TEST(a_batch_stops_at_a_malformed_room) {
    recipe small = {.towers = 2, .critters = 2};
    parapet_room good = fixture_room(with, small), bad[] = {good, good, good, good, good};
    uint32_t untouched = good.hits->critter;
    recipe before[] = {small, {.towers = 40, .critters = 17000}, {.towers = 4, .critters = 17000}};
    bad[0].hits = NULL;
    bad[1].hits_per_tower = 0;
    bad[2].hits_per_tower = PARAPET_SHOTS_MAX + 1;
    bad[3].critters.y = NULL;
    bad[4].critters.count = PARAPET_CRITTERS_MAX + 1;
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        parapet_room batch[] = {fixture_room(with, before[i % 3]), bad[i], good};
        cr_assert_eq(parapet_target(with->engine, batch, 3), PARAPET_INVALID_ARGUMENT);
        expect_exact(&batch[0], before[i % 3]);
        cr_assert_eq(parapet_target(with->engine, &bad[i], 1), PARAPET_INVALID_ARGUMENT);
        cr_assert_eq(parapet_prepare(with->engine, &bad[i]), PARAPET_INVALID_ARGUMENT);
    }
    cr_assert_eq(good.hits->critter, untouched, "a room after the bad one was answered");
    cr_assert_eq(parapet_engine_describe(with->engine)->cuda_faults, 0);
}

ENGINE_TEST(a_slice_needs_a_prepared_room) {
    parapet_room room = fixture_room(with, (recipe){.towers = 2, .critters = 2});
    uint32_t left;
    cr_assert_eq(parapet_target_slice(with->engine, &left), PARAPET_INVALID_ARGUMENT);
    cr_assert_eq(parapet_prepare(with->engine, &room), PARAPET_OK);
    parapet_engine_trim(with->engine);
    cr_assert_eq(parapet_target_slice(with->engine, &left), PARAPET_INVALID_ARGUMENT);
    cr_assert_eq(left, 0);
}

Test(engine, without_the_gpu_cuda_fails_and_auto_says_why) {
    parapet_engine *engine = NULL;
    parapet_engine_config config = {.kind = PARAPET_ENGINE_CUDA, .device = 9999};
    cr_assert_eq(parapet_engine_create(&config, &engine), PARAPET_NO_GPU);
    config.kind = PARAPET_ENGINE_AUTO;
    cr_assert_eq(parapet_engine_create(&config, &engine), PARAPET_OK);
    cr_assert_not(parapet_engine_describe(engine)->has_cuda);
    cr_assert(strstr(parapet_engine_describe(engine)->description, parapet_gpu_problem(9999)));
    parapet_engine_destroy(engine);
}

Test(cuda, auto_keeps_small_work_on_the_cpu) {
    fixture with = fixture_open(PARAPET_ENGINE_AUTO, PARAPET_SIMD_BASELINE);
    fixture_check(&with, (recipe){.towers = 32, .critters = 256});
    cr_assert_not(parapet_engine_describe(with.engine)->last_call_on_cuda);
    fixture_check(&with, (recipe){.towers = 200, .critters = 65536});
    cr_assert(parapet_engine_describe(with.engine)->last_call_on_cuda);
    fixture_close(&with);
}

Test(engine, judge_names_why_a_critter_is_not_eligible) {
    const float x[] = {3, 3, 3, 1, 9}, y[] = {4, 4, 4, 0, 0}, hp[] = {1, 0, 1, 1, 1};
    const uint32_t layers[] = {1, 1, 2, 1, 1}, mask = 1;
    const float min_range = 2, range = 5;
    parapet_room room = {
        .towers = {1, origin, origin, .range = &range, .min_range = &min_range, .mask = &mask},
        .critters = {5, x, y, .hp = hp, .layers = layers},
        .hits_per_tower = 1};
    for (uint32_t critter = 0; critter < 5; critter++)
        cr_assert_eq(parapet_judge(&room, 0, critter).eligibility, (parapet_eligibility)critter);
    cr_assert_eq(parapet_judge(&room, 0, 0).distance, 5);
}
