/* Small rooms, many in a launch: each tower's block looks at every critter of its room. */
#include "gpu/device/podium.cuh"

template <bool PLAIN>
static __global__ void __launch_bounds__(TOWER_THREADS) scan(const squad *squads) {
    await_turn();
    const parapet_room *room = &squads[blockIdx.y].room;
    uint32_t row = squads[blockIdx.y].first_tower + blockIdx.x;
    if (row >= room->towers.count)
        return; /* the whole block leaves */

    const rule_tower tower = rule_tower_at(room, row, PLAIN);
    const crowd all = {room->critters, NULL, 0};
    podium best = podium_empty(&tower);
    podium_offer_rows<TOWER_THREADS>(&best, &tower, all.critters.count, [&](uint32_t critter) {
        return crowd_rank(&tower, &all, critter, PLAIN);
    });
    podium_write(&best, &tower, room, row);
}

cudaError_t parapet_launch_scan(queue on, const squad *squads, uint32_t squad_count,
                                uint32_t towers_max, bool plain) {
    dim3 blocks(lesser(towers_max, SQUAD_TOWERS), squad_count);
    return launch(on, plain ? scan<true> : scan<false>, blocks, TOWER_THREADS, squads);
}
