/* The engine that callers hold: it checks a call, and gives it to the GPU or the CPU. */
#include "gpu/device/cuda_engine.h"
#include "gpu/host/cpu_engine.h"

#include <stdio.h>
#include <stdlib.h>

/* What the GPU costs, fitted to parapet-bench on an H100. */
enum { GPU_CALL_NS = 25000, PINNED_BYTES_PER_NS = 40, GATHERED_BYTES_PER_NS = 8 };

/* A GPU that was short of memory sits out so many calls, since each try costs milliseconds. */
enum { REST_CALLS = 64 };

typedef struct allocation {
    struct allocation *next;
    _Alignas(64) char bytes[];
} allocation;

struct parapet_engine {
    parapet_engine_kind kind;
    parapet_engine_info info;
    cpu_engine cpu;
    cuda_engine *gpu; /* kept after a fault, for the sake of the memory that it has handed out */
    const cuda_calls *cuda;
    allocation *allocations;
    uint32_t calls_to_rest;
    bool has_prepared;
    parapet_room prepared;
    uint32_t next_tower;
};

parapet_engine_config parapet_engine_config_default(void) {
    return (parapet_engine_config){.kind = PARAPET_ENGINE_AUTO, .simd_max = PARAPET_SIMD_AVX512};
}

static void describe_cpu(parapet_engine *engine, const char *reason) {
    static const char *const names[] = {"baseline", "AVX2", "AVX-512"};
    snprintf(engine->info.description, sizeof engine->info.description, "cpu (%s): %s",
             names[engine->info.simd], reason);
}

static parapet_status attach_gpu(parapet_engine *engine, int device) {
    const char *problem = parapet_gpu_problem(device);
    parapet_status status =
        problem ? PARAPET_NO_GPU : parapet_cuda_create(device, &engine->gpu, &engine->cuda);
    if (status != PARAPET_OK) {
        describe_cpu(engine, problem ? problem : parapet_status_text(status));
        return engine->kind == PARAPET_ENGINE_AUTO ? PARAPET_OK : status;
    }
    engine->info.has_cuda = true;
    snprintf(engine->info.description, sizeof engine->info.description, "cuda (%s): %s",
             engine->cuda->device_name(engine->gpu),
             engine->kind == PARAPET_ENGINE_CUDA ? "as asked"
                                                 : "a GPU was found; small work stays on the CPU");
    return PARAPET_OK;
}

parapet_status parapet_engine_create(const parapet_engine_config *config, parapet_engine **engine) {
    if ((unsigned)config->kind > PARAPET_ENGINE_CPU)
        return PARAPET_INVALID_ARGUMENT;
    parapet_engine *created = calloc(1, sizeof *created);
    if (!created)
        return PARAPET_OUT_OF_MEMORY;
    created->kind = config->kind;
    parapet_cpu_init(&created->cpu, config->simd_max);
    created->info.simd = created->cpu.simd;
    describe_cpu(created, "as asked");
    parapet_status status =
        config->kind == PARAPET_ENGINE_CPU ? PARAPET_OK : attach_gpu(created, config->device);
    if (status == PARAPET_OK)
        *engine = created;
    else
        free(created);
    return status;
}

void parapet_engine_destroy(parapet_engine *engine) {
    if (!engine)
        return;
    if (engine->gpu)
        engine->cuda->destroy(engine->gpu);
    parapet_cpu_trim(&engine->cpu);
    for (allocation *next; engine->allocations; engine->allocations = next) {
        next = engine->allocations->next;
        free(engine->allocations);
    }
    free(engine);
}

const parapet_engine_info *parapet_engine_describe(const parapet_engine *engine) {
    return &engine->info;
}

static void forget_prepared(parapet_engine *engine) {
    engine->has_prepared = false;
    engine->prepared.towers.count = engine->next_tower = 0;
}

void parapet_engine_trim(parapet_engine *engine) {
    forget_prepared(engine);
    parapet_cpu_trim(&engine->cpu);
    if (engine->gpu)
        engine->cuda->trim(engine->gpu);
}

void *parapet_engine_alloc(parapet_engine *engine, size_t bytes) {
    if (bytes > SIZE_MAX / 2)
        return NULL;
    void *pinned = engine->info.has_cuda ? engine->cuda->alloc(engine->gpu, bytes) : NULL;
    if (pinned)
        return pinned;
    size_t alignment = _Alignof(allocation);
    allocation *block = aligned_alloc(alignment, round_up(sizeof *block + bytes, alignment));
    if (!block)
        return NULL;
    block->next = engine->allocations;
    engine->allocations = block;
    return block->bytes;
}

static bool chooses_gpu(parapet_engine *engine, const parapet_room *rooms, size_t room_count) {
    if (engine->kind != PARAPET_ENGINE_AUTO || !engine->info.has_cuda || room_count == 0)
        return engine->info.has_cuda;
    bool pinned = engine->cuda->is_pinned(engine->gpu, rooms->critters.x);
    int64_t gain_ns = -GPU_CALL_NS;
    for (size_t i = 0; i < room_count && gain_ns <= 0 && room_is_valid(&rooms[i]); i++) {
        const parapet_critters *critters = &rooms[i].critters;
        size_t bytes = sizeof(word) * critters->count * critters_column_count(critters) +
                       sizeof rooms[i] + 2 * room_hit_bytes(&rooms[i]);
        gain_ns += (int64_t)parapet_estimate_cpu_ns(&rooms[i]) -
                   (int64_t)(bytes / (pinned ? PINNED_BYTES_PER_NS : GATHERED_BYTES_PER_NS));
    }
    if (gain_ns <= 0 || engine->calls_to_rest == 0)
        return gain_ns > 0;
    engine->calls_to_rest--;
    return false;
}

/* Notes the outcome of a call to the GPU. */
static bool cpu_takes_over(parapet_engine *engine, parapet_status status) {
    if (status == PARAPET_OK || status == PARAPET_INVALID_ARGUMENT)
        return false;
    engine->info.cuda_faults++;
    snprintf(engine->info.last_fault, sizeof engine->info.last_fault, "%s",
             engine->cuda->fault(engine->gpu));
    if (engine->kind != PARAPET_ENGINE_AUTO)
        return false;
    engine->info.last_call_on_cuda = false;
    if (status == PARAPET_OUT_OF_MEMORY) {
        engine->calls_to_rest = REST_CALLS;
    } else {
        engine->info.has_cuda = false;
        describe_cpu(engine, parapet_status_text(status));
    }
    return true;
}

parapet_status parapet_target(parapet_engine *engine, const parapet_room *rooms,
                              size_t room_count) {
    forget_prepared(engine);
    engine->info.last_call_on_cuda = chooses_gpu(engine, rooms, room_count);
    if (engine->info.last_call_on_cuda) {
        parapet_status status = engine->cuda->target(engine->gpu, rooms, room_count);
        if (!cpu_takes_over(engine, status))
            return status;
    }
    for (size_t i = 0; i < room_count; i++) {
        if (!room_is_valid(&rooms[i]))
            return PARAPET_INVALID_ARGUMENT;
        parapet_cpu_prepare(&engine->cpu, &rooms[i]);
        parapet_cpu_answer(&engine->cpu, &rooms[i], 0, rooms[i].towers.count);
    }
    return PARAPET_OK;
}

parapet_status parapet_prepare(parapet_engine *engine, const parapet_room *room) {
    forget_prepared(engine);
    if (!room_is_valid(room))
        return PARAPET_INVALID_ARGUMENT;
    engine->has_prepared = true;
    engine->prepared = *room;
    engine->info.last_call_on_cuda = chooses_gpu(engine, room, 1);
    if (!engine->info.last_call_on_cuda)
        parapet_cpu_prepare(&engine->cpu, room);
    return PARAPET_OK;
}

static uint32_t slice_end(const parapet_engine *engine, uint32_t pairs) {
    uint32_t critters = engine->prepared.critters.count;
    uint32_t towers = critters < pairs ? pairs / (critters < 256 ? 256 : critters) : 1;
    return lesser(engine->next_tower + towers, engine->prepared.towers.count);
}

/* Slices start short and double, so that a caller with a deadline learns early of a slow room. */
static uint32_t cpu_slice_end(const parapet_engine *engine) {
    if (engine->cpu.route == CPU_STREAM)
        return engine->prepared.towers.count; /* preparing it did all the work */
    uint64_t pairs_done = (uint64_t)engine->next_tower * engine->prepared.critters.count;
    return slice_end(engine, lesser(pairs_done + CPU_SLICE_PAIRS / 8, CPU_SLICE_PAIRS));
}

static parapet_status answer_slice(parapet_engine *engine) {
    const parapet_room *room = &engine->prepared;
    if (engine->info.last_call_on_cuda) {
        uint32_t end = slice_end(engine, CUDA_SLICE_PAIRS);
        parapet_status status = engine->cuda->slice(engine->gpu, room, engine->next_tower, &end);
        if (!cpu_takes_over(engine, status)) {
            engine->next_tower = end;
            return status;
        }
        parapet_cpu_prepare(&engine->cpu, room);
        engine->next_tower = 0; /* the CPU takes the towers in another order */
    }
    uint32_t end = cpu_slice_end(engine);
    parapet_cpu_answer(&engine->cpu, room, engine->next_tower, end);
    engine->next_tower = end;
    return PARAPET_OK;
}

parapet_status parapet_target_slice(parapet_engine *engine, uint32_t *towers_left) {
    parapet_status status = engine->has_prepared ? PARAPET_OK : PARAPET_INVALID_ARGUMENT;
    if (engine->next_tower < engine->prepared.towers.count)
        status = answer_slice(engine);
    if (status != PARAPET_OK)
        forget_prepared(engine);
    *towers_left = engine->prepared.towers.count - engine->next_tower;
    return status;
}
