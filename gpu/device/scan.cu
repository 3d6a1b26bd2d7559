/* Small rooms, many in a launch: each tower's block looks at every critter of its room.
 *
 * A batch moves through in pieces. One launch scans a piece, while a few of its blocks fetch the
 * next piece and a few deliver the hits of the piece before, so the bus is never idle. */
#include "gpu/device/fetch.cuh"
#include "gpu/device/podium.cuh"

template <bool PLAIN>
static __device__ __forceinline__ void scan_tower(const piece *rooms, uint32_t block) {
    uint32_t number = block / SQUAD_TOWERS, member = block % SQUAD_TOWERS;
    const parapet_room *room = &rooms->squads[number].room;
    uint32_t row = rooms->squads[number].first_tower + member;
    if (row >= room->towers.count)
        return; /* the whole block leaves */

    const rule_tower tower = rule_tower_at(room, row, PLAIN);
    const crowd all = {room->critters, NULL, 0};
    uint32_t hit_count = room->hits_per_tower;
    parapet_hit *hits = rooms->mail ? &rooms->mail[number * rooms->squad_hits + member * hit_count]
                                    : room_hits_of(room, row);
    podium best = podium_empty(&tower);
    podium_offer_rows<TOWER_THREADS>(&best, &tower, all.critters.count, [&](uint32_t critter) {
        return crowd_rank(&tower, &all, critter, PLAIN);
    });
    podium_write(&best, &tower, hits, hit_count);
}

static __device__ __forceinline__ void deliver_squad(const piece *rooms, uint32_t number) {
    const squad *own = &rooms->squads[number];
    uint32_t towers = lesser(own->room.towers.count - own->first_tower, SQUAD_TOWERS);
    uint2 *hits = (uint2 *)room_hits_of(&own->room, own->first_tower);
    for (uint32_t i = threadIdx.x; i < towers * own->room.hits_per_tower; i += TOWER_THREADS)
        hits[i] = ((const uint2 *)rooms->mail)[number * rooms->squad_hits + i];
}

template <bool PLAIN>
static __global__ void __launch_bounds__(TOWER_THREADS, 16)
    scan(const __grid_constant__ fetch_list next, uint32_t fetchers,
         const __grid_constant__ piece current, const __grid_constant__ piece previous) {
    if (blockIdx.x < fetchers) {
        /* Fetching depends on no kernel. It waits afterwards, so that kernels still end
         * in order. */
        let_next_start();
        fetch_share(&next, fetchers);
        await_turn();
        return;
    }
    await_turn();
    uint32_t block = blockIdx.x - fetchers;
    if (block < previous.squad_count)
        deliver_squad(&previous, block);
    else
        scan_tower<PLAIN>(&current, block - previous.squad_count);
}

cudaError_t parapet_launch_scan(queue on, const fetch_list *next, const piece *current,
                                const piece *previous) {
    uint32_t fetchers = fetch_blocks(next);
    return launch(on, current->plain ? scan<true> : scan<false>,
                  fetchers + previous->squad_count + current->squad_count * SQUAD_TOWERS,
                  TOWER_THREADS, *next, fetchers, *current, *previous);
}
