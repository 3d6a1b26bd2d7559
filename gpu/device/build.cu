/* Builds the tree: a counting sort by cell, then each level from the one below.
 *
 * Atomics decide the order within a cell, so it differs from run to run. The answers do not: a rank
 * holds the critter's place in the room, and never its row in the tree. */
#include "gpu/device/fetch.cuh"

enum { THREADS = 256, SUM_THREADS = 1024 };
static_assert(TREE_LEAF_CRITTERS == 2 * WARP && TOWER_THREADS == 2 * WARP,
              "a warp summarises a node, two children a lane");

static __device__ __forceinline__ uint32_t thread_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ uint32_t cell_of(const grid *cells, float2 point) {
    return grid_curve(grid_line(&cells->axis[0], point.x), grid_line(&cells->axis[1], point.y));
}

/* Runs at the speed of the bus, which hides its atomics. */
static __global__ void __launch_bounds__(THREADS)
    count_cells(const __grid_constant__ tree_build build) {
    uint32_t row = thread_number(), lane = threadIdx.x % WARP;
    uint32_t present = __ballot_sync(ALL_LANES, row < build.critters.count);
    if (row >= build.critters.count)
        return;
    const grid_axis *axis = build.cells.axis;
    float2 point = {((const float *)critters_column(&build.critters, axis[0].column))[row],
                    ((const float *)critters_column(&build.critters, axis[1].column))[row]};
    await_turn(); /* only now, since the loads come from the host */
    uint32_t cell = cell_of(&build.cells, point);
    build.points[row] = point;

    /* Lanes with the same cell take their turns with one atomic, so a stack makes no queue. */
    uint32_t mates = __match_any_sync(present, cell), leader = __ffs(mates) - 1, turn = 0;
    if (lane == leader)
        turn = atomicAdd(&build.counts[cell], __popc(mates));
    build.turns[row] = __shfl_sync(present, turn, leader) + __popc(mates & ((1U << lane) - 1));
}

/* The sum over this lane and those before it. */
static __device__ __forceinline__ uint32_t warp_running_sum(uint32_t sum) {
    for (uint32_t distance = 1; distance < WARP; distance *= 2) {
        uint32_t before = __shfl_up_sync(ALL_LANES, sum, distance);
        sum += threadIdx.x % WARP >= distance ? before : 0;
    }
    return sum;
}

/* Each block adds up the earlier blocks' counts itself, which is quicker than another launch. */
static __global__ void __launch_bounds__(SUM_THREADS)
    counts_to_starts(const uint32_t *counts, uint32_t *starts) {
    await_turn();
    __shared__ uint32_t earlier_of_warp[WARP], own_of_warp[WARP];
    uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    uint32_t count = counts[thread_number()], earlier = 0;
#pragma unroll 8
    for (uint32_t i = threadIdx.x; i < blockIdx.x * SUM_THREADS / 4; i += SUM_THREADS) {
        uint4 four = ((const uint4 *)counts)[i];
        earlier += four.x + four.y + four.z + four.w;
    }
    uint32_t own = warp_running_sum(count);
    earlier = warp_running_sum(earlier);
    if (lane == WARP - 1) {
        earlier_of_warp[warp] = earlier;
        own_of_warp[warp] = own;
    }
    __syncthreads();
    uint32_t before_warp =
        warp_running_sum(earlier_of_warp[lane] + (lane < warp ? own_of_warp[lane] : 0));
    starts[thread_number()] = __shfl_sync(ALL_LANES, before_warp, WARP - 1) + own - count;
}

/* This needs no other column, so its first blocks fetch them. */
static __global__ void __launch_bounds__(THREADS)
    sort_places(const __grid_constant__ tree_build build, word *places,
                const __grid_constant__ fetch_list rest, uint32_t fetchers) {
    if (blockIdx.x < fetchers) {
        let_next_start();
        fetch_share(&rest, fetchers);
        return;
    }
    await_turn();
    uint32_t place = thread_number() - fetchers * THREADS;
    if (place < grid_cells(&build.cells))
        build.counts[place] = 0;
    if (place < build.critters.count) {
        uint32_t start = build.starts[cell_of(&build.cells, build.points[place])];
        places[start + __ldcs(&build.turns[place])] = place;
    }
}

/* The two rows under a node that fall to this lane. Past the last row, it takes that one again. */
static __device__ __forceinline__ uint2 lane_rows(uint32_t node, uint32_t rows) {
    uint32_t row = node * 2 * WARP + threadIdx.x % WARP;
    return make_uint2(min(row, rows - 1), min(row + WARP, rows - 1));
}

static __device__ __forceinline__ extent warp_join(uint32_t column, extent own) {
#if __CUDA_ARCH__ >= 800
    int32_t high = column == COLUMN_LAYERS ? (int32_t)__reduce_or_sync(ALL_LANES, own.high)
                                           : __reduce_max_sync(ALL_LANES, own.high);
    return {__reduce_min_sync(ALL_LANES, own.low), high};
#else
    for (uint32_t distance = WARP / 2; distance > 0; distance /= 2)
        own = extent_join(column, own,
                          {__shfl_xor_sync(ALL_LANES, own.low, distance),
                           __shfl_xor_sync(ALL_LANES, own.high, distance)});
    return own;
#endif
}

static __device__ __forceinline__ void summarise(const tree_level *level, uint32_t node,
                                                 uint32_t column, extent a, extent b) {
    extent all = warp_join(column, extent_join(column, a, b));
    if (threadIdx.x % WARP == 0)
        extent_store(column, all, &crowd_column(&level->low, column)[node],
                     &crowd_column(&level->high, column)[node]);
}

static __device__ __forceinline__ uint32_t value_of(uint32_t place, float2 point, uint32_t column,
                                                    const tree_build *build) {
    if (column == build->cells.axis[0].column)
        return __float_as_uint(point.x);
    if (column == build->cells.axis[1].column)
        return __float_as_uint(point.y);
    return column == COLUMN_PLACE ? place : critters_column(&build->critters, column)[place];
}

/* A warp for each leaf. */
static __global__ void __launch_bounds__(THREADS)
    fill_leaves(const __grid_constant__ tree index, const __grid_constant__ tree_build build) {
    await_turn();
    uint32_t leaf = thread_number() / WARP;
    if (leaf >= tree_rows(&index, 1))
        return;
    uint2 rows = lane_rows(leaf, build.critters.count);
    uint2 places = {index.level[0].low.place[rows.x], index.level[0].low.place[rows.y]};
    float2 first = __ldcg(&build.points[places.x]), second = __ldcg(&build.points[places.y]);
#pragma unroll
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        word *values = crowd_column(&index.level[0].low, column);
        if (!values)
            continue;
        uint32_t a = value_of(places.x, first, column, &build);
        uint32_t b = value_of(places.y, second, column, &build);
        if (column != COLUMN_PLACE) {
            values[leaf * 2 * WARP + threadIdx.x % WARP] = a;
            values[leaf * 2 * WARP + threadIdx.x % WARP + WARP] = b;
        }
        summarise(&index.level[1], leaf, column, extent_of(column, a, a), extent_of(column, b, b));
    }
}

/* A warp for each node and column. */
static __global__ void __launch_bounds__(THREADS)
    fill_level(const __grid_constant__ tree index, uint32_t level) {
    await_turn();
    uint32_t node = thread_number() / WARP, column = blockIdx.y;
    if (node >= tree_rows(&index, level) || !crowd_column(&index.level[0].low, column))
        return;
    const word *low = crowd_column(&index.level[level - 1].low, column);
    const word *high = crowd_column(&index.level[level - 1].high, column);
    uint2 rows = lane_rows(node, tree_rows(&index, level - 1));
    summarise(&index.level[level], node, column, extent_of(column, low[rows.x], high[rows.x]),
              extent_of(column, low[rows.y], high[rows.y]));
}

cudaError_t parapet_launch_count(queue on, const tree_build *build) {
    uint32_t count = build->critters.count, cells = grid_cells(&build->cells);
    assert(cells % SUM_THREADS == 0 && cells <= count);
    TRY(launch(on, count_cells, groups_of(THREADS, count), THREADS, *build));
    return launch(on, counts_to_starts, cells / SUM_THREADS, SUM_THREADS, build->counts,
                  build->starts);
}

cudaError_t parapet_launch_build(queue on, const tree *index, const tree_build *build,
                                 const fetch_list *rest) {
    uint32_t fetchers = fetch_blocks(rest, THREADS);
    TRY(launch(on, sort_places, fetchers + groups_of(THREADS, build->critters.count), THREADS,
               *build, crowd_column(&index->level[0].low, COLUMN_PLACE), *rest, fetchers));
    TRY(launch(on, fill_leaves, groups_of(THREADS / WARP, tree_rows(index, 1)), THREADS, *index,
               *build));
    for (uint32_t level = 2; level <= index->top; level++) {
        dim3 nodes(groups_of(THREADS / WARP, tree_rows(index, level)), CROWD_COLUMNS);
        TRY(launch(on, fill_level, nodes, THREADS, *index, level));
    }
    return cudaSuccess;
}
