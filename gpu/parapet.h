/* libparapet: which critter each tower shoots. Columns in, indices and distances out.
 *
 * The answers are exact, and the same on every engine. docs/protocol.md states the rule; where it
 * speaks of ids, the library uses places in the columns. The library never prints or exits. */
#ifndef PARAPET_H
#define PARAPET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PARAPET_API __attribute__((visibility("default")))

#define PARAPET_SHOTS_MAX 16
#define PARAPET_CRITTERS_MAX 16777215U
#define PARAPET_TOWERS_MAX 1048576U
#define PARAPET_COORDINATE_MAX 16777216.0F
#define PARAPET_NO_CRITTER UINT32_MAX

typedef enum parapet_status {
    PARAPET_OK,
    PARAPET_INVALID_ARGUMENT,
    PARAPET_OUT_OF_MEMORY,
    PARAPET_NO_GPU,
    PARAPET_GPU_FAULT,
} parapet_status;

typedef enum parapet_policy {
    PARAPET_NEAREST,
    PARAPET_FARTHEST,
    PARAPET_FIRST,     /* greatest progress */
    PARAPET_LAST,      /* least progress */
    PARAPET_STRONGEST, /* greatest hp */
    PARAPET_WEAKEST,   /* least hp */
    PARAPET_RANDOM,
} parapet_policy;

/* Columns of `count` values. Any but x and y may be NULL, which gives every row the default and is
 * the fastest way to say so. Values are the caller's to check: one outside its stated range, or a
 * NaN, makes the room's answers unspecified, though never unsafe. */
typedef struct parapet_towers {
    uint32_t count;
    const float *x, *y, *z; /* within PARAPET_COORDINATE_MAX of 0; z defaults to 0 */
    const float *range;     /* 0 or more; INFINITY, the default, is unlimited */
    const float *min_range; /* 0, the default, to range */
    const uint32_t *mask;   /* the layers that it can hit; default all */
    const uint8_t *policy;  /* a parapet_policy; default nearest */
    const uint8_t *shots;   /* 0 to the room's hits_per_tower; default 1 */
} parapet_towers;

typedef struct parapet_critters {
    uint32_t count;
    const float *x, *y, *z;
    const float *hp;         /* dead at 0 or below; default 1 */
    const float *progress;   /* default 0 */
    const float *radius;     /* 0, the default, or more */
    const uint32_t *layers;  /* default 1 */
    const int32_t *priority; /* -128 to 127; default 0 */
} parapet_critters;

typedef struct parapet_hit {
    uint32_t critter; /* a place in the critter columns, or PARAPET_NO_CRITTER with distance 0 */
    float distance;
} parapet_hit;

/* One match at one instant. The caller owns everything that it points to. */
typedef struct parapet_room {
    parapet_towers towers;
    parapet_critters critters;
    uint64_t seed, tick;     /* for PARAPET_RANDOM */
    uint32_t hits_per_tower; /* 1 to PARAPET_SHOTS_MAX */
    parapet_hit *hits;       /* out: hits_per_tower for each tower, best first, all written */
} parapet_room;

typedef enum parapet_engine_kind {
    PARAPET_ENGINE_AUTO, /* the GPU where there is one and it gains; the CPU after a GPU fault */
    PARAPET_ENGINE_CUDA,
    PARAPET_ENGINE_CPU,
} parapet_engine_kind;

typedef enum parapet_simd {
    PARAPET_SIMD_BASELINE,
    PARAPET_SIMD_AVX2,
    PARAPET_SIMD_AVX512,
} parapet_simd;

typedef struct parapet_engine_config {
    parapet_engine_kind kind;
    int device;            /* the GPU's number */
    parapet_simd simd_max; /* the widest instructions to use, if the processor has them */
} parapet_engine_config;

typedef struct parapet_engine_info {
    bool has_cuda; /* false again once `auto` has given up on a faulty GPU */
    parapet_simd simd;
    bool last_call_on_cuda;
    uint64_t cuda_faults;
    char description[256]; /* which engine and why: "cpu (AVX2): no CUDA driver is installed" */
    char last_fault[256];  /* empty if there was none */
} parapet_engine_info;

/* Holds the buffers that calls reuse, and starts no threads. One thread may use it at a time; more
 * threads take more engines. An engine costs little until it has met a large room. */
typedef struct parapet_engine parapet_engine;

PARAPET_API parapet_engine_config parapet_engine_config_default(void);

/* On failure there is nothing to free. After PARAPET_NO_GPU, parapet_gpu_problem has the reason. */
PARAPET_API parapet_status parapet_engine_create(const parapet_engine_config *config,
                                                 parapet_engine **engine);
PARAPET_API void parapet_engine_destroy(parapet_engine *engine);

/* The engine owns the result, and keeps it current. */
PARAPET_API const parapet_engine_info *parapet_engine_describe(const parapet_engine *engine);

/* Gives back the buffers that past calls grew, and forgets the prepared room. */
PARAPET_API void parapet_engine_trim(parapet_engine *engine);

/* Memory for columns that the engine reads fastest: with a GPU it is pinned, which saves a copy.
 * It lasts until the engine is destroyed. NULL when there is none to be had. */
PARAPET_API void *parapet_engine_alloc(parapet_engine *engine, size_t bytes);

/* Fills in the hits of every room, and returns when all are there. At a room with an impossible
 * count or a missing column it stops, with PARAPET_INVALID_ARGUMENT. */
PARAPET_API parapet_status parapet_target(parapet_engine *engine, const parapet_room *rooms,
                                          size_t room_count);

/* parapet_target for one room, in slices: the costliest rooms take seconds, and between slices the
 * caller can do other work or give up. The room's columns and hits must stay in place until the
 * last slice. Preparing or targeting anything else with this engine forgets the room. */
PARAPET_API parapet_status parapet_prepare(parapet_engine *engine, const parapet_room *room);

/* Answers some more of the prepared room's towers: at least one, and no more than take a fifth of a
 * second at the very worst. `towers_left` reaches 0 with the last slice, and only then are the
 * hits sure to be there. With no room prepared it gives PARAPET_INVALID_ARGUMENT. */
PARAPET_API parapet_status parapet_target_slice(parapet_engine *engine, uint32_t *towers_left);

/* About how long one CPU core needs for the room, if pruning works as well as it usually does. It
 * may read a small sample of the columns. The worst case is proportional to towers times critters.
 */
PARAPET_API uint64_t parapet_estimate_cpu_ns(const parapet_room *room);

typedef enum parapet_eligibility {
    PARAPET_ELIGIBLE,
    PARAPET_DEAD,
    PARAPET_WRONG_LAYER,
    PARAPET_TOO_CLOSE,
    PARAPET_TOO_FAR,
} parapet_eligibility;

/* Of two eligible critters the one with the lesser `high`, and then `low`, is taken first. */
typedef struct parapet_rank {
    uint64_t high, low;
} parapet_rank;

typedef struct parapet_verdict {
    parapet_eligibility eligibility;
    float distance;
    parapet_rank rank; /* given even if the critter is not eligible */
} parapet_verdict;

/* The rule for one pair: for keeping a lock, or explaining a choice. Needs no engine and
 * no hits. */
PARAPET_API parapet_verdict parapet_judge(const parapet_room *room, uint32_t tower,
                                          uint32_t critter);

/* These return static text. parapet_gpu_problem gives NULL if the GPU is usable. */
PARAPET_API const char *parapet_gpu_problem(int device);
PARAPET_API const char *parapet_status_text(parapet_status status);
PARAPET_API const char *parapet_version(void);

/* Reads "auto", "cuda" or "cpu". */
PARAPET_API bool parapet_engine_kind_from_name(const char *name, parapet_engine_kind *kind);

#ifdef __cplusplus
}
#endif

#endif
