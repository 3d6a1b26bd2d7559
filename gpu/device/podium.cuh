/* A block's argmin over ranks, and the best few ranks that it has found for its tower.
 *
 * block_least holds barriers, so all threads of the block must call it, and whatever calls it,
 * together. That is easy to keep to: its result, and so a podium's bar, is the same in every
 * thread, and code that branches only on these and on the tower never diverges around a barrier. A
 * thread with no critter offers none. */
#ifndef PARAPET_DEVICE_PODIUM_CUH
#define PARAPET_DEVICE_PODIUM_CUH

#include "gpu/device/kernels.cuh"

/* How many ranks a thread offers at once. Their loads overlap, and they share the barriers. */
enum { HAND_RANKS = 4 };

static __device__ __forceinline__ parapet_rank rank_least(parapet_rank a, parapet_rank b) {
    return rank_before(b, a) ? b : a;
}

/* From Ampere on, the whole ladder of shuffles is one instruction. */
static __device__ __forceinline__ uint32_t warp_min(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL_LANES, value);
#else
    for (uint32_t distance = WARP / 2; distance > 0; distance /= 2)
        value = min(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

static __device__ __forceinline__ parapet_rank rank_of_lane(parapet_rank rank, uint32_t lane) {
    return {__shfl_sync(ALL_LANES, rank.high, lane), __shfl_sync(ALL_LANES, rank.low, lane)};
}

/* The least of the warp's ranks, decided 32 bits at a time from the top. */
static __device__ __forceinline__ parapet_rank warp_least(parapet_rank mine) {
    uint32_t part[] = {uint32_t(mine.high >> 32), uint32_t(mine.high), uint32_t(mine.low >> 32),
                       uint32_t(mine.low)};
    bool in_the_race = true;
    for (uint32_t &own : part) {
        uint32_t least = warp_min(in_the_race ? own : UINT32_MAX);
        in_the_race = in_the_race && own == least;
        own = least;
    }
    return {(uint64_t)part[0] << 32 | part[1], (uint64_t)part[2] << 32 | part[3]};
}

/* The least of all threads' ranks, or none if no rank beats the bar.
 *
 * A distance cannot part from its index, since they are one key. Each slot has one writer.
 * The second barrier puts the writes before the reads, and the first puts the previous call's reads
 * before these writes. */
template <int THREADS>
static __device__ __forceinline__ parapet_rank block_least(parapet_rank mine, parapet_rank bar) {
    __shared__ parapet_rank least_of_warp[THREADS / WARP];
    if (!__syncthreads_or(rank_before(mine, bar)))
        return rank_none();
    mine = warp_least(mine);
    if (threadIdx.x % WARP == 0)
        least_of_warp[threadIdx.x / WARP] = mine;
    __syncthreads();
    if (THREADS == 2 * WARP)
        return rank_least(least_of_warp[0], least_of_warp[1]);
    return warp_least(least_of_warp[threadIdx.x % (THREADS / WARP)]);
}

/* Each warp has its own copy, in registers. */
struct podium {
    parapet_rank step; /* lane s holds the rank for shot s */
    parapet_rank bar;  /* what a critter must beat: the rank for the last shot */
};

static __device__ __forceinline__ podium podium_empty(const rule_tower *tower) {
    parapet_rank unbeatable = {0, 0};
    return {rank_none(), tower->shots ? rank_none() : unbeatable};
}

static __device__ __forceinline__ void podium_insert(podium *best, uint32_t shots,
                                                     parapet_rank rank) {
    uint32_t lane = threadIdx.x % WARP;
    parapet_rank ahead = rank_of_lane(best->step, lane - 1);
    if (lane < shots && rank_before(rank, best->step))
        best->step = lane > 0 && rank_before(rank, ahead) ? ahead : rank;
    best->bar = rank_of_lane(best->step, shots - 1);
}

/* Puts the best of all threads' hands on the podium, one reduction for each newcomer. */
template <int THREADS, int RANKS>
static __device__ __forceinline__ void podium_offer(podium *best, const rule_tower *tower,
                                                    parapet_rank (&hand)[RANKS]) {
    for (;;) {
        parapet_rank mine = hand[0];
        for (int i = 1; i < RANKS; i++)
            mine = rank_least(mine, hand[i]);
        parapet_rank winner = block_least<THREADS>(mine, best->bar);
        if (rank_is_none(winner))
            return;
        if (tower->shots == 1) {
            best->bar = winner;
            best->step = threadIdx.x % WARP == 0 ? winner : rank_none();
            return;
        }
        podium_insert(best, tower->shots, winner);
        for (int i = 0; i < RANKS; i++)
            hand[i] = rank_place(hand[i]) == rank_place(winner) ? rank_none() : hand[i];
    }
}

/* Offers `rank_at(row)` for each of `rows` rows, with the threads striding over them. */
template <int THREADS, class RankAt>
static __device__ __forceinline__ void podium_offer_rows(podium *best, const rule_tower *tower,
                                                         uint32_t rows, RankAt rank_at) {
    for (uint32_t first = 0; first < rows; first += THREADS * HAND_RANKS) {
        parapet_rank hand[HAND_RANKS];
        for (uint32_t i = 0; i < HAND_RANKS; i++) {
            /* Loading the last row again keeps the loads free of branches, so that they overlap. */
            uint32_t row = first + i * THREADS + threadIdx.x;
            parapet_rank rank = rank_at(min(row, rows - 1));
            hand[i] = row < rows ? rank : rank_none();
        }
        podium_offer<THREADS>(best, tower, hand);
    }
}

/* In a plain room only a thread's nearest critter can win, so no other needs a rank. */
struct nearest {
    double distance_sq = INFINITY;
    uint32_t place = RANK_PLACE_MASK; /* so that, if it meets none, rank_is_none */
};

static __device__ __forceinline__ void nearest_meet(nearest *own, const rule_tower *tower,
                                                    const rule_critter &critter) {
    double distance_sq = rule_distance_sq(tower, critter.x, critter.y, 0, true);
    bool tied = distance_sq == own->distance_sq;
    if ((distance_sq < own->distance_sq) | (tied & (critter.place < own->place)))
        *own = {distance_sq, critter.place};
}

template <int THREADS>
static __device__ __forceinline__ void podium_offer_nearest(podium *best, const rule_tower *tower,
                                                            nearest own) {
    rule_critter critter = rule_plain_critter(0, 0, own.place);
    parapet_rank hand[] = {rule_rank_at(tower, &critter, own.distance_sq)};
    podium_offer<THREADS>(best, tower, hand);
}

/* One thread writes each hit, in one store: on the way to the host, each store is a packet. */
static __device__ __forceinline__ void podium_write(const podium *best, const rule_tower *tower,
                                                    parapet_hit *hits, uint32_t hit_count) {
    if (threadIdx.x >= hit_count)
        return;
    parapet_hit hit = rank_hit(tower, best->step);
    ((uint2 *)hits)[threadIdx.x] = make_uint2(hit.critter, __float_as_uint(hit.distance));
}

#endif
