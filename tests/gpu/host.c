/* The turns that only the CPU engine takes. */
#include "tests/gpu/fixture.h"

#include "gpu/host/cpu_engine.h"
#include "tools/scene/scene.h"

/* Also makes sure that the engine's estimates still send the room this way. */
static void check_districts(fixture *with, recipe wanted, bool is_culled) {
    parapet_room room = fixture_check_some(with, wanted, 16);
    cpu_engine probe;
    parapet_cpu_init(&probe, parapet_engine_describe(with->engine)->simd);
    parapet_cpu_prepare(&probe, &room);
    cr_assert(probe.indexed);
    cr_assert_gt(probe.candidates.critters.count, CPU_WHOLE_CRITTERS_MAX);
    cr_assert_eq(probe.candidates.place != NULL, is_culled);
    parapet_cpu_trim(&probe);
}

CPU_TEST(a_crowd_is_sorted_a_district_at_a_time) {
    static const layout layouts[] = {LAYOUT_LANES, LAYOUT_LATTICE, LAYOUT_POINT};
    uint32_t critters = CPU_WHOLE_CRITTERS_MAX + 1;
    for (uint32_t i = 0; i < 3; i++) {
        unsigned columns = i == 1 ? WITH_ALL : 0;
        check_districts(with, (recipe){i, 200, critters, layouts[i], columns, false}, false);
    }
}

/* The towers reach a little over half of the map. */
CPU_TEST(what_a_cull_leaves_is_sorted_a_district_at_a_time) {
    unsigned columns = WITH_RANGE | WITH_SHORT_REACH | WITH_POLICY | WITH_HP;
    check_districts(with, (recipe){8, 11000, 1100000, LAYOUT_FIELD, columns, false}, true);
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
    cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
    expect_exact(&room, wanted);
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
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++) {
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
    cr_assert_eq(parapet_target(with->engine, &room, 1), PARAPET_OK);
    cr_assert_eq(room.hits[0].critter, 0);
    expect_exact(&room, wanted);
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
