/* Moves a lane's columns and hits. */
#include "gpu/device/lane.cuh"

/* Fetching a gap of this size is quicker than starting a new span. */
enum { GAP_BYTES_MAX = 1024 };

static cudaError_t first_failure(cudaError_t earlier, cudaError_t later) {
    return earlier != cudaSuccess ? earlier : later;
}

cudaError_t parapet_mirror_free(mirror *pair) {
    cudaError_t host = pair->host ? cudaFreeHost(pair->host) : cudaSuccess;
    cudaError_t device = pair->device ? cudaFree(pair->device) : cudaSuccess;
    *pair = {};
    return first_failure(host, device);
}

cudaError_t parapet_mirror_allocate(mirror *pair, size_t bytes) {
    void *host, *device;
    *pair = {};
    bytes = round_up(bytes + 1, LINE_BYTES);
    TRY(cudaMallocHost(&host, bytes));
    pair->host = (char *)host;
    cudaError_t error = cudaMalloc(&device, bytes);
    if (error != cudaSuccess)
        return first_failure(error, parapet_mirror_free(pair));
    pair->device = (char *)device;
    pair->bytes = bytes;
    return cudaSuccess;
}

static cudaError_t free_scratch(lane *self) {
    char *scratch = self->scratch;
    self->scratch = NULL;
    self->scratch_bytes = 0;
    return scratch ? cudaFree(scratch) : cudaSuccess;
}

cudaError_t parapet_lane_trim(lane *self) {
    cudaError_t error = first_failure(parapet_mirror_free(&self->staging), free_scratch(self));
    if (self->kernels.stream)
        error = first_failure(error, cudaStreamDestroy(self->kernels.stream));
    self->kernels.stream = NULL;
    return error;
}

/* Allocating takes milliseconds, so buffers grow with room to spare. */
cudaError_t parapet_lane_begin(lane *self, const mirror *pinned, size_t hit_bytes,
                               size_t input_bytes, size_t scratch_bytes) {
    if (!self->kernels.stream)
        TRY(cudaStreamCreateWithFlags(&self->kernels.stream, cudaStreamNonBlocking));
    hit_bytes = round_up(hit_bytes, LINE_BYTES);
    if (hit_bytes + input_bytes > self->staging.bytes) {
        TRY(parapet_mirror_free(&self->staging));
        TRY(parapet_mirror_allocate(&self->staging,
                                    round_up((hit_bytes + input_bytes) * 5 / 4, 1 << 20)));
    }
    if (scratch_bytes > self->scratch_bytes) {
        void *scratch;
        TRY(free_scratch(self));
        TRY(cudaMalloc(&scratch, scratch_bytes * 5 / 4));
        self->scratch = (char *)scratch;
        self->scratch_bytes = scratch_bytes * 5 / 4;
    }
    self->pinned = pinned;
    self->staged_bytes = hit_bytes;
    self->staged_hit_bytes = 0;
    self->fetches = {};
    return cudaSuccess;
}

/* Adds the lines that hold these bytes to the fetch list; false if that is full. Two lanes may
 * fetch the same line of the caller's memory, but then they write the same bytes. */
static inline bool fetch_lines(fetch_list *list, const mirror *pair, const void *memory,
                               size_t bytes) {
    size_t offset = (const char *)memory - pair->host;
    size_t start = offset / LINE_BYTES * LINE_BYTES, end = round_up(offset + bytes, LINE_BYTES);
    for (uint32_t i = list->count; i-- > 0;) {
        fetch_span *span = &list->span[i];
        size_t span_start = (uintptr_t)span->host - (uintptr_t)pair->host;
        if (span_start <= start && start <= span_start + span->bytes + GAP_BYTES_MAX) {
            span->bytes = end > span_start + span->bytes ? end - span_start : span->bytes;
            return true;
        }
    }
    if (list->count == FETCH_SPANS_MAX)
        return false;
    list->span[list->count++] = {pair->host + start, pair->device + start, end - start,
                                 pair->bytes - start};
    return true;
}

/* Long columns start on a line, since kernels may read them where they are. */
static char *stage(lane *self, size_t bytes) {
    size_t offset =
        round_up(self->staged_bytes, bytes > 4096 ? size_t{LINE_BYTES} : sizeof(void *));
    self->staged_bytes = offset + bytes;
    assert(self->staged_bytes <= self->staging.bytes);
    return self->staging.host + offset;
}

static char *twin_of(const mirror *pair, const void *memory) {
    return pair->device + ((const char *)memory - pair->host);
}

/* Cannot overflow the list: in a batch of small rooms all that is staged joins the first span, and
 * one large room has too few columns. */
void *parapet_lane_take(lane *self, size_t bytes, const void **on_device) {
    char *staged = stage(self, bytes);
    bool listed = fetch_lines(&self->fetches, &self->staging, staged, bytes);
    assert(listed), (void)listed;
    *on_device = twin_of(&self->staging, staged);
    return staged;
}

const void *parapet_lane_pin(lane *self, const void *column, size_t bytes) {
    return mirror_holding(self->pinned, column, bytes) ? column
                                                       : memcpy(stage(self, bytes), column, bytes);
}

static __attribute__((noinline)) const void *send_apart(lane *self, const void *column,
                                                        size_t bytes) {
    const mirror *pair = mirror_holding(self->pinned, column, bytes);
    if (pair && fetch_lines(&self->fetches, pair, column, bytes))
        return twin_of(pair, column);
    const void *on_device;
    memcpy(parapet_lane_take(self, bytes, &on_device), column, bytes);
    return on_device;
}

/* A batch has thousands of columns, and most lie just after the one before. */
static __forceinline__ const void *send(lane *self, const void *column, size_t bytes) {
    if (!column)
        return NULL;
    fetch_span *span = &self->fetches.span[self->fetches.count - (self->fetches.count > 0)];
    size_t start = (uintptr_t)column - (uintptr_t)span->host;
    if (start > span->bytes + GAP_BYTES_MAX || start + bytes >= span->bytes_max)
        return send_apart(self, column, bytes);
    span->bytes = start + bytes > span->bytes ? start + bytes : span->bytes;
    return span->device + start;
}

/* Kernels write a hit as one aligned 8-byte store. */
static bool hits_are_direct(const lane *self, const parapet_room *room) {
    return (uintptr_t)room->hits % sizeof(uint2) == 0 &&
           mirror_holding(self->pinned, room->hits, room_hit_bytes(room));
}

void parapet_lane_send_room(lane *self, parapet_room *room, uint32_t kept_columns) {
    parapet_towers *towers = &room->towers;
#define SEND(column) column = (decltype(column))send(self, column, towers->count * sizeof *column)
    SEND(towers->x), SEND(towers->y), SEND(towers->z), SEND(towers->range);
    SEND(towers->min_range), SEND(towers->mask), SEND(towers->policy), SEND(towers->shots);
#undef SEND
    parapet_critters *critters = &room->critters;
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        const word *values = critters_column(critters, column);
        if (values && !(kept_columns >> column & 1))
            critters_set_column(critters, column,
                                send(self, values, critters->count * sizeof(word)));
    }
    if (!hits_are_direct(self, room)) {
        room->hits = (parapet_hit *)(self->staging.host + self->staged_hit_bytes);
        self->staged_hit_bytes += room_hit_bytes(room);
    }
}

cudaError_t parapet_lane_finish(lane *self, uint32_t first, uint32_t end) {
    size_t room_count = self->room_count;
    if (room_count == 0)
        return cudaSuccess;
    self->room_count = 0;
    TRY(cudaStreamSynchronize(self->kernels.stream));
    const char *staged = self->staging.host;
    for (size_t i = 0; self->staged_hit_bytes && i < room_count; i++) {
        const parapet_room *room = &self->rooms[i];
        if (room->towers.count == 0 || hits_are_direct(self, room))
            continue;
        size_t row_bytes = room->hits_per_tower * sizeof(parapet_hit);
        memcpy((char *)room->hits + first * row_bytes, staged + first * row_bytes,
               (lesser(end, room->towers.count) - first) * row_bytes);
        staged += room_hit_bytes(room);
    }
    return cudaSuccess;
}
