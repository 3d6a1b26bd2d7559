/* A launch that only fetches. scan.cu and build.cu fetch while they work. */
#include "gpu/device/fetch.cuh"

static __global__ void __launch_bounds__(TOWER_THREADS)
    fetch(const __grid_constant__ fetch_list list) {
    await_turn();
    fetch_share(&list, gridDim.x);
}

cudaError_t parapet_launch_fetch(queue on, const fetch_list *list) {
    return launch(on, fetch, fetch_blocks(list, TOWER_THREADS), TOWER_THREADS, *list);
}
