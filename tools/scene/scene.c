/* Makes the benchmark scenes. */
#include "tools/scene/scene.h"

#include "gpu/rule.h"

const scene scenes[SCENE_COUNT] = {
    {"skirmish", 1, 32, 256, 12},         {"lobby", 2048, 32, 256, 12},
    {"siege", 1, 1024, 65536, 48},        {"horde", 1, 16384, 1048576, 48},
    {"outpost", 1, 8, 1048576, INFINITY},
};

const scene *scene_named(const char *name) {
    for (size_t i = 0; i < SCENE_COUNT; i++) {
        if (strcmp(name, scenes[i].name) == 0)
            return &scenes[i];
    }
    return NULL;
}

uint64_t scene_random_bits(uint64_t *generator) {
    return *generator = rule_mix(*generator);
}

double scene_random_between(uint64_t *generator, double low, double high) {
    return low + (high - low) * 0x1p-53 * (double)(scene_random_bits(generator) >> 11);
}

double scene_side(const scene *shape) {
    return 4 * sqrt(shape->critters ? shape->critters : 1);
}

static void scatter(uint32_t count, double side, uint64_t *generator, float *x, float *y) {
    for (uint32_t i = 0; i < count; i++) {
        x[i] = (float)scene_random_between(generator, 0, side);
        y[i] = (float)scene_random_between(generator, 0, side);
    }
}

void scene_place_towers(const scene *shape, uint64_t *generator, float *x, float *y) {
    scatter(shape->towers, scene_side(shape), generator, x, y);
}

void scene_place_critters(const scene *shape, scene_layout layout, uint64_t *generator, float *x,
                          float *y) {
    double side = scene_side(shape);
    if (layout == SCENE_FIELD) {
        scatter(shape->critters, side, generator, x, y);
        return;
    }
    for (uint32_t i = 0; i < shape->critters; i++) {
        double along = scene_random_between(generator, 0, 1);
        double lane = ((double)(scene_random_bits(generator) % 4) + 0.5) / 4;
        double sway = 0.08 * sin(6 * M_PI * along) + scene_random_between(generator, -0.01, 0.01);
        x[i] = (float)(side * along);
        y[i] = (float)(side * (lane + sway));
    }
}

void scene_round_positions(float *x, float *y, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        x[i] = (float)(rint(x[i] * 100.0) / 100);
        y[i] = (float)(rint(y[i] * 100.0) / 100);
    }
}
