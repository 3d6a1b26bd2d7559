/* Copies pinned memory to the device. A kernel does it as fast as the copy engine does, takes many
 * spans in one launch, and starts the next kernel sooner. */
#include "gpu/device/kernels.cuh"

enum { THREADS = 256 };

static __global__ void __launch_bounds__(THREADS) fetch(const __grid_constant__ fetch_list list) {
    await_turn();
    const fetch_span *span = &list.span[blockIdx.y];
    size_t at = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (at < span->bytes / sizeof(uint4))
        ((uint4 *)span->device)[at] = span->host ? ((const uint4 *)span->host)[at] : uint4{};
}

cudaError_t parapet_launch_fetch(queue on, const fetch_list *list) {
    size_t longest = 0;
    for (uint32_t i = 0; i < list->count; i++)
        longest = list->span[i].bytes > longest ? list->span[i].bytes : longest;
    dim3 blocks(groups_of(THREADS * sizeof(uint4), longest), list->count);
    return launch(on, fetch, blocks, THREADS, *list);
}
