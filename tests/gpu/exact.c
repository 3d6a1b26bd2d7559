/* Every engine gives the plain loop's answers. */
#include "tests/gpu/fixture.h"

#include "tools/scene/plain.h"
#include "tools/scene/scene.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

ENGINE_TEST(awkward_sizes) {
    static const uint32_t sizes[][2] = {
        {0, 0},   {0, 5},    {5, 0},      {0, 20000},   {1, 1},      {3, 15},     {3, 17},
        {31, 31}, {32, 32},  {33, 33},    {2, 63},      {2, 65},     {65, 255},   {4, 256},
        {4, 257}, {7, 1025}, {200, 4096}, {2100, 4097}, {32, 16385}, {33, 16385}, {1, 70001},
    };
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        recipe wanted = {.seed = i, .towers = sizes[i][0], .critters = sizes[i][1]};
        fixture_check(with, wanted);
        wanted.with = WITH_ALL;
        fixture_check(with, wanted);
    }
}

/* One size for each way of answering: a scan, heats and an index. */
static const uint32_t ways[][2] = {{40, 300}, {9, 17000}, {120, 17000}};

ENGINE_TEST(hard_layouts) {
    static const unsigned columns[] = {0,
                                       WITH_RANGE,
                                       WITH_RANGE | WITH_SHORT_REACH,
                                       WITH_POLICY | WITH_SHOTS,
                                       WITH_ALL,
                                       WITH_ALL | WITH_SHORT_REACH};
    uint64_t seed = 100;
    for (layout shape = 0; shape < LAYOUT_COUNT; shape++) {
        for (size_t way = 0; way < COUNT(ways); way++, seed++) {
            for (size_t i = 0; i < COUNT(columns); i++)
                fixture_check(with,
                              (recipe){seed, ways[way][0], ways[way][1], shape, columns[i], false});
        }
    }
}

static recipe random_recipe(uint64_t seed, uint32_t towers, uint32_t critters) {
    uint64_t generator = seed;
    recipe wanted = {.seed = seed};
    wanted.towers = towers / 2 + scene_random_bits(&generator) % towers;
    wanted.critters = critters / 2 + scene_random_bits(&generator) % critters;
    wanted.layout = scene_random_bits(&generator) % LAYOUT_COUNT;
    wanted.with = scene_random_bits(&generator) & (WITH_ALL | WITH_SHORT_REACH);
    return wanted;
}

ENGINE_TEST(any_mix_of_columns) {
    for (uint64_t seed = 1000; seed < 1060; seed++) {
        recipe wanted = random_recipe(seed, ways[seed % 3][0], ways[seed % 3][1]);
        wanted.pinned = seed % 4 == 0;
        fixture_check(with, wanted);
    }
}

ENGINE_TEST(the_deepest_tree_that_a_test_can_afford) {
    for (unsigned columns = WITH_RANGE; columns <= WITH_ALL; columns += WITH_ALL - WITH_RANGE) {
        recipe wanted = {columns, 400, 64 * 64 * 64 + 1, LAYOUT_LANES, columns, false};
        fixture_check_some(with, wanted, 40);
    }
}

ENGINE_TEST(a_huge_crowd_is_half_out_of_reach) {
    recipe wanted = {8, 4000, 500000, LAYOUT_FIELD, WITH_ALL | WITH_SHORT_REACH, false};
    fixture_check_some(with, wanted, 40);
}

/* Enough for the GPU to take it in many pieces, with large rooms among the small. */
ENGINE_TEST(a_batch_answers_each_room_as_if_alone) {
    enum { ROOMS = 1500 };
    static recipe recipes[ROOMS];
    static parapet_room rooms[ROOMS];
    for (uint32_t i = 0; i < ROOMS; i++) {
        recipes[i] = random_recipe(5000 + i, 4, 400);
        if (i % 500 == 77)
            recipes[i] = random_recipe(5000 + i, i < 1000 ? 90 : 8, 40000);
        recipes[i].towers *= i % 50 != 0;
        recipes[i].pinned = i % 600 < 8;
        rooms[i] = fixture_room(with, recipes[i]);
    }
    cr_assert_eq(parapet_target(with->engine, rooms, ROOMS), PARAPET_OK);
    for (uint32_t i = 0; i < ROOMS; i++)
        expect_exact(&rooms[i], recipes[i]);
}

/* Neighbours share lines of memory, and each batch finds the last one's bytes on the GPU. The sizes
 * make from one piece to several. */
ENGINE_TEST(batches_cut_from_one_block_follow_one_another) {
    enum { ROOMS_MAX = 900, SLAB_BYTES = 8 << 20 };
    static const uint32_t batches[][2] = {{3, WITH_RANGE},   {200, 0},        {350, WITH_RANGE},
                                          {900, WITH_RANGE}, {150, WITH_ALL}, {600, WITH_HP}};
    static recipe recipes[ROOMS_MAX];
    static parapet_room rooms[ROOMS_MAX];
    char *slab = parapet_engine_alloc(with->engine, SLAB_BYTES);
    for (uint32_t batch = 0; batch < COUNT(batches); batch++) {
        with->slab = slab, with->slab_end = slab + SLAB_BYTES;
        for (uint32_t i = 0; i < batches[batch][0]; i++) {
            recipes[i] = random_recipe(batch * ROOMS_MAX + i, i % 40 ? 3 : 70, 500);
            recipes[i].with = batches[batch][1];
            recipes[i].pinned = i % 97 != 96;
            rooms[i] = fixture_room(with, recipes[i]);
        }
        cr_assert_eq(parapet_target(with->engine, rooms, batches[batch][0]), PARAPET_OK);
        for (uint32_t i = 0; i < batches[batch][0]; i++)
            expect_exact(&rooms[i], recipes[i]);
    }
}

ENGINE_TEST(slices_add_up_to_the_whole) {
    static const uint32_t sizes[][2] = {{0, 9}, {40, 0}, {40, 300}, {20, 600000}, {9000, 250000}};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        parapet_room room = fixture_room(with, (recipe){i, sizes[i][0], sizes[i][1], LAYOUT_FIELD,
                                                        WITH_SHOTS | WITH_RANGE, false});
        cr_assert_eq(parapet_prepare(with->engine, &room), PARAPET_OK);
        uint32_t left = room.towers.count, slices = 0;
        for (uint32_t before = left; left > 0; before = left, slices++) {
            cr_assert_eq(parapet_target_slice(with->engine, &left), PARAPET_OK);
            cr_assert_lt(left, before);
        }
        for (uint32_t tower = 0; tower < room.towers.count; tower += 1 + tower / 2)
            cr_assert(plain_agrees(&room, tower));
        cr_assert(room.towers.count < 9000 || slices > 1);

        size_t bytes = (size_t)room.towers.count * room.hits_per_tower * sizeof *room.hits;
        parapet_room whole = room;
        whole.hits = parapet_engine_alloc(with->engine, bytes);
        cr_assert_eq(parapet_target(with->engine, &whole, 1), PARAPET_OK);
        cr_assert_eq(memcmp(room.hits, whole.hits, bytes), 0);
    }
}

/* A race in the reduction, or an answer that depended on the order of atomics, would show here. */
static void repeats_exactly(fixture *with, recipe wanted) {
    parapet_room room = fixture_room(with, wanted);
    size_t bytes = (size_t)room.towers.count * room.hits_per_tower * sizeof *room.hits;
    cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
    expect_exact(&room, wanted);
    const parapet_hit *first = room.hits;
    room.hits = parapet_engine_alloc(with->engine, bytes);
    int same = 0;
    for (int run = 0; run < 1000; run++) {
        memset(room.hits, 0, bytes);
        same += parapet_target(with->engine, &room, 1) == PARAPET_OK &&
                memcmp(room.hits, first, bytes) == 0;
    }
    cr_assert_eq(same, 1000);
}

ENGINE_TEST(a_thousand_runs_give_the_same_bytes) {
    bool on_gpu = parapet_engine_describe(with->engine)->has_cuda;
    repeats_exactly(with, (recipe){1, 300, on_gpu ? 3000 : 100, LAYOUT_LATTICE, WITH_RANGE, false});
    if (on_gpu) {
        repeats_exactly(with, (recipe){2, 500, 40000, LAYOUT_LATTICE, WITH_ALL, false});
        repeats_exactly(with, (recipe){3, 20, 40000, LAYOUT_LATTICE, WITH_ALL, false});
    }
}
