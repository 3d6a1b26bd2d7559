/* Cuts a batch of small rooms into pieces, and keeps them moving. */
#include "gpu/device/pieces.cuh"

/* The host prepares a piece while the one before crosses the bus. The first is short, so that the
 * bus starts early. */
enum { FIRST_PIECE_BYTES = 640 << 10, PIECE_BYTES = 1 << 20 };

piece_plan parapet_pieces_plan(const pieces *self, const parapet_room *first,
                               const parapet_room *end) {
    size_t bytes = 0, bytes_wanted = self->fetched.squad_count ? PIECE_BYTES : FIRST_PIECE_BYTES;
    uint32_t squad_count = 0, squad_hits = 0;
    bool all_plain = true;
    const parapet_room *room = first;
    for (; room < end && bytes < bytes_wanted && room_is_valid(room) && room_is_small(room);
         room++) {
        uint32_t towers = room->towers.count;
        bool plain = rule_room_is_plain(room);
        bytes += towers ? staging_bytes_for(room, plain) : 0;
        squad_count += groups_of(SQUAD_TOWERS, towers);
        squad_hits = max(squad_hits, min(towers, (uint32_t)SQUAD_TOWERS) * room->hits_per_tower);
        all_plain &= plain;
    }
    bytes += squad_count * (sizeof(squad<parapet_room>) + squad_hits * sizeof(parapet_hit));
    return {first, room, {NULL, squad_count, all_plain, NULL, squad_hits}, bytes};
}

template <class Room>
static void stage_squads(staging *stage, piece *next, const parapet_room *room,
                         const parapet_room *end) {
    auto *slot = (squad<Room> *)parapet_staging_input(
        stage, next->squad_count * sizeof(squad<Room>), &next->squads);
    for (; room < end; room++) {
        if (room->towers.count == 0)
            continue;
        squad<Room> *first = slot++;
        first->first_tower = 0;
        parapet_staging_send(stage, room, &first->room);
        for (uint32_t tower = SQUAD_TOWERS; tower < room->towers.count; tower += SQUAD_TOWERS)
            *slot++ = {first->room, tower};
    }
}

static cudaError_t advance(pieces *self, queue on, const fetch_list &fetches, piece next) {
    scan_step step = {};
    step.fetch = fetches, step.scan = self->landed, step.deliver = self->scanned;
    self->scanned = self->landed, self->landed = self->fetched, self->fetched = next;
    return parapet_launch_scan(on, &step);
}

cudaError_t parapet_pieces_add(pieces *self, queue on, staging *stage, const piece_plan *plan) {
    piece next = plan->shape;
    size_t mail_bytes = sizeof(parapet_hit) * next.squad_count * next.squad_hits;
    next.mail = (parapet_hit *)parapet_staging_scratch(stage, mail_bytes);
    auto stage_all = next.plain ? stage_squads<plain_room> : stage_squads<parapet_room>;
    stage_all(stage, &next, plan->first, plan->end);
    return advance(self, on, stage->fetches, next);
}

/* With no columns behind it on the bus, the last piece writes its hits straight to the host. */
cudaError_t parapet_pieces_finish(pieces *self, queue on) {
    piece last = self->fetched;
    if (last.squad_count == 0)
        return cudaSuccess;
    bool is_alone = self->landed.squad_count == 0;
    if (!is_alone)
        TRY(advance(self, on, {}, {}));
    last.mail = NULL;
    scan_step step = {};
    step.scan = last, step.deliver = self->scanned, step.scan_must_await = is_alone;
    *self = {};
    return parapet_launch_scan(on, &step);
}
