/* The three ways to answer a room: scan it, run it in heats, or index it. */
#include "gpu/device/dispatch.cuh"

enum {
    CRITTERS_PER_CELL = 4,
    HEATS_TOWERS_MAX = 32,
    /* The host prepares a piece while the one before crosses the bus. The first is short, so that
     * the bus starts early. */
    FIRST_PIECE_BYTES = 640 << 10,
    PIECE_BYTES = 1 << 20,
};

/* Small rooms share a launch, which is worth more than pruning them. */
static bool is_small(const parapet_room *room) {
    uint32_t critters = room->critters.count;
    return critters <= TREE_LEAF_CRITTERS * TOWER_THREADS || room->towers.count == 0 ||
           (critters <= 16384 && room_pairs(room) <= 1 << 23);
}

bool parapet_room_wants_index(const parapet_room *room) {
    return !is_small(room) && room->towers.count > HEATS_TOWERS_MAX;
}

cudaError_t parapet_dispatch_begin(dispatcher *self) {
    parapet_staging_clear(&self->stage);
    self->fetched = self->landed = self->scanned = {};
    return self->kernels.stream
               ? cudaSuccess
               : cudaStreamCreateWithFlags(&self->kernels.stream, cudaStreamNonBlocking);
}

/* Moves each piece on by a step, and starts the next, whose fetches have been listed. */
static cudaError_t advance_pieces(dispatcher *self, const fetch_list &fetches, piece next) {
    scan_step step = {fetches, self->landed, self->scanned, false};
    self->scanned = self->landed, self->landed = self->fetched, self->fetched = next;
    return parapet_launch_scan(self->kernels, &step);
}

/* With no columns behind it on the bus, the last piece writes its hits straight to the host. */
static cudaError_t finish_pieces(dispatcher *self) {
    piece last = self->fetched;
    if (last.squad_count == 0)
        return cudaSuccess;
    bool is_alone = self->landed.squad_count == 0;
    if (!is_alone)
        TRY(advance_pieces(self, {}, {}));
    last.mail = NULL;
    scan_step step = {{}, last, self->scanned, is_alone};
    self->fetched = self->landed = self->scanned = {};
    return parapet_launch_scan(self->kernels, &step);
}

cudaError_t parapet_dispatch_finish(dispatcher *self) {
    TRY(finish_pieces(self));
    TRY(cudaStreamSynchronize(self->kernels.stream));
    parapet_staging_unpack(&self->stage);
    return cudaSuccess;
}

static cudaError_t begin_staging(dispatcher *self, size_t bytes) {
    if (!staging_has_space(&self->stage, bytes)) {
        TRY(parapet_dispatch_finish(self));
        TRY(parapet_staging_grow(&self->stage, bytes));
    }
    parapet_staging_begin(&self->stage);
    return cudaSuccess;
}

struct piece_plan {
    piece shape;
    const parapet_room *end; /* the first room left out */
    size_t bytes;
};

static piece_plan plan_piece(const parapet_room *room, const parapet_room *end,
                             size_t bytes_wanted) {
    uint32_t squad_count = 0, squad_hits = 0;
    size_t bytes = 0;
    bool all_plain = true;
    for (; room < end && bytes < bytes_wanted && room_is_valid(room) && is_small(room); room++) {
        uint32_t towers = room->towers.count;
        bool plain = rule_room_is_plain(room);
        bytes += towers ? staging_bytes_for(room, plain) : 0;
        squad_count += groups_of(SQUAD_TOWERS, towers);
        squad_hits = max(squad_hits, min(towers, (uint32_t)SQUAD_TOWERS) * room->hits_per_tower);
        all_plain &= plain;
    }
    return {{NULL, squad_count, all_plain, NULL, squad_hits}, room, bytes};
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

/* Moves `*rooms` past those that it takes. */
static cudaError_t queue_piece(dispatcher *self, const parapet_room **rooms,
                               const parapet_room *end) {
    const parapet_room *first = *rooms;
    piece_plan plan =
        plan_piece(first, end, self->fetched.squad_count ? PIECE_BYTES : FIRST_PIECE_BYTES);
    piece next = plan.shape;
    *rooms = plan.end;
    if (next.squad_count == 0)
        return cudaSuccess;
    size_t mail_bytes = sizeof(parapet_hit) * next.squad_count * next.squad_hits;
    size_t squad_bytes = next.squad_count * sizeof(squad<parapet_room>);
    TRY(begin_staging(self, plan.bytes + squad_bytes + mail_bytes));
    next.mail = (parapet_hit *)parapet_staging_scratch(&self->stage, mail_bytes);
    auto stage = next.plain ? stage_squads<plain_room> : stage_squads<parapet_room>;
    stage(&self->stage, &next, first, plan.end);
    return advance_pieces(self, self->stage.fetches, next);
}

cudaError_t parapet_dispatch_free_scratch(dispatcher *self) {
    char *scratch = self->scratch;
    self->scratch = NULL;
    self->scratch_bytes = 0;
    return scratch ? cudaFree(scratch) : cudaSuccess;
}

static cudaError_t begin_large(dispatcher *self, const parapet_room *room, size_t scratch_bytes) {
    TRY(finish_pieces(self));
    if (scratch_bytes > self->scratch_bytes) {
        void *scratch;
        scratch_bytes += scratch_bytes / 4;
        TRY(parapet_dispatch_finish(self));
        TRY(parapet_dispatch_free_scratch(self));
        TRY(cudaMalloc(&scratch, scratch_bytes));
        self->scratch = (char *)scratch;
        self->scratch_bytes = scratch_bytes;
    }
    return begin_staging(self, staging_bytes_for(room, false));
}

/* Columns whose bit is in `read_once` stay in pinned memory. They are staged last, since that takes
 * the host a while, and the fetch can be under way. */
static cudaError_t send_large(dispatcher *self, parapet_room *room, uint32_t read_once) {
    const parapet_critters given = room->critters;
    for (uint32_t rest = read_once; rest; rest &= rest - 1)
        critters_set_column(&room->critters, __builtin_ctz(rest), NULL);
    parapet_staging_send(&self->stage, room, room);
    TRY(parapet_launch_fetch(self->kernels, &self->stage.fetches));
    for (uint32_t rest = read_once; rest; rest &= rest - 1) {
        if (const word *values = critters_column(&given, __builtin_ctz(rest)))
            critters_set_column(
                &room->critters, __builtin_ctz(rest),
                parapet_staging_pin(&self->stage, values, given.count * sizeof(word)));
    }
    return cudaSuccess;
}

static cudaError_t queue_heats(dispatcher *self, const parapet_room *room) {
    TRY(begin_large(self, room, parapet_heats_scratch_bytes(room)));
    parapet_room sent = *room;
    TRY(send_large(self, &sent, (1U << CRITTER_COLUMNS) - 1));
    return parapet_launch_heats(self->kernels, &sent, self->scratch);
}

cudaError_t parapet_dispatch_index(dispatcher *self, const parapet_room *room) {
    const parapet_critters *critters = &room->critters;
    tree_build build = {};
    build.cells = parapet_grid_fit(critters, critters->count / CRITTERS_PER_CELL);
    size_t tree_bytes = parapet_tree_lay_out(&self->index, critters, TOWER_THREADS, NULL);
    size_t cells = grid_cells(&build.cells), count_bytes = cells * sizeof *build.counts;
    size_t critter_bytes = critters->count * (sizeof *build.points + sizeof *build.turns);
    TRY(begin_large(self, room, tree_bytes + 2 * count_bytes + critter_bytes));
    parapet_tree_lay_out(&self->index, critters, TOWER_THREADS, self->scratch);
    build.counts = (uint32_t *)(self->scratch + tree_bytes);
    build.starts = build.counts + cells;
    build.points = (float2 *)(build.starts + cells);
    build.turns = (uint32_t *)(build.points + critters->count);

    const grid_axis *axis = build.cells.axis;
    fetch_list *fetches = &self->stage.fetches;
    fetches->span[fetches->count++] = {NULL, (char *)build.counts, count_bytes, 0};
    self->indexed_room = *room;
    TRY(send_large(self, &self->indexed_room, 1U << axis[0].column | 1U << axis[1].column));
    build.critters = self->indexed_room.critters;
    return parapet_launch_build(self->kernels, &self->index, &build);
}

cudaError_t parapet_dispatch_search(dispatcher *self, uint32_t first_tower, uint32_t end_tower) {
    return parapet_launch_search(self->kernels, &self->indexed_room, &self->index, first_tower,
                                 end_tower);
}

cudaError_t parapet_dispatch_rooms(dispatcher *self, const parapet_room **room,
                                   const parapet_room *end) {
    while (*room < end && room_is_valid(*room)) {
        if (is_small(*room)) {
            TRY(queue_piece(self, room, end));
            continue;
        }
        const parapet_room *large = (*room)++;
        if (parapet_room_wants_index(large)) {
            TRY(parapet_dispatch_index(self, large));
            TRY(parapet_dispatch_search(self, 0, large->towers.count));
        } else {
            TRY(queue_heats(self, large));
        }
    }
    return cudaSuccess;
}
