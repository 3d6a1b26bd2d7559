/* Few towers and very many critters, where a block a tower would leave the GPU idle. The critters
 * run in heats, a block each, as they arrive from the host. Each tower's own block then holds the
 * final among the heats' winners. */
#include "gpu/device/podium.cuh"

enum { THREADS = 256, HEAT_CRITTERS = THREADS * HAND_RANKS };

template <bool PLAIN>
static __global__ void __launch_bounds__(THREADS)
    run_heats(const __grid_constant__ parapet_room room, parapet_rank *winners) {
    uint32_t first = blockIdx.x * HEAT_CRITTERS + threadIdx.x, count = room.critters.count;
    rule_critter runners[HAND_RANKS];
    for (uint32_t i = 0; i < HAND_RANKS; i++) {
        uint32_t row = min(first + i * THREADS, count - 1);
        runners[i] = rule_critter_at(&room.critters, row, row, PLAIN);
    }
    await_turn(); /* only now, since the runners come from the host */
    for (uint32_t row = 0; row < room.towers.count; row++) {
        const rule_tower tower = rule_tower_at(&room, row, PLAIN);
        parapet_rank hand[HAND_RANKS];
        for (uint32_t i = 0; i < HAND_RANKS; i++)
            hand[i] =
                first + i * THREADS < count ? rule_rank(&tower, &runners[i], PLAIN) : rank_none();
        podium best = podium_empty(&tower);
        podium_offer<THREADS>(&best, &tower, hand);
        if (threadIdx.x < room.hits_per_tower)
            winners[(row * gridDim.x + blockIdx.x) * room.hits_per_tower + threadIdx.x] = best.step;
    }
}

static __global__ void __launch_bounds__(THREADS)
    run_final(const __grid_constant__ parapet_room room, const parapet_rank *winners,
              uint32_t winners_per_tower) {
    await_kernel_ahead();
    const rule_tower tower = rule_tower_at(&room, blockIdx.x, false);
    podium best = podium_empty(&tower);
    podium_offer_rows<THREADS>(&best, &tower, winners_per_tower, [&](uint32_t winner) {
        return winners[blockIdx.x * winners_per_tower + winner];
    });
    podium_write(&best, &tower, room_hits_of(&room, blockIdx.x), room.hits_per_tower);
}

size_t parapet_heats_scratch_bytes(const parapet_room *room) {
    return groups_of(HEAT_CRITTERS, room->critters.count) * room->hits_per_tower *
           room->towers.count * sizeof(parapet_rank);
}

cudaError_t parapet_launch_heats(queue on, const parapet_room *room, void *scratch) {
    parapet_rank *winners = (parapet_rank *)scratch;
    uint32_t heats = groups_of(HEAT_CRITTERS, room->critters.count);
    auto kernel = rule_room_is_plain(room) ? run_heats<true> : run_heats<false>;
    TRY(launch(on, kernel, heats, THREADS, *room, winners));
    return launch(on, run_final, room->towers.count, THREADS, *room, winners,
                  heats * room->hits_per_tower);
}
