/* The benchmark scenes, as seeded columns. docs/performance.md describes them. */
#ifndef PARAPET_TOOLS_SCENE_H
#define PARAPET_TOOLS_SCENE_H

#include <stddef.h>
#include <stdint.h>

typedef struct scene {
    const char *name;
    uint32_t rooms, towers, critters; /* towers and critters are those of one room */
    float range;
} scene;

enum { SCENE_COUNT = 5 };
extern const scene scenes[SCENE_COUNT];

/* NULL if there is no such scene. */
const scene *scene_named(const char *name);

typedef enum scene_layout { SCENE_LANES, SCENE_FIELD } scene_layout;

/* A random generator is any uint64_t: its seed, at first. */
uint64_t scene_random_bits(uint64_t *generator);
double scene_random_between(uint64_t *generator, double low, double high);

/* The map is a square from the origin. */
double scene_side(const scene *shape);

/* These fill in one room's positions. */
void scene_place_towers(const scene *shape, uint64_t *generator, float *x, float *y);
void scene_place_critters(const scene *shape, scene_layout layout, uint64_t *generator, float *x,
                          float *y);

/* To hundredths, since games send only a few decimals. */
void scene_round_positions(float *x, float *y, uint32_t count);

#endif
