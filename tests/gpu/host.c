/* The turns that only the CPU engine takes. */
#include "tests/gpu/fixture.h"

#include "gpu/host/kernels.h"
#include "tools/scene/scene.h"

static void target_and_check_some(fixture *with, recipe wanted) {
    parapet_room room = fixture_room(with, wanted), some = room;
    cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
    some.towers.count = 16;
    expect_exact(&some, wanted);
}

CPU_TEST(a_crowd_is_sorted_a_district_at_a_time) {
    static const layout layouts[] = {LAYOUT_LANES, LAYOUT_LATTICE, LAYOUT_POINT};
    uint32_t critters = CPU_WHOLE_CRITTERS_MAX + 1;
    for (uint32_t i = 0; i < 3; i++) {
        unsigned columns = i == 1 ? WITH_ALL : 0;
        target_and_check_some(with, (recipe){i, 200, critters, layouts[i], columns, false});
    }
}

/* The towers reach about two thirds of the map. */
CPU_TEST(what_a_cull_leaves_is_sorted_a_district_at_a_time) {
    unsigned columns = WITH_RANGE | WITH_SHORT_REACH | WITH_POLICY | WITH_HP;
    target_and_check_some(with, (recipe){8, 14000, 1100000, LAYOUT_FIELD, columns, false});
}

CPU_TEST(a_squad_of_any_size_is_answered) {
    for (uint32_t towers = 127; towers <= 129; towers++) {
        for (uint32_t critters = 200; critters < 6000; critters *= 5) {
            fixture_check(with,
                          (recipe){towers, towers, critters, LAYOUT_LANES, WITH_RANGE, false});
            fixture_check(with, (recipe){towers, towers, critters, LAYOUT_LANES, WITH_ALL, false});
        }
    }
}

static void spoil(const float *column, uint32_t count, uint64_t *generator) {
    static const float unlawful[] = {NAN, -NAN, INFINITY, -INFINITY, 0x1p60F, -3e38F};
    for (uint32_t i = 0; column && i <= count / 8; i++) {
        float *value = (float *)column + scene_random_bits(generator) % count;
        *value = unlawful[scene_random_bits(generator) % 6];
    }
}

CPU_TEST(unlawful_values_name_no_critter_outside_the_room) {
    for (uint64_t seed = 0, generator = 1; seed < 40; seed++) {
        unsigned columns = seed % 4 ? scene_random_bits(&generator) & WITH_ALL : WITH_RANGE;
        recipe wanted = {seed, 150, seed % 3 ? 9001 : 301, LAYOUT_FIELD, columns, false};
        parapet_room room = fixture_room(with, wanted);
        spoil(room.towers.x, wanted.towers, &generator);
        spoil(room.towers.z, wanted.towers, &generator);
        spoil(room.towers.range, wanted.towers, &generator);
        for (uint32_t column = seed % 2 ? COLUMN_X : COLUMN_HP; column < COLUMN_LAYERS; column++)
            spoil((float *)critters_column(&room.critters, column), wanted.critters, &generator);
        cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
        for (uint32_t i = 0; i < wanted.towers * room.hits_per_tower; i++) {
            uint32_t critter = room.hits[i].critter;
            cr_assert(critter < wanted.critters || critter == PARAPET_NO_CRITTER, "seed %llu",
                      (unsigned long long)seed);
        }
    }
}
