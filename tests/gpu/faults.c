/* Fails each allocation and each CUDA call of the engine in turn. The linker routes them here. */
#include "tests/gpu/fixture.h"

#include <stdlib.h>
#include <string.h>

/* The CUDA runtime's cudaErrorMemoryAllocation and cudaErrorIllegalAddress. */
enum { CUDA_OUT_OF_MEMORY = 2, CUDA_POISONED = 700 };

/* The real runtime allocates too, on threads of its own; those calls are left alone. */
static _Thread_local struct {
    long calls_left; /* the call that takes this to 0 fails */
    int cuda_error;  /* 0 to fail allocations instead */
    bool struck;
    long cuda_blocks;
} fault;

static bool strikes(bool is_cuda) {
    if (is_cuda != (fault.cuda_error != 0))
        return false;
    bool now = --fault.calls_left == 0;
    fault.struck |= now;
    return now || (fault.struck && fault.cuda_error == CUDA_POISONED);
}

#define WRAP(result, name, parameters)                                                             \
    result real_##name parameters __asm__("__real_" #name);                                        \
    result wrap_##name parameters __asm__("__wrap_" #name);                                        \
    result wrap_##name parameters

WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes)) {
    return strikes(false) ? NULL : real_aligned_alloc(alignment, bytes);
}

WRAP(void *, realloc, (void *block, size_t bytes)) {
    return strikes(false) ? NULL : real_realloc(block, bytes);
}

WRAP(void *, calloc, (size_t count, size_t bytes)) {
    return strikes(false) ? NULL : real_calloc(count, bytes);
}

#ifdef HAVE_CUDA
#define REFUSE(name, parameters, arguments, blocks)                                                \
    WRAP(int, name, parameters) {                                                                  \
        if (strikes(true))                                                                         \
            return fault.cuda_error;                                                               \
        fault.cuda_blocks += (blocks);                                                             \
        return real_##name arguments;                                                              \
    }

/* These do their work even when they report an error. */
#define SPOIL(name, parameters, arguments, blocks)                                                 \
    WRAP(int, name, parameters) {                                                                  \
        int error = real_##name arguments;                                                         \
        fault.cuda_blocks += (blocks);                                                             \
        return strikes(true) ? fault.cuda_error : error;                                           \
    }

REFUSE(cudaSetDevice, (int device), (device), 0)
REFUSE(cudaFuncGetAttributes, (void *out, const void *kernel), (out, kernel), 0)
REFUSE(cudaMalloc, (void **block, size_t bytes), (block, bytes), 1)
REFUSE(cudaMallocHost, (void **block, size_t bytes), (block, bytes), 1)
REFUSE(cudaStreamCreateWithFlags, (void **stream, unsigned flags), (stream, flags), 1)
REFUSE(cudaLaunchKernelExC, (const void *config, const void *kernel, void **arguments),
       (config, kernel, arguments), 0)
SPOIL(cudaStreamSynchronize, (void *stream), (stream), 0)
SPOIL(cudaFree, (void *block), (block), -1)
SPOIL(cudaFreeHost, (void *block), (block), -1)
SPOIL(cudaStreamDestroy, (void *stream), (stream), -1)
#endif

enum { ROOMS = 4 };
static const recipe recipes[ROOMS] = {
    {1, 300, 17000, LAYOUT_LANES, WITH_RANGE, false},
    {2, 40, 300, LAYOUT_FIELD, WITH_ALL, false},
    {3, 9, 17000, LAYOUT_FIELD, WITH_SHOTS, false},
    {4, 300, 90000, LAYOUT_FIELD, WITH_RANGE, false},
};

static size_t hit_bytes(const parapet_room *room) {
    return (size_t)room->towers.count * room->hits_per_tower * sizeof *room->hits;
}

/* An engine's whole life: a batch, then the last room in slices, for which its buffers
 * must grow. */
static parapet_status play(parapet_engine_kind kind, const parapet_room *rooms) {
    parapet_engine *engine;
    parapet_engine_config config = parapet_engine_config_default();
    config.kind = kind;
    parapet_status status = parapet_engine_create(&config, &engine);
    if (status != PARAPET_OK)
        return status;
    parapet_engine_alloc(engine, 1000);
    status = parapet_target(engine, rooms, ROOMS - 1);
    if (status == PARAPET_OK)
        status = parapet_prepare(engine, &rooms[ROOMS - 1]);
    for (uint32_t left = 1; left > 0 && status == PARAPET_OK;)
        status = parapet_target_slice(engine, &left);
    parapet_engine_destroy(engine);
    return status;
}

/* The rooms, and twins that hold the right answers. */
typedef struct batch {
    parapet_room rooms[ROOMS], wanted[ROOMS];
} batch;

static batch make_batch(fixture *with) {
    batch made;
    for (int i = 0; i < ROOMS; i++) {
        made.rooms[i] = fixture_room(with, recipes[i]);
        made.wanted[i] = fixture_check_some(with, recipes[i], recipes[i].towers);
    }
    return made;
}

static void spoil_hits(const batch *work) {
    for (int i = 0; i < ROOMS; i++)
        memset(work->rooms[i].hits, 0xA5, hit_bytes(&work->rooms[i]));
}

static void expect_right_hits(const batch *work, long call) {
    for (int i = 0; i < ROOMS; i++)
        cr_assert_eq(memcmp(work->rooms[i].hits, work->wanted[i].hits, hit_bytes(&work->rooms[i])),
                     0, "call %ld, room %d", call, i);
}

/* Returns how many of the faults came back as errors; all the others must leave right answers. */
static long fail_each_call(parapet_engine_kind kind, int cuda_error) {
    fixture with = fixture_open(kind, PARAPET_SIMD_BASELINE);
    const batch work = make_batch(&with);
    long errors = 0, call = 0;
    for (bool struck = true; struck;) {
        spoil_hits(&work);
        fault.calls_left = ++call, fault.cuda_error = cuda_error, fault.cuda_blocks = 0;
        parapet_status status = play(kind, work.rooms);
        struck = fault.struck;
        fault.calls_left = 0, fault.struck = false;
        errors += status != PARAPET_OK;
        cr_assert(struck || status == PARAPET_OK);
        cr_assert_eq(fault.cuda_blocks, 0, "call %ld leaks", call);
        if (status == PARAPET_OK)
            expect_right_hits(&work, call);
    }
    cr_assert_gt(call, cuda_error ? 30 : 4);
    fixture_close(&with);
    return errors;
}

Test(faults, only_creating_a_cpu_engine_needs_memory) {
    cr_assert_eq(fail_each_call(PARAPET_ENGINE_CPU, 0), 1);
}

Test(faults, auto_answers_on_the_cpu_when_the_gpu_is_out_of_memory) {
    cr_assert_eq(fail_each_call(PARAPET_ENGINE_AUTO, CUDA_OUT_OF_MEMORY), 0);
}

/* A call that fails halfway leaves pieces under way, or cells counted. */
Test(faults, cuda_answers_rightly_after_a_call_that_failed) {
    fixture with = fixture_open(PARAPET_ENGINE_CUDA, PARAPET_SIMD_BASELINE);
    const batch work = make_batch(&with);
    long call = 0;
    for (bool struck = true; struck;) {
        fault.calls_left = ++call, fault.cuda_error = CUDA_OUT_OF_MEMORY;
        struck = parapet_target(with.engine, work.rooms, ROOMS) != PARAPET_OK;
        fault.calls_left = 0;
        spoil_hits(&work);
        cr_assert_eq(parapet_target(with.engine, work.rooms, ROOMS), PARAPET_OK, "call %ld", call);
        expect_right_hits(&work, call);
    }
    cr_assert_gt(call, 15);
    fixture_close(&with);
}

Test(faults, auto_rests_a_gpu_that_was_out_of_memory_and_then_returns_to_it) {
    fixture with = fixture_open(PARAPET_ENGINE_AUTO, PARAPET_SIMD_BASELINE);
    const parapet_engine_info *info = parapet_engine_describe(with.engine);
    parapet_room room = fixture_room(&with, recipes[ROOMS - 1]);
    fault.calls_left = 1, fault.cuda_error = CUDA_OUT_OF_MEMORY;
    int calls = 0;
    for (; calls < 1000 && !info->last_call_on_cuda; calls++)
        cr_assert_eq(parapet_target(with.engine, &room, 1), PARAPET_OK);
    cr_assert(calls > 10 && calls < 1000);
    cr_assert_eq(info->cuda_faults, 1);
    fixture_close(&with);
}

Test(faults, auto_answers_on_the_cpu_when_the_context_is_poisoned) {
    cr_assert_eq(fail_each_call(PARAPET_ENGINE_AUTO, CUDA_POISONED), 0);
}

Test(faults, cuda_answers_rightly_or_reports_the_fault) {
    cr_assert_gt(fail_each_call(PARAPET_ENGINE_CUDA, CUDA_OUT_OF_MEMORY), 20);
    cr_assert_gt(fail_each_call(PARAPET_ENGINE_CUDA, CUDA_POISONED), 20);
}
