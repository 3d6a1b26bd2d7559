/* Makes the engine tests' rooms. */
#include "tests/gpu/fixture.h"

#include "tools/scene/plain.h"
#include "tools/scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

fixture fixture_open(parapet_engine_kind kind, parapet_simd simd) {
    if (kind != PARAPET_ENGINE_CPU && parapet_gpu_problem(0))
        cr_skip_test("%s", parapet_gpu_problem(0));
    fixture self = {0};
    parapet_engine_config config = {.kind = kind, .simd_max = simd};
    cr_assert_eq(parapet_engine_create(&config, &self.engine), PARAPET_OK);
    if (parapet_engine_describe(self.engine)->simd != simd) {
        fixture_close(&self);
        cr_skip_test("this processor lacks the instructions");
    }
    return self;
}

void fixture_close(fixture *self) {
    parapet_engine_destroy(self->engine);
    while (self->block_count)
        free(self->blocks[--self->block_count]);
    free(self->blocks);
}

static void *take(fixture *self, bool pinned, size_t bytes) {
    if (pinned && self->slab) {
        char *column = self->slab;
        self->slab += (bytes + 3) / 4 * 4;
        cr_assert(self->slab <= self->slab_end);
        return column;
    }
    if (pinned)
        return parapet_engine_alloc(self->engine, bytes);
    void **blocks = realloc(self->blocks, (self->block_count + 1) * sizeof *blocks);
    void *block = malloc(bytes ? bytes : 1);
    if (!blocks || !block)
        abort();
    self->blocks = blocks;
    return self->blocks[self->block_count++] = block;
}

typedef struct points {
    uint32_t count;
    float *x, *y, *z;
} points;

static void bend(const points *all, uint32_t i, layout shape, bool is_tower, double side) {
    float *x = &all->x[i], *y = &all->y[i];
    double angle = *x / side * 2 * M_PI;
    switch (shape) {
    case LAYOUT_LATTICE:
        *x = floorf(*x / 4), *y = floorf(*y / 4);
        break;
    case LAYOUT_POINT:
        if (!is_tower || i % 3 == 0)
            *x = 7.25F, *y = 11.5F;
        break;
    case LAYOUT_LINE:
        *y = is_tower ? *y / 16 : 3;
        break;
    case LAYOUT_OUTLIER:
        if (i == all->count / 2)
            *x = -PARAPET_COORDINATE_MAX, *y = PARAPET_COORDINATE_MAX;
        break;
    case LAYOUT_TWO_ARENAS:
        *x += i % 2 ? 1e6F : 0, *y -= i % 2 ? 3e6F : 0;
        break;
    case LAYOUT_FAR_TOWERS:
        *x += is_tower ? 5e6F : 0;
        break;
    case LAYOUT_RING:
        *x = is_tower ? *x * 1e-9F : (float)(12 * cos(angle));
        *y = is_tower ? 0 : (float)(12 * sin(angle));
        break;
    case LAYOUT_TINY:
        *x *= i % 2 ? 1e-24F : 1e-42F, *y *= 1e-24F;
        break;
    case LAYOUT_VAST:
        *x = (float)((*x / side * 2 - 1) * PARAPET_COORDINATE_MAX);
        *y = (float)((*y / side * 2 - 1) * PARAPET_COORDINATE_MAX);
        break;
    default:
        break;
    }
}

typedef struct maker {
    fixture *owner;
    recipe wanted;
    uint64_t generator;
} maker;

/* A column of values drawn from `choices`, or NULL if the recipe does not ask for it. */
static void *draw(maker *make, unsigned feature, uint32_t rows, const void *choices,
                  size_t choices_bytes, size_t width) {
    if (!(make->wanted.with & feature))
        return NULL;
    char *column = take(make->owner, make->wanted.pinned, rows * width);
    for (uint32_t row = 0; row < rows; row++) {
        size_t choice = scene_random_bits(&make->generator) % (choices_bytes / width);
        memcpy(column + row * width, (const char *)choices + choice * width, width);
    }
    return column;
}

#define DRAW(make, feature, rows, type, ...)                                                       \
    draw(make, feature, rows, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), sizeof(type))

static points place(maker *make, bool is_tower) {
    const recipe *wanted = &make->wanted;
    scene shape = {.towers = wanted->towers, .critters = wanted->critters};
    points all = {.count = is_tower ? shape.towers : shape.critters};
    all.x = take(make->owner, wanted->pinned, all.count * sizeof(float));
    all.y = take(make->owner, wanted->pinned, all.count * sizeof(float));
    all.z = DRAW(make, is_tower ? WITH_TOWER_Z : WITH_CRITTER_Z, all.count, float, 0, 0, 0.1F, -3);
    if (is_tower)
        scene_place_towers(&shape, &make->generator, all.x, all.y);
    else
        scene_place_critters(&shape, wanted->layout == LAYOUT_LANES ? SCENE_LANES : SCENE_FIELD,
                             &make->generator, all.x, all.y);
    for (uint32_t i = 0; i < all.count; i++)
        bend(&all, i, wanted->layout, is_tower, scene_side(&shape));
    /* Half the 3-D rooms are played on the plane of x and z, as in Unity. */
    if (all.z && wanted->seed % 2)
        return (points){all.count, all.x, all.z, all.y};
    return all;
}

static parapet_towers make_towers(maker *make) {
    points at = place(make, true);
    uint32_t n = at.count;
    float *range =
        DRAW(make, WITH_RANGE, n, float, 0, 1e-22F, 5, 12, 13, 40.5F, 5e6F, 3e38F, INFINITY);
    for (uint32_t i = 0; range && make->wanted.with & WITH_SHORT_REACH && i < n; i++)
        range[i] = fminf(range[i], 13);
    float *min_range = DRAW(make, WITH_MIN_RANGE, n, float, 0, 0, 1e-22F, 5, 12, 30);
    for (uint32_t i = 0; range && min_range && i < n; i++)
        min_range[i] = fminf(min_range[i], range[i]);
    return (parapet_towers){
        .count = n,
        .x = at.x,
        .y = at.y,
        .z = at.z,
        .range = range,
        .min_range = min_range,
        .mask = DRAW(make, WITH_MASK, n, uint32_t, UINT32_MAX, UINT32_MAX, 0, 1, 6, 1U << 31),
        .policy = DRAW(make, WITH_POLICY, n, uint8_t, 0, 1, 2, 3, 4, 5, 6),
        .shots = DRAW(make, WITH_SHOTS, n, uint8_t, 0, 1, 1, 2, 3, 16),
    };
}

static parapet_critters make_critters(maker *make) {
    points at = place(make, false);
    uint32_t n = at.count;
    float *radius = DRAW(make, WITH_RADIUS, n, float, 0, 0, 0.5F, 7);
    float *progress = DRAW(make, WITH_PROGRESS, n, float, -7.5F, -0.0F, 0, 3, 90);
    int32_t *priority = DRAW(make, WITH_PRIORITY, n, int32_t, -128, -3, 0, 0, 0, 0, 0, 0, 2);
    if (radius && n && !(make->wanted.with & WITH_SHORT_REACH))
        radius[n / 3] = 1e7F;
    if (priority && n)
        priority[n / 5] = 127;
    for (uint32_t i = 0; progress && i < n; i += 2)
        progress[i] *= at.x[i];
    return (parapet_critters){
        .count = n,
        .x = at.x,
        .y = at.y,
        .z = at.z,
        .hp = DRAW(make, WITH_HP, n, float, -1, 0, 1e-40F, 1, 50, 50, 50, 1e6F),
        .progress = progress,
        .radius = radius,
        .layers = DRAW(make, WITH_LAYERS, n, uint32_t, 0, 1, 1, 1, 2, 4, 1U << 31),
        .priority = priority,
    };
}

parapet_room fixture_room(fixture *self, recipe wanted) {
    maker make = {self, wanted, wanted.seed};
    parapet_room room = {.seed = wanted.seed * 77, .tick = wanted.seed % 5};
    room.towers = make_towers(&make);
    room.critters = make_critters(&make);
    room.hits_per_tower = wanted.with & WITH_SHOTS ? PARAPET_SHOTS_MAX : 1;
    size_t hit_bytes = (size_t)wanted.towers * room.hits_per_tower * sizeof *room.hits;
    room.hits = memset(take(self, wanted.pinned, hit_bytes), 0xA5, hit_bytes);
    return room;
}

void expect_exact(const parapet_room *room, recipe made_from) {
    uint32_t tower = 0;
    while (tower < room->towers.count && plain_agrees(room, tower))
        tower++;
    cr_assert_eq(tower, room->towers.count,
                 "tower %u differs: seed %llu, %u towers, %u critters, layout %d, columns %#x",
                 tower, (unsigned long long)made_from.seed, made_from.towers, made_from.critters,
                 made_from.layout, made_from.with);
}

parapet_room fixture_check_some(fixture *self, recipe wanted, uint32_t towers) {
    parapet_room room = fixture_room(self, wanted), some = room;
    cr_assert_eq(parapet_target(self->engine, &room, 1), PARAPET_OK, "%s",
                 parapet_engine_describe(self->engine)->last_fault);
    some.towers.count = towers;
    expect_exact(&some, wanted);
    return room;
}

void fixture_check(fixture *self, recipe wanted) {
    fixture_check_some(self, wanted, wanted.towers);
}
