/* Copies pinned memory to the device. A kernel does it as fast as the copy engine does, takes many
 * spans in one launch, and starts the next kernel sooner. */
#include "gpu/device/kernels.cuh"

/* So many blocks keep the bus full, and leave the rest of the GPU to other lanes. */
enum { THREADS = 256, BLOCKS_MAX = 48 };

static __global__ void __launch_bounds__(THREADS) fetch(const __grid_constant__ fetch_list list) {
    await_turn();
    const fetch_span *span = &list.span[blockIdx.y];
    for (size_t at = blockIdx.x * THREADS + threadIdx.x; at * sizeof(uint4) < span->bytes;
         at += gridDim.x * THREADS)
        ((uint4 *)span->device)[at] = span->host ? ((const uint4 *)span->host)[at] : uint4{};
}

cudaError_t parapet_launch_fetch(queue on, const fetch_list *list) {
    size_t longest = 0;
    for (uint32_t i = 0; i < list->count; i++)
        longest = list->span[i].bytes > longest ? list->span[i].bytes : longest;
    dim3 blocks(lesser(groups_of(THREADS * sizeof(uint4), longest), BLOCKS_MAX), list->count);

    return launch(on, fetch, blocks, THREADS, *list);
}
