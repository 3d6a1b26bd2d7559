/* Small rooms, many in a launch: each tower's block looks at every critter of its room. */
#include "gpu/device/podium.cuh"

/* With more squads than this, the launch is a piece of a large batch. */
enum { FEW_SQUADS = 64 };

/* Hits wait in the squad's part of `mail`, if there is any, to go to the host together. */
template <bool PLAIN>
static __global__ void __launch_bounds__(TOWER_THREADS, 16)
    scan(const squad *squads, parapet_hit *mail, uint32_t squad_hits) {
    await_turn();
    const parapet_room *room = &squads[blockIdx.y].room;
    uint32_t row = squads[blockIdx.y].first_tower + blockIdx.x;
    if (row >= room->towers.count)
        return; /* the whole block leaves */

    const rule_tower tower = rule_tower_at(room, row, PLAIN);
    const crowd all = {room->critters, NULL, 0};
    uint32_t hit_count = room->hits_per_tower;
    parapet_hit *hits =
        mail ? &mail[blockIdx.y * squad_hits + blockIdx.x * hit_count] : room_hits_of(room, row);
    podium best = podium_empty(&tower);
    podium_offer_rows<TOWER_THREADS>(&best, &tower, all.critters.count, [&](uint32_t critter) {
        return crowd_rank(&tower, &all, critter, PLAIN);
    });
    podium_write(&best, &tower, hits, hit_count);
}

/* Thousands of lone hits would hold up the columns that are crossing the bus for the next piece. */
static __global__ void __launch_bounds__(WARP)
    deliver(const squad *squads, const parapet_hit *mail, uint32_t squad_hits) {
    await_turn();
    const squad *own = &squads[blockIdx.x];
    uint32_t towers = lesser(own->room.towers.count - own->first_tower, SQUAD_TOWERS);
    uint2 *hits = (uint2 *)room_hits_of(&own->room, own->first_tower);
    for (uint32_t i = threadIdx.x; i < towers * own->room.hits_per_tower; i += WARP)
        hits[i] = ((const uint2 *)mail)[blockIdx.x * squad_hits + i];
}

static bool wants_mail(const scan_shape *shape) {
    return shape->squads > FEW_SQUADS && !shape->ends_batch;
}

static uint32_t squad_hits_max(const scan_shape *shape) {
    return lesser(shape->towers_max, SQUAD_TOWERS) * shape->hits_per_tower_max;
}

size_t parapet_scan_scratch_bytes(const scan_shape *shape) {
    return wants_mail(shape) ? sizeof(parapet_hit) * shape->squads * squad_hits_max(shape) : 0;
}

cudaError_t parapet_launch_scan(queue on, const squad *squads, const scan_shape *shape,
                                void *scratch) {
    auto kernel = shape->plain ? scan<true> : scan<false>;
    dim3 blocks(lesser(shape->towers_max, SQUAD_TOWERS), shape->squads);
    /* Thousands of blocks awaiting their turn would keep the other lanes off the GPU. */
    queue patient = {on.stream, on.early_start && shape->squads <= FEW_SQUADS};
    if (!wants_mail(shape))
        return launch(patient, kernel, blocks, TOWER_THREADS, squads, nullptr, 0);
    parapet_hit *mail = (parapet_hit *)scratch;
    TRY(launch(patient, kernel, blocks, TOWER_THREADS, squads, mail, squad_hits_max(shape)));
    return launch(on, deliver, shape->squads, WARP, squads, mail, squad_hits_max(shape));
}
