/* The CUDA engine, as C sees it. In a build without nvcc, absent.c stands behind this. */
#ifndef PARAPET_DEVICE_CUDA_ENGINE_H
#define PARAPET_DEVICE_CUDA_ENGINE_H

#include "gpu/parapet.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Towers times critters in a slice. */
#define CUDA_SLICE_PAIRS (1U << 31)

typedef struct cuda_engine cuda_engine;

/* When a call returns, failed or not, the GPU is done with the caller's memory. */
typedef struct cuda_calls {
    void (*destroy)(cuda_engine *engine);
    void (*trim)(cuda_engine *engine);
    void *(*alloc)(cuda_engine *engine, size_t bytes);
    bool (*is_pinned)(cuda_engine *engine, const void *memory);

    /* Checks each room as it comes to it, so that the bus need not wait for all to be checked. */
    parapet_status (*target)(cuda_engine *engine, const parapet_room *rooms, size_t room_count);

    /* Answers towers from `first` up to `*end`, or further, and then it moves `*end`. A call that
     * starts at 0 prepares the room, and later ones go on with it. */
    parapet_status (*slice)(cuda_engine *engine, const parapet_room *room, uint32_t first,
                            uint32_t *end);

    const char *(*device_name)(const cuda_engine *engine);
    const char *(*fault)(const cuda_engine *engine); /* why the last call failed */
} cuda_calls;

/* For a device with no parapet_gpu_problem. On failure there is nothing to free. */
parapet_status parapet_cuda_create(int device, cuda_engine **engine, const cuda_calls **calls);

#ifdef __cplusplus
}
#endif

#endif
