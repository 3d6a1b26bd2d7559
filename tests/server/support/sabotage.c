/* The pretended GPU is a CPU engine with a description of its own. After a fault it behaves as the
 * real one does: under `cuda` every call fails, and under `auto` the CPU answers. */
#include "tests/server/support/sabotage.h"

#include "gpu/parapet.h"

#include <stdio.h>
#include <unistd.h>

#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

enum { GPU_ENGINES_MAX = 256 };

typedef struct pretender {
    _Atomic(const parapet_engine *) engine;
    parapet_engine_kind kind;
    parapet_engine_info info;
} pretender;

static sabotage_plan plan;
static pretender pretenders[GPU_ENGINES_MAX];
static atomic_int pretender_count;
static _Thread_local bool is_thread_spared;
static _Thread_local uint32_t prepared_critters;

sabotage_plan *sabotage(void) {
    return &plan;
}

void sabotage_spare_this_thread(bool is_spared) {
    is_thread_spared = is_spared;
}

static bool allocation_fails(void) {
    if (is_thread_spared)
        return false;
    plan.allocations++;
    return plan.allocations_to_failure-- == 1;
}

WRAP(void *, malloc, size_t size) {
    return allocation_fails() ? NULL : real_malloc(size);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return allocation_fails() ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, void *old, size_t size) {
    return allocation_fails() ? NULL : real_realloc(old, size);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return allocation_fails() ? NULL : real_aligned_alloc(alignment, size);
}

static pretender *pretender_of(const parapet_engine *engine) {
    for (int i = 0; i < pretender_count; i++)
        if (pretenders[i].engine == engine)
            return &pretenders[i];
    return NULL;
}

WRAP(parapet_status, parapet_engine_create, const parapet_engine_config *config,
     parapet_engine **engine) {
    parapet_engine_config cpu = *config;
    cpu.kind = PARAPET_ENGINE_CPU;
    parapet_status status = real_parapet_engine_create(&cpu, engine);
    if (status == PARAPET_OK && plan.has_gpu && config->kind != PARAPET_ENGINE_CPU) {
        pretender *gpu = &pretenders[pretender_count++ % GPU_ENGINES_MAX];
        gpu->kind = config->kind;
        gpu->info = (parapet_engine_info){.has_cuda = true, .last_call_on_cuda = true};
        gpu->engine = *engine;
    }
    return status;
}

WRAP(void, parapet_engine_destroy, parapet_engine *engine) {
    pretender *gpu = pretender_of(engine);
    if (gpu)
        gpu->engine = NULL;
    real_parapet_engine_destroy(engine);
}

WRAP(const parapet_engine_info *, parapet_engine_describe, const parapet_engine *engine) {
    pretender *gpu = pretender_of(engine);
    return gpu ? &gpu->info : real_parapet_engine_describe(engine);
}

static bool gpu_call_fails(const parapet_engine *engine) {
    pretender *gpu = pretender_of(engine);
    if (!gpu || !gpu->info.has_cuda)
        return false;
    plan.gpu_calls++;
    while (plan.is_gpu_held)
        usleep(1000);
    if (plan.gpu_calls_to_fault-- != 1 && gpu->info.cuda_faults == 0)
        return false;
    gpu->info.cuda_faults++;
    snprintf(gpu->info.last_fault, sizeof gpu->info.last_fault, "an illegal memory access");
    gpu->info.has_cuda = gpu->info.last_call_on_cuda = gpu->kind == PARAPET_ENGINE_CUDA;
    return gpu->kind == PARAPET_ENGINE_CUDA;
}

WRAP(parapet_status, parapet_target, parapet_engine *engine, const parapet_room *rooms,
     size_t count) {
    return gpu_call_fails(engine) ? PARAPET_GPU_FAULT : real_parapet_target(engine, rooms, count);
}

WRAP(parapet_status, parapet_prepare, parapet_engine *engine, const parapet_room *room) {
    prepared_critters = room->critters.count;
    return real_parapet_prepare(engine, room);
}

WRAP(parapet_status, parapet_target_slice, parapet_engine *engine, uint32_t *towers_left) {
    plan.slices++;
    if (plan.endless_critters == prepared_critters) {
        usleep(1000);
        *towers_left = 1;
        return PARAPET_OK;
    }
    return gpu_call_fails(engine) ? PARAPET_GPU_FAULT
                                  : real_parapet_target_slice(engine, towers_left);
}
