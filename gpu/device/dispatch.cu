/* The three ways to answer a room: scan it, run it in heats, or index it. */
#include "gpu/device/dispatch.cuh"

enum {
    CRITTERS_PER_CELL = 4,
    COUNT_BYTES = GRID_CELLS_MAX * sizeof(uint32_t),
    HEATS_TOWERS_MAX = 32,
};

bool parapet_room_wants_index(const parapet_room *room) {
    return !room_is_small(room) && room->towers.count > HEATS_TOWERS_MAX;
}

cudaError_t parapet_dispatch_begin(dispatcher *self) {
    parapet_staging_clear(&self->stage);
    self->small = {};
    return self->kernels.stream
               ? cudaSuccess
               : cudaStreamCreateWithFlags(&self->kernels.stream, cudaStreamNonBlocking);
}

cudaError_t parapet_dispatch_finish(dispatcher *self) {
    TRY(parapet_pieces_finish(&self->small, self->kernels));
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

/* Moves `*room` past those that it takes. */
static cudaError_t queue_piece(dispatcher *self, const parapet_room **room,
                               const parapet_room *end) {
    piece_plan plan = parapet_pieces_plan(&self->small, *room, end);
    *room = plan.end;
    if (plan.shape.squad_count == 0)
        return cudaSuccess;
    TRY(begin_staging(self, plan.staging_bytes));
    return parapet_pieces_add(&self->small, self->kernels, &self->stage, &plan);
}

cudaError_t parapet_dispatch_free_scratch(dispatcher *self) {
    char *scratch = self->scratch;
    self->scratch = NULL;
    self->scratch_bytes = 0;
    self->counts_are_zero = false;
    return scratch ? cudaFree(scratch) : cudaSuccess;
}

static cudaError_t begin_large(dispatcher *self, const parapet_room *room, size_t scratch_bytes) {
    TRY(parapet_pieces_finish(&self->small, self->kernels));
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

/* Sends the room with those columns hidden, and leaves them as they were. */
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
    parapet_staging_begin(&self->stage); /* the GPU may be reading the last line by now */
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
        if (room_is_small(*room)) {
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
