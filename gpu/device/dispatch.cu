/* The three ways to answer a room: scan it, run it in heats, or index it. */
#include "gpu/device/dispatch.cuh"

enum {
    CRITTERS_PER_CELL = 4,
    COUNT_BYTES = GRID_CELLS_MAX * sizeof(uint32_t),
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
    self->counts_are_zero = false;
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

/* Critter columns that are read only once stay in pinned memory. `once` has a bit for each. */
static void pin_columns(staging *stage, parapet_critters *critters, uint32_t once) {
    for (; once; once &= once - 1) {
        uint32_t column = __builtin_ctz(once);
        if (const word *values = critters_column(critters, column))
            critters_set_column(critters, column,
                                parapet_staging_pin(stage, values, critters->count * sizeof(word)));
    }
}

static void send_all_but(staging *stage, parapet_room *room, uint32_t once) {
    parapet_room rest = *room;
    const parapet_critters kept = room->critters;
    for (uint32_t left = once; left; left &= left - 1)
        critters_set_column(&rest.critters, __builtin_ctz(left), NULL);
    parapet_staging_send(stage, &rest, room);
    for (; once; once &= once - 1)
        critters_set_column(&room->critters, __builtin_ctz(once),
                            critters_column(&kept, __builtin_ctz(once)));
}

static cudaError_t queue_heats(dispatcher *self, const parapet_room *room) {
    enum { ALL_COLUMNS = (1U << CRITTER_COLUMNS) - 1 };
    TRY(begin_large(self, room, COUNT_BYTES + parapet_heats_scratch_bytes(room)));
    parapet_room sent = *room;
    send_all_but(&self->stage, &sent, ALL_COLUMNS);
    TRY(parapet_launch_fetch(self->kernels, &self->stage.fetches));
    pin_columns(&self->stage, &sent.critters, ALL_COLUMNS);
    return parapet_launch_heats(self->kernels, &sent, self->scratch + COUNT_BYTES);
}

static cudaError_t begin_index(dispatcher *self, const parapet_room *room, tree_build *build) {
    const parapet_critters *critters = &room->critters;
    build->cells = parapet_grid_fit(critters, critters->count / CRITTERS_PER_CELL);
    size_t tree_bytes = parapet_tree_lay_out(&self->index, critters, TOWER_THREADS, NULL);
    size_t critter_bytes = critters->count * (sizeof *build->points + sizeof *build->turns);
    TRY(begin_large(self, room, 2 * COUNT_BYTES + tree_bytes + critter_bytes));
    build->counts = (uint32_t *)self->scratch;
    build->starts = build->counts + GRID_CELLS_MAX;
    char *nodes = self->scratch + 2 * COUNT_BYTES;
    parapet_tree_lay_out(&self->index, critters, TOWER_THREADS, nodes);
    build->points = (float2 *)(nodes + tree_bytes);
    build->turns = (uint32_t *)(build->points + critters->count);
    const fetch_list clearing = {1, {{NULL, self->scratch, COUNT_BYTES, 0}}};
    return self->counts_are_zero ? cudaSuccess : parapet_launch_fetch(self->kernels, &clearing);
}

cudaError_t parapet_dispatch_index(dispatcher *self, const parapet_room *room) {
    tree_build build = {};
    TRY(begin_index(self, room, &build));
    parapet_room *sent = &self->indexed_room;
    uint32_t axes = 1U << build.cells.axis[0].column | 1U << build.cells.axis[1].column;
    *sent = *room;
    pin_columns(&self->stage, &sent->critters, axes);
    build.critters = sent->critters;
    self->counts_are_zero = false;
    TRY(parapet_launch_count(self->kernels, &build));
    send_all_but(&self->stage, sent, axes);
    build.critters = sent->critters;
    TRY(parapet_launch_build(self->kernels, &self->index, &build, &self->stage.fetches));
    self->counts_are_zero = true;
    return cudaSuccess;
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
