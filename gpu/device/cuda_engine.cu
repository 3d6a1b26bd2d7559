/* The CUDA engine: holds the dispatcher and the caller's pinned memory, and turns CUDA's errors
 * into statuses. */
#include "gpu/device/cuda_engine.h"
#include "gpu/device/dispatch.cuh"

#include <stdlib.h>

struct cuda_engine {
    int device;
    char name[sizeof(cudaDeviceProp::name)];
    cudaError_t fault;
    dispatcher work;
};

/* After a failure, kernels that were queued before it may still be at the caller's memory. */
static parapet_status conclude(cuda_engine *engine, cudaError_t error) {
    if (error == cudaSuccess)
        return PARAPET_OK;
    engine->fault = error;
    cudaStream_t stream = engine->work.kernels.stream;
    bool healthy = !stream || cudaStreamSynchronize(stream) == cudaSuccess;
    return healthy && error == cudaErrorMemoryAllocation ? PARAPET_OUT_OF_MEMORY
                                                         : PARAPET_GPU_FAULT;
}

static cudaError_t target_rooms(cuda_engine *engine, const parapet_room **room,
                                const parapet_room *end) {
    TRY(cudaSetDevice(engine->device));
    TRY(parapet_dispatch_begin(&engine->work));
    TRY(parapet_dispatch_rooms(&engine->work, room, end));
    return parapet_dispatch_finish(&engine->work);
}

static cudaError_t target_slice(cuda_engine *engine, const parapet_room *room, uint32_t first,
                                uint32_t *end) {
    if (!parapet_room_wants_index(room)) {
        *end = room->towers.count;
        return target_rooms(engine, &room, room + 1);
    }
    dispatcher *work = &engine->work;
    TRY(cudaSetDevice(engine->device));
    if (first == 0) {
        TRY(parapet_dispatch_begin(work));
        TRY(parapet_dispatch_index(work, room));
    }
    TRY(parapet_dispatch_search(work, first, *end));
    return *end < room->towers.count ? cudaStreamSynchronize(work->kernels.stream)
                                     : parapet_dispatch_finish(work);
}

static parapet_status target(cuda_engine *engine, const parapet_room *rooms, size_t room_count) {
    const parapet_room *end = rooms + room_count;
    parapet_status status = conclude(engine, target_rooms(engine, &rooms, end));
    return status == PARAPET_OK && rooms < end ? PARAPET_INVALID_ARGUMENT : status;
}

static parapet_status slice(cuda_engine *engine, const parapet_room *room, uint32_t first,
                            uint32_t *end) {
    return conclude(engine, target_slice(engine, room, first, end));
}

static void *alloc(cuda_engine *engine, size_t bytes) {
    mirror *pair = (mirror *)malloc(sizeof *pair);
    if (!pair || conclude(engine, cudaSetDevice(engine->device)) != PARAPET_OK ||
        conclude(engine, parapet_mirror_allocate(pair, bytes)) != PARAPET_OK) {
        free(pair);
        return NULL;
    }
    pair->next = engine->work.stage.callers;
    engine->work.stage.callers = pair;
    return pair->host;
}

static bool is_pinned(cuda_engine *engine, const void *memory) {
    return mirror_holding(engine->work.stage.callers, memory, 0);
}

static void trim(cuda_engine *engine) {
    conclude(engine, cudaSetDevice(engine->device));
    conclude(engine, parapet_mirror_free(&engine->work.stage.own));
    conclude(engine, parapet_dispatch_free_scratch(&engine->work));
}

static void destroy(cuda_engine *engine) {
    trim(engine);
    while (mirror *pair = engine->work.stage.callers) {
        engine->work.stage.callers = pair->next;
        conclude(engine, parapet_mirror_free(pair));
        free(pair);
    }
    if (engine->work.kernels.stream)
        (void)cudaStreamDestroy(engine->work.kernels.stream);
    free(engine);
}

static const char *device_name(const cuda_engine *engine) {
    return engine->name;
}

static const char *fault(const cuda_engine *engine) {
    return cudaGetErrorString(engine->fault);
}

static __global__ void probe() {}

/* Asking about a kernel starts the context, and shows whether this build has code for the GPU. */
const char *parapet_gpu_problem(int device) {
    cudaFuncAttributes attributes;
    cudaError_t error = cudaSetDevice(device);
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, (const void *)probe);
    if (error == cudaSuccess)
        return NULL;

    int driver_version;
    if (cudaDriverGetVersion(&driver_version) == cudaSuccess && driver_version == 0)
        return "no NVIDIA driver is installed";
    return error == cudaErrorInvalidDevice ? "there is no GPU with that number"
                                           : cudaGetErrorString(error);
}

static cudaError_t get_to_know(cuda_engine *engine, int device) {
    cudaDeviceProp properties;
    cudaFuncAttributes kernel;
    TRY(cudaSetDevice(device));
    TRY(cudaGetDeviceProperties(&properties, device));
    TRY(cudaFuncGetAttributes(&kernel, (const void *)probe));
    engine->device = device;
    memcpy(engine->name, properties.name, sizeof engine->name);
    /* Kernels compiled for an older GPU do not await their turn, whatever GPU they run on. */
    engine->work.kernels.early_start = kernel.ptxVersion >= 90;
    return cudaSuccess;
}

parapet_status parapet_cuda_create(int device, cuda_engine **engine, const cuda_calls **calls) {
    static const cuda_calls all = {destroy, trim,  alloc,       is_pinned,
                                   target,  slice, device_name, fault};
    cuda_engine *created = (cuda_engine *)calloc(1, sizeof *created);
    if (!created)
        return PARAPET_OUT_OF_MEMORY;
    parapet_status status = conclude(created, get_to_know(created, device));
    if (status != PARAPET_OK) {
        free(created);
        return status;
    }
    *engine = created;
    *calls = &all;
    return PARAPET_OK;
}
