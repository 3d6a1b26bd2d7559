/* Small rooms, many in a launch: each tower's block looks at every critter of its room. A few more
 * blocks fetch later rooms and deliver the hits of earlier ones, so the bus is never idle. */
#include "gpu/device/fetch.cuh"
#include "gpu/device/podium.cuh"

template <bool PLAIN>
static __device__ __forceinline__ squad<parapet_room> squad_at(const piece *rooms,
                                                               uint32_t number) {
    if (!PLAIN)
        return ((const squad<parapet_room> *)rooms->squads)[number];
    const auto [brief, first_tower] = ((const squad<plain_room> *)rooms->squads)[number];
    parapet_room room = {};
    room.towers.count = brief.towers, room.critters.count = brief.critters;
    room.towers.x = brief.tower_x, room.towers.y = brief.tower_y, room.towers.range = brief.range;
    room.critters.x = brief.critter_x, room.critters.y = brief.critter_y;
    room.hits = brief.hits, room.hits_per_tower = 1;
    return {room, first_tower};
}

/* Past the last critter it meets that one again, which keeps the loads free of branches. */
static __device__ __forceinline__ nearest nearest_of_thread(const rule_tower *tower,
                                                            const parapet_critters *critters) {
    nearest own;
    for (uint32_t first = threadIdx.x; first < critters->count;
         first += TOWER_THREADS * HAND_RANKS) {
        for (uint32_t i = 0; i < HAND_RANKS; i++) {
            uint32_t row = min(first + i * TOWER_THREADS, critters->count - 1);
            float x = __ldca(&critters->x[row]), y = __ldca(&critters->y[row]);
            nearest_meet(&own, tower, rule_plain_critter(x, y, row));
        }
    }
    return own;
}

template <bool PLAIN>
static __device__ __forceinline__ void scan_tower(const piece *rooms, uint32_t block) {
    uint32_t number = block / SQUAD_TOWERS, member = block % SQUAD_TOWERS;
    const squad<parapet_room> own = squad_at<PLAIN>(rooms, number);
    uint32_t row = own.first_tower + member;
    if (row >= own.room.towers.count)
        return; /* the whole block leaves */

    const rule_tower tower = rule_tower_at(&own.room, row, PLAIN);
    const crowd all = {own.room.critters, NULL, 0};
    uint32_t hit_count = own.room.hits_per_tower;
    parapet_hit *hits = rooms->mail ? &rooms->mail[number * rooms->squad_hits + member * hit_count]
                                    : room_hits_of(&own.room, row);
    podium best = podium_empty(&tower);
    if constexpr (PLAIN) {
        podium_offer_nearest<TOWER_THREADS>(&best, &tower,
                                            nearest_of_thread(&tower, &all.critters));
    } else {
        podium_offer_rows<TOWER_THREADS>(&best, &tower, all.critters.count, [&](uint32_t critter) {
            return crowd_rank(&tower, &all, critter, false);
        });
    }
    podium_write(&best, &tower, hits, hit_count);
}

static __device__ __forceinline__ void deliver_squad(const piece *rooms, uint32_t number) {
    const squad<parapet_room> own =
        rooms->plain ? squad_at<true>(rooms, number) : squad_at<false>(rooms, number);
    uint32_t towers = lesser(own.room.towers.count - own.first_tower, SQUAD_TOWERS);
    uint2 *hits = (uint2 *)room_hits_of(&own.room, own.first_tower);
    for (uint32_t i = threadIdx.x; i < towers * own.room.hits_per_tower; i += TOWER_THREADS)
        hits[i] = ((const uint2 *)rooms->mail)[number * rooms->squad_hits + i];
}

/* Every GPU holds 16 such blocks on a multiprocessor, and Hopper twice that. */
#if __CUDA_ARCH__ == 900
enum { RESIDENT_BLOCKS_MAX = 32 };
#else
enum { RESIDENT_BLOCKS_MAX = 16 };
#endif

/* At least one block of each launch waits for the launch ahead, and until it has, the next cannot
 * start. So launches end in order, and the one before last has always ended. */
template <bool PLAIN>
static __global__ void __launch_bounds__(TOWER_THREADS, PLAIN ? RESIDENT_BLOCKS_MAX : 16)
    scan(const __grid_constant__ scan_step step, uint32_t fetchers, uint32_t waiters) {
    if (blockIdx.x < fetchers) {
        let_next_start();
        fetch_share(&step.fetch, fetchers);
        return;
    }
    uint32_t block = blockIdx.x - fetchers;
    if (block < waiters || step.scan_must_await)
        await_kernel_ahead();
    else
        see_ended_kernels();
    if (block < step.deliver.squad_count)
        deliver_squad(&step.deliver, block);
    else if (block >= waiters)
        scan_tower<PLAIN>(&step.scan, block - waiters);
}

cudaError_t parapet_launch_scan(queue on, const scan_step *step) {
    uint32_t fetchers = fetch_blocks(&step->fetch, TOWER_THREADS);
    uint32_t waiters = max(step->deliver.squad_count, 1U);
    return launch(on, step->scan.plain ? scan<true> : scan<false>,
                  fetchers + waiters + step->scan.squad_count * SQUAD_TOWERS, TOWER_THREADS, *step,
                  fetchers, waiters);
}
