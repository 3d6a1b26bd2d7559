/* Seeded rooms, and tests that run once on each engine. */
#ifndef PARAPET_TESTS_GPU_FIXTURE_H
#define PARAPET_TESTS_GPU_FIXTURE_H

#include "gpu/parapet.h"

#include <criterion/criterion.h>

typedef enum layout {
    LAYOUT_FIELD,
    LAYOUT_LANES,
    LAYOUT_LATTICE, /* whole numbers, so that ties are common */
    LAYOUT_POINT,
    LAYOUT_LINE,
    LAYOUT_OUTLIER,
    LAYOUT_TWO_ARENAS,
    LAYOUT_FAR_TOWERS,
    LAYOUT_RING, /* around the towers: distances differ only in their last bits */
    LAYOUT_TINY, /* squares underflow in float32 */
    LAYOUT_VAST, /* out to the limit of coordinates */
    LAYOUT_COUNT,
} layout;

/* Which optional columns a room has. */
enum {
    WITH_RANGE = 1 << 0, /* from 0 to unlimited in one room */
    WITH_MIN_RANGE = 1 << 1,
    WITH_MASK = 1 << 2,
    WITH_POLICY = 1 << 3,
    WITH_SHOTS = 1 << 4,
    WITH_TOWER_Z = 1 << 5,
    WITH_CRITTER_Z = 1 << 6,
    WITH_HP = 1 << 7,
    WITH_PROGRESS = 1 << 8,
    WITH_RADIUS = 1 << 9, /* one of them giant */
    WITH_LAYERS = 1 << 10,
    WITH_PRIORITY = 1 << 11,
    WITH_ALL = (1 << 12) - 1,
    WITH_SHORT_REACH =
        1 << 12, /* no range or radius is long, so that many critters are out of reach */
};

typedef struct recipe {
    uint64_t seed;
    uint32_t towers, critters;
    layout layout;
    unsigned with;
    bool pinned; /* in the engine's memory; otherwise each column is a heap block of its own */
} recipe;

/* An engine, and the memory of the rooms made for it. */
typedef struct fixture {
    parapet_engine *engine;
    void **blocks;
    size_t block_count;
    char *slab, *slab_end; /* if a test sets these, pinned columns are cut from here in turn */
} fixture;

/* Skips the test if this machine lacks the GPU or the instructions. */
fixture fixture_open(parapet_engine_kind kind, parapet_simd simd);
void fixture_close(fixture *self);

/* The hits start as garbage. */
parapet_room fixture_room(fixture *self, recipe wanted);

/* Fails the test unless every tower agrees with the plain loop. */
void expect_exact(const parapet_room *room, recipe made_from);

/* Makes the room, targets it and expects it to be exact. */
void fixture_check(fixture *self, recipe wanted);

/* The same for a room too large for the plain loop: only its first towers are checked. */
parapet_room fixture_check_some(fixture *self, recipe wanted, uint32_t towers);

#define ON_ENGINE(suite, name, kind, simd)                                                         \
    Test(suite, name, .timeout = 600) {                                                            \
        fixture with = fixture_open(kind, simd);                                                   \
        name(&with);                                                                               \
        fixture_close(&with);                                                                      \
    }

/* These are followed by a body, which has `with`. */
#define CPU_TEST(name)                                                                             \
    static void name(fixture *with);                                                               \
    ON_ENGINE(baseline, name, PARAPET_ENGINE_CPU, PARAPET_SIMD_BASELINE)                           \
    ON_ENGINE(avx2, name, PARAPET_ENGINE_CPU, PARAPET_SIMD_AVX2)                                   \
    ON_ENGINE(avx512, name, PARAPET_ENGINE_CPU, PARAPET_SIMD_AVX512)                               \
    static void name(fixture *with)

#define ENGINE_TEST(name)                                                                          \
    static void name(fixture *with);                                                               \
    ON_ENGINE(cuda, name, PARAPET_ENGINE_CUDA, PARAPET_SIMD_BASELINE)                              \
    CPU_TEST(name)

#endif
