/* Copies a list of spans from pinned memory to the device. */
#ifndef PARAPET_DEVICE_FETCH_CUH
#define PARAPET_DEVICE_FETCH_CUH

#include "gpu/device/kernels.cuh"

/* So many threads for a span keep the bus full. More would only queue, and hold up whatever else
 * needs the bus, as the end of a kernel does. */
enum { SPAN_THREADS_MAX = 8192 };

static inline uint32_t fetch_blocks(const fetch_list *list, uint32_t threads) {
    size_t longest = 0;
    for (uint32_t i = 0; i < list->count; i++)
        longest = max(longest, list->span[i].bytes);
    return list->count *
           groups_of(threads, lesser(groups_of(sizeof(uint4), longest), SPAN_THREADS_MAX));
}

/* Called by the first `blocks` blocks of a launch. It fetches whole lines, so that no cache can
 * come to hold a part of one that a later fetch brings. */
static __device__ __forceinline__ void fetch_share(const fetch_list *list, uint32_t blocks) {
    const fetch_span *span = &list->span[blockIdx.x % list->count];
    size_t end = round_up(span->bytes, LINE_BYTES) / sizeof(uint4);
    for (size_t at = blockIdx.x / list->count * blockDim.x + threadIdx.x; at < end;
         at += blocks / list->count * blockDim.x)
        ((uint4 *)span->device)[at] = span->host ? ((const uint4 *)span->host)[at] : uint4{};
}

#endif
