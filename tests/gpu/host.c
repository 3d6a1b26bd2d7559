/* The turns that only the CPU engine takes. */
#include "tests/gpu/fixture.h"

#include "gpu/host/cpu_engine.h"
#include "tools/scene/scene.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static cpu_engine engine_like(const fixture *with) {
    cpu_engine engine;
    parapet_cpu_init(&engine, parapet_engine_describe(with->engine)->simd);
    return engine;
}

static cpu_route route_taken(const fixture *with, const parapet_room *room) {
    cpu_engine probe = engine_like(with);
    parapet_cpu_prepare(&probe, room);
    cpu_route route = probe.route;
    parapet_cpu_trim(&probe);
    return route;
}

/* Takes the route whatever it costs, with a few cells along the crowd's longer axis. */
static cpu_plan plan_for(const fixture *with, const parapet_room *room, cpu_route route,
                         uint64_t cells_along) {
    cpu_survey seen = engine_like(with).kernels->survey(room, CPU_SAMPLES_MAX);
    float size = fmaxf(seen.length[0], seen.length[1]) / (float)cells_along;
    cpu_plan plan = {.route = route, .fallback = route == CPU_STREAM ? CPU_INDEX : route};
    plan.bands = (cpu_bands_plan){.cells = mesh_sized(&seen.fitted, size / 12, size / 3),
                                  .radius_max = seen.radius_max};
    plan.stream = (cpu_stream_plan){.post_cells = mesh_sized(&seen.fitted, size, size),
                                    .map_cells = mesh_sized(&seen.fitted, size / 20, size / 20),
                                    .steps_max = SIZE_MAX,
                                    .radius_max = seen.radius_max};
    plan.stream.posts_max = mesh_cell_count(&plan.stream.post_cells) * (1 + room->towers.count / 3);
    return plan;
}

/* Says which route answered the room in the end. */
static cpu_route answer_by(const fixture *with, const parapet_room *room, cpu_plan plan) {
    cpu_engine engine = engine_like(with);
    memset(room->hits, 0xA5, room_hit_bytes(room));
    parapet_cpu_follow(&engine, room, &plan);
    parapet_cpu_answer(&engine, room, 0, room->towers.count);
    cpu_route route = engine.route;
    parapet_cpu_trim(&engine);
    return route;
}

/* By the engine's own choice, and then by each of the routes that rest on a survey. */
static void check_each_way(fixture *with, const parapet_room *room, recipe made_from) {
    cr_assert_eq(parapet_target(with->engine, room, 1), PARAPET_OK);
    expect_exact(room, made_from);
    for (cpu_route route = CPU_BANDS; route <= CPU_STREAM; route++) {
        cpu_plan plan = plan_for(with, room, route, 1 + made_from.seed % 12);
        cr_assert_eq(answer_by(with, room, plan), route);
        expect_exact(room, made_from);
    }
}

CPU_TEST(bands_and_streams_are_exact_on_any_layout) {
    /* On both sides of a sample's run, of a batch and of a sweep's stride. */
    static const uint32_t critters[] = {1, 15, 16, 17, 255, 257, 272, 273, 1791, 1793, 5000};
    for (uint64_t seed = 0, generator = 2; seed < 30 * LAYOUT_COUNT; seed++) {
        unsigned columns = seed % 3 ? scene_random_bits(&generator) & WITH_ALL : 0;
        columns |= seed % 5 ? WITH_RANGE | WITH_SHORT_REACH : 0;
        uint32_t towers = 1 + scene_random_bits(&generator) % 70;
        recipe wanted = {seed,
                         towers,
                         critters[scene_random_bits(&generator) % COUNT(critters)],
                         seed % LAYOUT_COUNT,
                         columns,
                         false};
        parapet_room room = fixture_room(with, wanted);
        check_each_way(with, &room, wanted);
    }
}

CPU_TEST(short_ranges_in_a_big_crowd_are_streamed) {
    static const layout layouts[] = {LAYOUT_FIELD, LAYOUT_LANES, LAYOUT_OUTLIER, LAYOUT_TWO_ARENAS};
    static const unsigned columns[] = {0, WITH_POLICY | WITH_HP | WITH_CRITTER_Z, WITH_ALL};
    for (uint64_t seed = 0; seed < COUNT(layouts) * COUNT(columns); seed++) {
        unsigned wanted = columns[seed % COUNT(columns)] | WITH_RANGE | WITH_SHORT_REACH;
        recipe big = {seed, 60, 100000, layouts[seed % COUNT(layouts)], wanted, false};
        parapet_room room = fixture_check_some(with, big, 30);
        cr_assert_eq(route_taken(with, &room), CPU_STREAM, "seed %d", (int)seed);
    }
}

CPU_TEST(many_short_ranges_are_searched_in_bands) {
    enum { SHORT = WITH_RANGE | WITH_SHORT_REACH };
    static const recipe recipes[] = {
        {0, 3000, 20000, LAYOUT_FIELD, SHORT, false},
        {1, 3000, 20000, LAYOUT_LANES, SHORT, false},
        {2, 3000, 20000, LAYOUT_LANES, SHORT | WITH_HP | WITH_CRITTER_Z | WITH_MIN_RANGE, false},
    };
    for (size_t i = 0; i < COUNT(recipes); i++) {
        parapet_room room = fixture_check_some(with, recipes[i], 200);
        cr_assert_eq(route_taken(with, &room), CPU_BANDS, "recipe %zu", i);
    }
}

CPU_TEST(a_stream_that_runs_over_hands_the_room_to_an_index) {
    recipe wanted = {3, 100, 9000, LAYOUT_FIELD, WITH_RANGE | WITH_POLICY, false};
    parapet_room room = fixture_room(with, wanted);
    cpu_plan ample = plan_for(with, &room, CPU_STREAM, 4), too_little[] = {ample, ample, ample};
    too_little[0].stream.posts_max = mesh_cell_count(&ample.stream.post_cells) + 3;
    too_little[1].stream.steps_max = 100;    /* within the sample */
    too_little[2].stream.steps_max = 300000; /* after it */
    for (size_t i = 0; i < COUNT(too_little); i++) {
        cr_assert_eq(answer_by(with, &room, too_little[i]), CPU_INDEX);
        expect_exact(&room, wanted);
    }
}

/* The second crowd is so large that an index of its own would take the towers by cell. */
CPU_TEST(bands_that_run_over_hand_the_other_towers_to_an_index) {
    static const recipe recipes[] = {
        {1, 203, 3000, LAYOUT_FIELD, WITH_ALL | WITH_SHORT_REACH, false},
        {2, 70, CPU_CACHED_CRITTERS_MAX + 1, LAYOUT_FIELD, WITH_RANGE, false},
    };
    for (size_t i = 0; i < COUNT(recipes); i++) {
        parapet_room room = fixture_room(with, recipes[i]);
        cpu_plan plan = plan_for(with, &room, CPU_BANDS, 5);
        plan.bands.pair_ns = 1; /* and no time is allowed */
        cpu_engine engine = engine_like(with);
        parapet_cpu_follow(&engine, &room, &plan);
        for (uint32_t first = 0; first < room.towers.count; first += 21)
            parapet_cpu_answer(&engine, &room, first, lesser(first + 21, room.towers.count));
        cr_assert_eq(engine.route, CPU_INDEX);
        expect_exact(&room, recipes[i]);
        parapet_cpu_trim(&engine);
    }
}

static cpu_plan own_plan(const fixture *with, const parapet_room *room) {
    cpu_plan plan;
    parapet_cpu_plan(room, engine_like(with).kernels, CPU_SAMPLES_MAX, &plan);
    return plan;
}

/* As when a wave spawns. Each of the few towers in range ties on every critter. */
CPU_TEST(bands_give_up_on_a_stack_that_the_survey_missed) {
    recipe wanted = {4,    1500, 20000, LAYOUT_FIELD, WITH_RANGE | WITH_SHOTS | WITH_SHORT_REACH,
                     false};
    parapet_room room = fixture_room(with, wanted);
    cpu_plan plan = own_plan(with, &room);
    cr_assert_eq(answer_by(with, &room, plan), CPU_BANDS);
    for (uint32_t i = 0; i < wanted.critters; i++)
        ((float *)room.critters.x)[i] = ((float *)room.critters.y)[i] = 50;
    for (uint32_t i = 0; i < wanted.towers; i += 50)
        ((float *)room.towers.x)[i] = ((float *)room.towers.y)[i] = 51;
    cr_assert_eq(answer_by(with, &room, plan), CPU_INDEX);
    expect_exact(&room, wanted);
}

CPU_TEST(one_giant_sends_a_room_to_the_index) {
    enum { COLUMNS = WITH_RANGE | WITH_RADIUS | WITH_SHORT_REACH };
    static const recipe recipes[] = {{5, 1000, 100000, LAYOUT_FIELD, COLUMNS, false},
                                     {6, 3000, 20000, LAYOUT_LANES, COLUMNS, false}};
    for (size_t i = 0; i < COUNT(recipes); i++) {
        parapet_room room = fixture_room(with, recipes[i]);
        float *radius =
            memset((float *)room.critters.radius, 0, room.critters.count * sizeof(float));
        cr_assert_eq(own_plan(with, &room).route, i ? CPU_BANDS : CPU_STREAM);
        radius[7777] = 1000;
        cr_assert_eq(own_plan(with, &room).route, CPU_INDEX);
    }
}

/* A server counts on these figures. The engine reserves a quarter more, which it does not touch. */
CPU_TEST(a_room_stays_within_its_memory) {
    enum { CRITTERS = 40000, SHORT = WITH_RANGE | WITH_SHORT_REACH };
    static const unsigned columns[] = {SHORT, SHORT | WITH_SHOTS | WITH_HP, WITH_HP | WITH_LAYERS,
                                       SHORT | WITH_ALL};
    for (uint64_t seed = 0; seed < COUNT(columns) * LAYOUT_COUNT * 3; seed++) {
        recipe wanted = {seed,
                         CRITTERS / (16 + seed % 3 * 8),
                         CRITTERS,
                         seed % LAYOUT_COUNT,
                         columns[seed % COUNT(columns)],
                         false};
        parapet_room room = fixture_room(with, wanted);
        cpu_engine engine = engine_like(with);
        parapet_cpu_prepare(&engine, &room);
        size_t each = critters_column_count(&room.critters) <= 4 ? 32 : 48;
        size_t tables = engine.route == CPU_INDEX ? 2 * CRITTERS : 0; /* the cells of a sort */
        cr_assert_leq(engine.memory.bytes / 5 * 4,
                      each * CRITTERS + 8 * wanted.towers + tables + 64, "seed %d", (int)seed);
        parapet_cpu_trim(&engine);
    }
}

Test(estimate, knows_a_stream_and_needs_no_values) {
    fixture with = fixture_open(PARAPET_ENGINE_CPU, PARAPET_SIMD_BASELINE);
    recipe wanted = {1, 500, 300000, LAYOUT_FIELD, WITH_RANGE | WITH_SHORT_REACH, false};
    parapet_room room = fixture_room(&with, wanted), bare = room;
    bare.towers.x = bare.towers.y = bare.critters.x = bare.critters.y = NULL;
    cr_assert_lt(2 * parapet_estimate_cpu_ns(&room), parapet_estimate_cpu_ns(&bare));
    fixture_close(&with);
}

CPU_TEST(a_crowd_is_sorted_a_district_at_a_time) {
    static const layout layouts[] = {LAYOUT_LANES, LAYOUT_LATTICE, LAYOUT_POINT};
    for (uint32_t i = 0; i < COUNT(layouts); i++) {
        recipe wanted = {i,    300, CPU_WHOLE_CRITTERS_MAX + 1, layouts[i], i == 1 ? WITH_ALL : 0,
                         false};
        parapet_room room = fixture_check_some(with, wanted, 16);
        cr_assert_eq(route_taken(with, &room), CPU_INDEX);
    }
}

static void move_to_arenas(const float *x, const float *y, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        ((float *)x)[i] += 1e5F * (float)(i % 10);
        ((float *)y)[i] += 1e5F * (float)(i * 7 % 10);
    }
}

/* The first sort leaves each arena in one cell, whose leaves would all be as wide as the arena. */
CPU_TEST(many_arenas_are_each_sorted_again) {
    for (uint64_t seed = 0; seed < 6; seed += 2) {
        recipe wanted = {seed, 300, 30011, LAYOUT_FIELD, seed ? WITH_ALL : 0, false};
        parapet_room room = fixture_room(with, wanted);
        move_to_arenas(room.towers.x, room.towers.y, wanted.towers);
        move_to_arenas(room.critters.x, room.critters.y, wanted.critters);
        cpu_engine engine = engine_like(with);
        parapet_cpu_follow(&engine, &room, &(cpu_plan){.route = CPU_INDEX, .fallback = CPU_INDEX});
        parapet_cpu_answer(&engine, &room, 0, wanted.towers);
        expect_exact(&room, wanted);
        const tree_level *leaves = &engine.index.level[1];
        uint32_t narrow = 0, count = tree_rows(&engine.index, 1);
        for (uint32_t i = 0; i < count; i++)
            narrow += leaves->high.critters.x[i] - leaves->low.critters.x[i] < 300;
        cr_assert_gt(narrow, count / 2);
        parapet_cpu_trim(&engine);
    }
}

CPU_TEST(the_dead_do_not_spoil_the_bound_for_weakest) {
    recipe wanted = {8, 200, 9000, LAYOUT_FIELD, WITH_HP | WITH_POLICY, false};
    parapet_room room = fixture_room(with, wanted);
    for (uint32_t i = 0; i < wanted.critters; i++) { /* some leaves have nobody alive */
        if (room.critters.x[i] < 100)
            ((float *)room.critters.hp)[i] = -0.0F;
    }
    cpu_engine engine = engine_like(with);
    parapet_cpu_follow(&engine, &room, &(cpu_plan){.route = CPU_INDEX, .fallback = CPU_INDEX});
    parapet_cpu_answer(&engine, &room, 0, wanted.towers);
    expect_exact(&room, wanted);
    for (uint32_t level = 1; level <= engine.index.top; level++) {
        for (uint32_t node = 0; node < tree_rows(&engine.index, level); node++)
            cr_assert_gt(engine.index.level[level].low.critters.hp[node], 0);
    }
    parapet_cpu_trim(&engine);
}

/* A plain scan of up to 16, 32 or 64 critters, by the vectors' width, goes by exact distances. */
CPU_TEST(a_handful_of_any_size_is_answered) {
    for (uint32_t critters = 1; critters <= 66; critters++) {
        for (layout shape = 0; shape < LAYOUT_COUNT; shape++) {
            recipe wanted = {critters, 12, critters, shape, critters % 3 ? WITH_RANGE : 0, false};
            parapet_room room = fixture_check_some(with, wanted, wanted.towers);
            cr_assert_eq(route_taken(with, &room), CPU_SCAN);
        }
    }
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

static float nudged(double value, uint64_t *generator) {
    static const float towards[] = {0, INFINITY};
    uint64_t choice = scene_random_bits(generator) % 3;
    return choice < 2 ? nextafterf((float)value, towards[choice]) : (float)value;
}

/* Moves the points to `distance` from a centre whose coordinates make differences round. */
static void put_on_sphere(const float *const axes[3], uint32_t count, double distance, double scale,
                          uint64_t *generator) {
    for (uint32_t i = 0; i < count; i++) {
        double way[3] = {0};
        for (size_t axis = 0; axis < 3 && axes[axis]; axis++)
            way[axis] = (double)(int64_t)scene_random_bits(generator);
        double stretch = distance / hypot(hypot(way[0], way[1]), way[2]);
        for (size_t axis = 0; axis < 3 && axes[axis]; axis++)
            ((float *)axes[axis])[i] = (float)((0.0137 + way[axis] * stretch) * scale);
    }
}

/* Sets each tower's range or min_range within a last bit of some critter's distance. */
static void put_edges_on_critters(const parapet_room *room, uint64_t *generator) {
    float *range = (float *)room->towers.range, *min_range = (float *)room->towers.min_range;
    for (uint32_t t = 0; range && t < room->towers.count; t++) {
        uint32_t c = scene_random_bits(generator) % room->critters.count;
        range[t] = nudged(parapet_judge(room, t, c).distance, generator);
        if (min_range)
            min_range[t] = t % 2 ? 0 : range[t];
        if (min_range && t % 4 == 0)
            range[t] = INFINITY;
    }
}

/* Estimates put these distances in the wrong order, and on the wrong side of the ranges. */
static void check_sphere(fixture *with, recipe wanted, double scale) {
    uint64_t generator = wanted.seed;
    parapet_room room = fixture_room(with, wanted);
    const parapet_towers *towers = &room.towers;
    const parapet_critters *critters = &room.critters;
    put_on_sphere((const float *[]){towers->x, towers->y, towers->z}, towers->count, 3e-7, scale,
                  &generator);
    put_on_sphere((const float *[]){critters->x, critters->y, critters->z}, critters->count, 1,
                  scale, &generator);
    if (critters->radius)
        memset((float *)critters->radius, 0, critters->count * sizeof(float));
    put_edges_on_critters(&room, &generator);
    check_each_way(with, &room, wanted);
}

CPU_TEST(distances_a_last_bit_apart_are_told_apart) {
    enum { IN_SPACE = WITH_TOWER_Z | WITH_CRITTER_Z, IN_RING = WITH_RANGE | WITH_MIN_RANGE };
    static const unsigned columns[] = {0,
                                       WITH_RANGE,
                                       IN_SPACE | WITH_POLICY,
                                       IN_SPACE | WITH_POLICY | WITH_SHOTS,
                                       IN_SPACE | IN_RING | WITH_RADIUS,
                                       IN_RING | WITH_POLICY | WITH_SHOTS,
                                       WITH_ALL};
    /* The squares of the last two are near ESTIMATE_FLOOR, and subnormal. */
    static const double scales[] = {16, 11.3, 1e-15, 1e-21};
    static const uint32_t critters[] = {7, 60, 600, 3000};
    uint64_t seed = 0;
    for (size_t i = 0; i < COUNT(columns); i++) {
        for (size_t mix = 0; mix < 16; mix++, seed++)
            check_sphere(with,
                         (recipe){seed, 100, critters[mix % 4], LAYOUT_FIELD, columns[i], false},
                         scales[mix / 4]);
    }
}

/* The critters are beyond the range by so little that the rule's subtraction loses it. */
CPU_TEST(a_cull_keeps_what_rounding_brings_into_range) {
    recipe wanted = {0, 40, 17000, LAYOUT_FIELD, WITH_RANGE, false};
    parapet_room room = fixture_room(with, wanted);
    for (uint32_t i = 0; i < wanted.critters; i++) {
        ((float *)room.critters.x)[i] = -1e-14F - room.critters.x[i] * 1e-17F;
        ((float *)room.critters.y)[i] *= 1e-17F;
    }
    for (uint32_t i = 0; i < wanted.towers; i++) {
        ((float *)room.towers.x)[i] = ((float *)room.towers.range)[i] = 1024;
        ((float *)room.towers.y)[i] = 0;
    }
    check_each_way(with, &room, wanted);
    cr_assert_eq(room.hits[0].critter, 0);
}

static void spoil(const float *column, uint32_t count, uint64_t *generator) {
    static const float unlawful[] = {NAN, -NAN, INFINITY, -INFINITY, 0x1p60F, -3e38F};
    for (uint32_t i = 0; column && i <= count / 8; i++) {
        float *value = (float *)column + scene_random_bits(generator) % count;
        *value = unlawful[scene_random_bits(generator) % 6];
    }
}

static void expect_hits_within(const parapet_room *room, uint64_t seed) {
    for (uint32_t i = 0; i < room->towers.count * room->hits_per_tower; i++) {
        uint32_t critter = room->hits[i].critter;
        cr_assert(critter < room->critters.count || critter == PARAPET_NO_CRITTER, "seed %llu",
                  (unsigned long long)seed);
    }
}

CPU_TEST(unlawful_values_name_no_critter_outside_the_room) {
    static const uint32_t critters[] = {1, 11, 301, 9001, 30001};
    for (uint64_t seed = 0, generator = 1; seed < 60; seed++) {
        unsigned columns = seed % 4 > 1 ? scene_random_bits(&generator) & WITH_ALL : WITH_RANGE;
        recipe wanted = {seed,
                         150,
                         critters[seed % 5],
                         LAYOUT_FIELD,
                         columns | (seed % 3 ? WITH_SHORT_REACH : 0),
                         false};
        parapet_room room = fixture_room(with, wanted);
        const cpu_plan plans[] = {plan_for(with, &room, CPU_BANDS, 3),
                                  plan_for(with, &room, CPU_STREAM, 3)};
        spoil(room.towers.x, wanted.towers, &generator);
        spoil(room.towers.z, wanted.towers, &generator);
        spoil(room.towers.range, wanted.towers, &generator);
        for (uint32_t column = seed % 2 ? COLUMN_X : COLUMN_HP; column < COLUMN_LAYERS; column++)
            spoil((float *)critters_column(&room.critters, column), wanted.critters, &generator);
        cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
        expect_hits_within(&room, seed);
        for (size_t i = 0; i < COUNT(plans); i++) {
            cr_assert_eq(answer_by(with, &room, plans[i]), plans[i].route);
            expect_hits_within(&room, seed);
        }
    }
}
