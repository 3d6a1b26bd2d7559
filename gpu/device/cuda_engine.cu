/* The CUDA engine: deals a batch out to its lanes, and turns CUDA's errors into statuses. */
#include "gpu/device/cuda_engine.h"
#include "gpu/device/dispatch.cuh"

#include <stdlib.h>

/* The first piece of a batch is short, so that the bus starts early. */
enum { LANES = 4, FIRST_PIECE_BYTES = 512 << 10, PIECE_BYTES_MAX = 2 << 20 };

struct cuda_engine {
    int device;
    char name[sizeof(cudaDeviceProp::name)];
    cudaError_t fault;
    mirror *pinned;
    lane lanes[LANES];
    indexed_room prepared; /* on the first lane */
};

/* After a failure, kernels on other lanes may still be at the caller's memory. */
static parapet_status conclude(cuda_engine *engine, cudaError_t error) {
    if (error == cudaSuccess)
        return PARAPET_OK;
    engine->fault = error;
    for (lane &each : engine->lanes) {
        if (each.kernels.stream && cudaStreamSynchronize(each.kernels.stream) != cudaSuccess)
            error = cudaErrorUnknown;
        each.room_count = 0;
    }
    (void)cudaGetLastError(); /* clears it */
    return error == cudaErrorMemoryAllocation ? PARAPET_OUT_OF_MEMORY : PARAPET_GPU_FAULT;
}

static cudaError_t target_rooms(cuda_engine *engine, const parapet_room *rooms, size_t room_count) {
    TRY(cudaSetDevice(engine->device));

    size_t piece = 0, piece_bytes = FIRST_PIECE_BYTES;
    for (size_t done = 0; done < room_count; piece++) {
        lane *next = &engine->lanes[piece % LANES];
        TRY(parapet_lane_finish(next, 0, UINT32_MAX));
        TRY(parapet_queue_rooms(next, engine->pinned, rooms + done, room_count - done,
                                piece_bytes));
        done += next->room_count;
        piece_bytes = lesser(2 * piece_bytes, PIECE_BYTES_MAX);
    }

    for (size_t oldest = piece; oldest < piece + LANES; oldest++)
        TRY(parapet_lane_finish(&engine->lanes[oldest % LANES], 0, UINT32_MAX));
    return cudaSuccess;
}

static cudaError_t target_slice(cuda_engine *engine, const parapet_room *room, uint32_t first,
                                uint32_t *end) {
    if (!parapet_wants_index(room)) {
        *end = room->towers.count;
        return target_rooms(engine, room, 1);
    }
    lane *own = &engine->lanes[0];
    TRY(cudaSetDevice(engine->device));
    if (first == 0)
        TRY(parapet_queue_index(own, engine->pinned, room, &engine->prepared));
    own->room_count = 1;
    TRY(parapet_launch_search(own->kernels, &engine->prepared.room, &engine->prepared.index, first,
                              *end));
    return parapet_lane_finish(own, first, *end);
}

static parapet_status target(cuda_engine *engine, const parapet_room *rooms, size_t room_count) {
    return conclude(engine, target_rooms(engine, rooms, room_count));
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
    pair->next = engine->pinned;
    engine->pinned = pair;
    return pair->host;
}

static bool is_pinned(cuda_engine *engine, const void *memory) {
    return mirror_holding(engine->pinned, memory, 0);
}

static void trim(cuda_engine *engine) {
    conclude(engine, cudaSetDevice(engine->device));
    for (lane &each : engine->lanes)
        conclude(engine, parapet_lane_trim(&each));
}

static void destroy(cuda_engine *engine) {
    trim(engine);
    while (mirror *pair = engine->pinned) {
        engine->pinned = pair->next;
        conclude(engine, parapet_mirror_free(pair));
        free(pair);
    }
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
    (void)cudaGetLastError();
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
    for (lane &each : engine->lanes)
        each.kernels.early_start = kernel.ptxVersion >= 90;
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
