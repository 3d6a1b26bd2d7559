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

/* The small rooms that go in one launch. */
struct piece {
    size_t rooms, hit_bytes, input_bytes;
    scan_shape shape;
};

static piece measure_piece(const parapet_room *rooms, size_t room_count, size_t bytes_wanted) {
    piece next = {0, 0, LINE_BYTES, {0, 0, 0, true, false}};
    for (; next.rooms < room_count && next.input_bytes < bytes_wanted; next.rooms++) {
        const parapet_room *room = &rooms[next.rooms];
        if (!is_small(room))
            break;
        if (room->towers.count == 0)
            continue;
        size_t squads = groups_of(SQUAD_TOWERS, room->towers.count);
        next.hit_bytes += room_hit_bytes(room);
        next.input_bytes += squads * sizeof(squad) + lane_column_bytes(room);
        next.shape.squads += squads;
        next.shape.towers_max = max(next.shape.towers_max, room->towers.count);
        next.shape.hits_per_tower_max = max(next.shape.hits_per_tower_max, room->hits_per_tower);
        next.shape.plain &= rule_room_is_plain(room);
    }
    next.shape.ends_batch = next.rooms == room_count;
    assert(next.shape.squads <= LAUNCH_SQUADS_MAX);
    return next;
}

static cudaError_t queue_small(lane *idle, const mirror *pinned, const parapet_room *rooms,
                               piece taken) {
    TRY(parapet_lane_begin(idle, pinned, taken.hit_bytes, taken.input_bytes,
                           parapet_scan_scratch_bytes(&taken.shape)));
    idle->rooms = rooms;
    idle->room_count = taken.rooms;
    if (taken.shape.squads == 0)
        return cudaSuccess;

    const void *squads;
    squad *next = (squad *)parapet_lane_take(idle, taken.shape.squads * sizeof(squad), &squads);
    for (const parapet_room *room = rooms; room < rooms + taken.rooms; room++) {
        if (room->towers.count == 0)
            continue;
        for (size_t ahead = 0; ahead < sizeof(squad); ahead += 64)
            __builtin_prefetch((char *)(next + 8) + ahead, 1);
        squad *first = next++;
        first->room = *room;
        first->first_tower = 0;
        parapet_lane_send_room(idle, &first->room, 0);
        for (uint32_t tower = SQUAD_TOWERS; tower < room->towers.count; tower += SQUAD_TOWERS)
            *next++ = {first->room, tower};
    }
    TRY(parapet_launch_fetch(idle->kernels, &idle->fetches));
    return parapet_launch_scan(idle->kernels, (const squad *)squads, &taken.shape, idle->scratch);
}

static cudaError_t begin_large(lane *idle, const mirror *pinned, const parapet_room *room,
                               size_t scratch_bytes) {
    TRY(parapet_lane_begin(idle, pinned, room_hit_bytes(room), lane_column_bytes(room),
                           scratch_bytes));
    idle->rooms = room;
    idle->room_count = 1;
    return cudaSuccess;
}

/* Columns whose bit is in `read_once` stay in pinned memory. They are staged last, since that takes
 * the host a while, and the fetch can be under way. */
static cudaError_t send_large(lane *busy, parapet_room *room, uint32_t read_once) {
    parapet_lane_send_room(busy, room, read_once);
    TRY(parapet_launch_fetch(busy->kernels, &busy->fetches));
    parapet_critters *critters = &room->critters;
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        const word *values = critters_column(critters, column);
        if (values && read_once >> column & 1)
            critters_set_column(critters, column,
                                parapet_lane_pin(busy, values, critters->count * sizeof(word)));
    }
    return cudaSuccess;
}

static cudaError_t queue_heats(lane *idle, const mirror *pinned, const parapet_room *room) {
    TRY(begin_large(idle, pinned, room, parapet_heats_scratch_bytes(room)));
    parapet_room sent = *room;
    TRY(send_large(idle, &sent, UINT32_MAX));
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
                    tree_bytes + 2 * cells * sizeof(uint32_t) +
                        critters->count * (sizeof(float2) + sizeof(uint32_t))));
    parapet_tree_lay_out(&indexed->index, critters, TOWER_THREADS, idle->scratch);
    build.counts = (uint32_t *)(idle->scratch + tree_bytes);
    build.starts = build.counts + cells;
    build.points = (float2 *)(build.starts + cells);
    build.turns = (uint32_t *)(build.points + critters->count);

    const grid_axis *axis = build.cells.axis;
    indexed->room = *room;
    idle->fetches.span[idle->fetches.count++] = {NULL, (char *)build.counts,
                                                 cells * sizeof *build.counts, 0};
    TRY(send_large(idle, &indexed->room, 1U << axis[0].column | 1U << axis[1].column));
    build.critters = indexed->room.critters;
    return parapet_launch_build(idle->kernels, &indexed->index, &build);
}

cudaError_t parapet_queue_rooms(lane *idle, const mirror *pinned, const parapet_room *rooms,
                                size_t room_count, size_t bytes_wanted) {
    if (is_small(rooms))
        return queue_small(idle, pinned, rooms, measure_piece(rooms, room_count, bytes_wanted));
    if (!parapet_wants_index(rooms))
        return queue_heats(idle, pinned, rooms);
    indexed_room indexed;
    TRY(parapet_queue_index(idle, pinned, rooms, &indexed));
    return parapet_launch_search(idle->kernels, &indexed.room, &indexed.index, 0,
                                 rooms->towers.count);
}
