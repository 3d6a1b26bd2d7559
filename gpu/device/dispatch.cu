/* The three ways to answer a room: scan it, run it in heats, or index it. */
#include "gpu/device/dispatch.cuh"

enum { CRITTERS_PER_CELL = 4, HEATS_TOWERS_MAX = 32, LAUNCH_SQUADS_MAX = 65535 };

/* Small rooms share a launch, which is worth more than pruning them. */
static bool is_small(const parapet_room *room) {
    uint32_t critters = room->critters.count;
    return room->towers.count == 0 || critters <= TREE_LEAF_CRITTERS * TOWER_THREADS ||
           (critters <= 16384 && room_pairs(room) <= 1 << 23);
}

bool parapet_wants_index(const parapet_room *room) {
    return !is_small(room) && room->towers.count > HEATS_TOWERS_MAX;
}

static cudaError_t queue_small(lane *idle, const mirror *pinned, const parapet_room *rooms,
                               size_t room_count, size_t bytes_wanted) {
    size_t taken = 0, squad_count = 0, hit_bytes = 0, input_bytes = LINE_BYTES;
    for (; taken < room_count && is_small(&rooms[taken]) && input_bytes < bytes_wanted; taken++) {
        size_t squads = groups_of(SQUAD_TOWERS, rooms[taken].towers.count);
        squad_count += squads;
        hit_bytes += room_hit_bytes(&rooms[taken]);
        input_bytes +=
            squads ? squads * sizeof(squad) + parapet_lane_column_bytes(&rooms[taken]) : 0;
    }
    assert(squad_count <= LAUNCH_SQUADS_MAX);
    TRY(parapet_lane_begin(idle, pinned, hit_bytes, input_bytes, 0));
    idle->rooms = rooms;
    idle->room_count = taken;
    if (squad_count == 0)
        return cudaSuccess;

    const void *squads_on_device;
    squad *next = (squad *)parapet_lane_take(idle, squad_count * sizeof(squad), &squads_on_device);
    uint32_t towers_max = 0;
    bool plain = true;
    for (const parapet_room *room = rooms; room < rooms + taken; room++) {
        if (room->towers.count == 0)
            continue;
        squad *first = next++;
        *first = {*room, 0};
        parapet_lane_send_room(idle, &first->room, 0);
        for (uint32_t tower = SQUAD_TOWERS; tower < room->towers.count; tower += SQUAD_TOWERS)
            *next++ = {first->room, tower};
        towers_max = room->towers.count > towers_max ? room->towers.count : towers_max;
        plain = plain && rule_room_is_plain(room);
    }
    TRY(parapet_launch_fetch(idle->kernels, &idle->fetches));
    return parapet_launch_scan(idle->kernels, (const squad *)squads_on_device, squad_count,
                               towers_max, plain);
}

static cudaError_t begin_large(lane *idle, const mirror *pinned, const parapet_room *room,
                               size_t scratch_bytes) {
    TRY(parapet_lane_begin(idle, pinned, room_hit_bytes(room), parapet_lane_column_bytes(room),
                           scratch_bytes));
    idle->rooms = room;
    idle->room_count = 1;
    return cudaSuccess;
}

static cudaError_t queue_heats(lane *idle, const mirror *pinned, const parapet_room *room) {
    TRY(begin_large(idle, pinned, room, parapet_heats_scratch_bytes(room)));
    parapet_room sent = *room;
    parapet_lane_send_room(idle, &sent, UINT32_MAX);
    TRY(parapet_launch_fetch(idle->kernels, &idle->fetches));
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        if (const word *values = critters_column(&room->critters, column))
            critters_set_column(
                &sent.critters, column,
                parapet_lane_pin(idle, values, room->critters.count * sizeof(word), NULL));
    }
    return parapet_launch_heats(idle->kernels, &sent, idle->scratch);
}

cudaError_t parapet_queue_index(lane *idle, const mirror *pinned, const parapet_room *room,
                                indexed_room *indexed) {
    const parapet_critters *critters = &room->critters;
    tree_build build = {};
    build.cells = parapet_grid_fit(critters, critters->count / CRITTERS_PER_CELL);
    size_t tree_bytes = parapet_tree_lay_out(&indexed->index, critters, TOWER_THREADS, NULL);
    size_t cells = grid_cells(&build.cells);
    TRY(begin_large(idle, pinned, room,
                    tree_bytes + 2 * cells * sizeof(uint32_t) + critters->count * sizeof(uint2)));
    parapet_tree_lay_out(&indexed->index, critters, TOWER_THREADS, idle->scratch);
    build.counts = (uint32_t *)(idle->scratch + tree_bytes);
    build.starts = build.counts + cells;
    build.tickets = (uint2 *)(build.starts + cells);

    const grid_axis *axis = build.cells.axis;
    indexed->room = *room;
    parapet_lane_send_room(idle, &indexed->room, 1U << axis[0].column | 1U << axis[1].column);
    idle->fetches.span[idle->fetches.count++] = {NULL, (char *)build.counts,
                                                 cells * sizeof *build.counts};
    TRY(parapet_launch_fetch(idle->kernels, &idle->fetches));
    for (int i = 0; i < 2; i++) {
        void *twin;
        build.pinned_axis[i] = (const float *)parapet_lane_pin(
            idle, critters_column(critters, axis[i].column), critters->count * sizeof(word), &twin);
        critters_set_column(&indexed->room.critters, axis[i].column, twin);
    }
    build.critters = indexed->room.critters;
    return parapet_launch_build(idle->kernels, &indexed->index, &build);
}

cudaError_t parapet_queue_rooms(lane *idle, const mirror *pinned, const parapet_room *rooms,
                                size_t room_count, size_t bytes_wanted) {
    if (is_small(rooms))
        return queue_small(idle, pinned, rooms, room_count, bytes_wanted);
    if (!parapet_wants_index(rooms))
        return queue_heats(idle, pinned, rooms);
    indexed_room indexed;
    TRY(parapet_queue_index(idle, pinned, rooms, &indexed));
    return parapet_launch_search(idle->kernels, &indexed.room, &indexed.index, 0,
                                 rooms->towers.count);
}
