/* Large rooms: each tower's block walks down the tree, a thread for each child of a node. */
#include "gpu/device/podium.cuh"

static_assert(TOWER_THREADS == 2 * WARP && TREE_LEAF_CRITTERS == (int)TOWER_THREADS,
              "a set of threads fits 64 bits, and a leaf has a critter for each");

/* The threads for which `chosen` holds. A barrier must come between two calls. */
static __device__ __forceinline__ uint64_t block_ballot(bool chosen) {
    __shared__ uint32_t ballot_of_warp[2];
    uint32_t ballot = __ballot_sync(ALL_LANES, chosen);
    if (threadIdx.x % WARP == 0)
        ballot_of_warp[threadIdx.x / WARP] = ballot;
    __syncthreads();
    return (uint64_t)ballot_of_warp[1] << WARP | ballot_of_warp[0];
}

/* The least of all threads' values. A barrier must come between two calls for one LEVEL. */
template <int LEVEL>
static __device__ __forceinline__ uint32_t block_min(uint32_t value) {
    __shared__ alignas(8) uint32_t least_of_warp[2];
    value = warp_min(value);
    if (threadIdx.x % WARP == 0)
        least_of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    return min(least_of_warp[0], least_of_warp[1]);
}

/* The thread with the best bound that beats the bar, or -1. This only sets the order of the search,
 * so in a plain room the first bits of the distance are enough. */
template <int LEVEL, bool PLAIN>
static __device__ __forceinline__ int most_promising(parapet_rank bound, parapet_rank bar) {
    bool beats = rank_before(bound, bar);
    if constexpr (PLAIN) {
        /* Without its sign and its last bits, the float has room for the thread's number. */
        float distance_sq = (float)__longlong_as_double(rank_distance_bits(bound));
        uint32_t rough = (__float_as_uint(distance_sq) << 1) & ~(TOWER_THREADS - 1U);
        uint32_t best = block_min<LEVEL>(beats ? rough | threadIdx.x : UINT32_MAX);
        return best == UINT32_MAX ? -1 : int(best % TOWER_THREADS);
    } else {
        bound.low = (bound.low & ~(uint64_t)RANK_PLACE_MASK) | threadIdx.x;
        parapet_rank best = block_least<TOWER_THREADS>(beats ? bound : rank_none(), rank_none());
        return rank_is_none(best) ? -1 : (int)rank_place(best);
    }
}

/* Offers the critters of the first COUNT leaves in the set, which is not empty, and returns the
 * other leaves. Loads are not skipped but repeated, which lets them overlap. */
template <int COUNT, bool PLAIN>
static __device__ __forceinline__ uint64_t offer_leaves(podium *best, const rule_tower *tower,
                                                        const crowd *sorted, uint32_t first_leaf,
                                                        uint64_t leaves) {
    rule_critter critters[COUNT];
    [[maybe_unused]] bool present[COUNT];
    uint32_t row = 0;
    for (int i = 0; i < COUNT; i++, leaves &= leaves - 1) {
        row = leaves ? (first_leaf + __ffsll(leaves) - 1) * TREE_LEAF_CRITTERS + threadIdx.x : row;
        present[i] = leaves && row < sorted->critters.count;
        row = min(row, sorted->critters.count - 1);
        critters[i] = rule_critter_at(&sorted->critters, row, sorted->place[row], PLAIN);
    }
    if constexpr (PLAIN) {
        nearest own;
        for (const rule_critter &critter : critters)
            nearest_meet(&own, tower, critter);
        podium_offer_nearest<TOWER_THREADS>(best, tower, own);
    } else {
        parapet_rank hand[COUNT];
        for (int i = 0; i < COUNT; i++)
            hand[i] = present[i] ? rule_rank(tower, &critters[i], false) : rank_none();
        podium_offer<TOWER_THREADS>(best, tower, hand);
    }
    return leaves;
}

/* Searches under `parent`, whose children are on LEVEL. */
template <int LEVEL, bool PLAIN>
static __device__ __forceinline__ void visit(podium *best, const rule_tower *tower,
                                             const tree *index, uint32_t parent) {
    uint32_t first = parent * TOWER_THREADS;
    parapet_rank bound = rank_none();
    if (first + threadIdx.x < tree_rows(index, LEVEL))
        bound = tree_bound(tower, &index->level[LEVEL], first + threadIdx.x, PLAIN);

    if constexpr (LEVEL > 1) {
        for (int child; (child = most_promising<LEVEL, PLAIN>(bound, best->bar)) >= 0;) {
            bound = child == (int)threadIdx.x ? rank_none() : bound;
            visit<LEVEL - 1, PLAIN>(best, tower, index, first + child);
        }
    } else {
        /* The best leaf sets a good bar. The few that can still beat it need no order. */
        const crowd *sorted = &index->level[0].low;
        int child = most_promising<LEVEL, PLAIN>(bound, best->bar);
        if (child < 0)
            return;
        offer_leaves<1, PLAIN>(best, tower, sorted, first, 1ULL << child);
        constexpr int AT_ONCE = PLAIN ? HAND_RANKS : 2; /* as many as the registers hold */
        uint64_t left = ~(1ULL << child);
        while ((left &= block_ballot(rank_before(bound, best->bar))))
            left = offer_leaves<AT_ONCE, PLAIN>(best, tower, sorted, first, left);
    }
}

template <int TOP, bool PLAIN>
static __global__ void __launch_bounds__(TOWER_THREADS, 16)
    search(const __grid_constant__ parapet_room room, const __grid_constant__ tree index,
           uint32_t first_tower) {
    await_kernel_ahead();
    uint32_t row = first_tower + blockIdx.x;
    const rule_tower tower = rule_tower_at(&room, row, PLAIN);
    podium best = podium_empty(&tower);
    visit<TOP, PLAIN>(&best, &tower, &index, 0);
    podium_write(&best, &tower, room_hits_of(&room, row), room.hits_per_tower);
}

cudaError_t parapet_launch_search(queue on, const parapet_room *room, const tree *index,
                                  uint32_t first_tower, uint32_t end_tower) {
    assert(index->top == 2 || index->top == 3);
    auto kernel = rule_room_is_plain(room)
                      ? (index->top == 2 ? search<2, true> : search<3, true>)
                      : (index->top == 2 ? search<2, false> : search<3, false>);
    return launch(on, kernel, end_tower - first_tower, TOWER_THREADS, *room, *index, first_tower);
}
