/* Plans a call's traffic over the bus. */
#include "gpu/device/staging.cuh"

enum {
    GAP_BYTES_MAX = 1024,     /* fetching such a gap is quicker than starting a new span */
    LONG_COLUMN_BYTES = 4096, /* these start on a line, since kernels may read them in place */
    DOUBLING_BYTES_MAX = 16 << 20,
};

cudaError_t parapet_mirror_free(mirror *pair) {
    cudaError_t host = pair->host ? cudaFreeHost(pair->host) : cudaSuccess;
    cudaError_t device = pair->device ? cudaFree(pair->device) : cudaSuccess;
    *pair = {};
    return host != cudaSuccess ? host : device;
}

cudaError_t parapet_mirror_allocate(mirror *pair, size_t bytes) {
    void *host, *device;
    *pair = {};
    bytes = round_up(bytes + 1, LINE_BYTES);
    TRY(cudaMallocHost(&host, bytes));
    pair->host = (char *)host;
    cudaError_t error = cudaMalloc(&device, bytes);
    if (error != cudaSuccess) {
        TRY(parapet_mirror_free(pair));
        return error;
    }
    pair->device = (char *)device;
    pair->bytes = bytes;
    return cudaSuccess;
}

static char *twin_of(const mirror *pair, const void *memory) {
    return pair->device + ((const char *)memory - pair->host);
}

void parapet_staging_clear(staging *self) {
    self->input_bytes = self->output_bytes = 0;
    self->parcels = NULL;
}

void parapet_staging_unpack(staging *self) {
    for (const parcel *hits = self->parcels; hits; hits = hits->next) {
        /* The next parcels lie above this one, and in no cache. */
        for (size_t ahead = 0; ahead < lesser(hits->bytes + 64, 1024); ahead += 64)
            __builtin_prefetch((const char *)hits + 2048 + ahead);
        memcpy(hits->address, hits + 1, hits->bytes);
    }
    parapet_staging_clear(self);
}

/* Allocating takes milliseconds, so it leaves room to spare. It also doubles for a while, so that a
 * batch like this one will not have to stop halfway. */
cudaError_t parapet_staging_grow(staging *self, size_t bytes) {
    size_t wanted =
        max(round_up(bytes + bytes / 4, 1 << 20), lesser(2 * self->own.bytes, DOUBLING_BYTES_MAX));
    if (wanted <= self->own.bytes)
        return cudaSuccess;
    TRY(parapet_mirror_free(&self->own));
    return parapet_mirror_allocate(&self->own, wanted);
}

void parapet_staging_begin(staging *self) {
    self->input_bytes = round_up(self->input_bytes, LINE_BYTES);
    self->fetches.count = 0;
}

static char *take_input(staging *self, size_t bytes) {
    size_t alignment = bytes > LONG_COLUMN_BYTES ? size_t{LINE_BYTES} : sizeof(void *);
    size_t offset = (self->input_bytes + alignment - 1) & ~(alignment - 1);
    self->input_bytes = offset + bytes;
    assert(self->input_bytes + self->output_bytes <= self->own.bytes);
    return self->own.host + offset;
}

static char *take_output(staging *self, size_t bytes) {
    self->output_bytes += bytes;
    assert(self->input_bytes + self->output_bytes <= self->own.bytes);
    return self->own.host + self->own.bytes - self->output_bytes;
}

/* Stretches the span over these bytes, if they lie in it or soon after it. */
static __forceinline__ bool span_takes(fetch_span *span, const void *memory, size_t bytes) {
    size_t start = (uintptr_t)memory - (uintptr_t)span->host;
    if (start > span->bytes + GAP_BYTES_MAX || start + bytes >= span->bytes_max)
        return false;
    span->bytes = max(span->bytes, start + bytes);
    return true;
}

/* False if the list is full. A line of the caller's memory may be fetched again while a kernel
 * reads its twin, but then the same bytes are written. */
static bool list_fetch(fetch_list *list, const mirror *pair, const void *memory, size_t bytes) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (span_takes(&list->span[i], memory, bytes))
            return true;
    }
    if (list->count == FETCH_SPANS_MAX)
        return false;
    size_t offset = (const char *)memory - pair->host, start = offset / LINE_BYTES * LINE_BYTES;
    list->span[list->count++] = {pair->host + start, pair->device + start, offset + bytes - start,
                                 pair->bytes - start + 1};
    return true;
}

/* Cannot overflow the list: among small rooms all that is staged joins the first span, and one
 * large room has too few columns. */
void *parapet_staging_input(staging *self, size_t bytes, const void **on_device) {
    char *staged = take_input(self, bytes);
    [[maybe_unused]] bool listed = list_fetch(&self->fetches, &self->own, staged, bytes);
    assert(listed);
    *on_device = twin_of(&self->own, staged);
    return staged;
}

void *parapet_staging_scratch(staging *self, size_t bytes) {
    return twin_of(&self->own, take_output(self, bytes));
}

const void *parapet_staging_pin(staging *self, const void *column, size_t bytes) {
    return mirror_holding(self->callers, column, bytes)
               ? column
               : memcpy(take_input(self, bytes), column, bytes);
}

static const void *send_column(staging *self, const void *column, size_t bytes) {
    const mirror *pair = mirror_holding(self->callers, column, bytes);
    if (pair && list_fetch(&self->fetches, pair, column, bytes))
        return twin_of(pair, column);
    const void *on_device;
    memcpy(parapet_staging_input(self, bytes, &on_device), column, bytes);
    return on_device;
}

static __attribute__((noinline)) void send_columns(staging *self, parapet_room *room) {
    parapet_towers *towers = &room->towers;
    auto send = [=](auto *&column) {
        if (column)
            column = (decltype(+column))send_column(self, column, towers->count * sizeof *column);
    };
    send(towers->x), send(towers->y), send(towers->z), send(towers->range);
    send(towers->min_range), send(towers->mask), send(towers->policy), send(towers->shots);
    parapet_critters *critters = &room->critters;
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        if (const word *values = critters_column(critters, column))
            critters_set_column(critters, column,
                                send_column(self, values, critters->count * sizeof(word)));
    }
}

/* In a batch of thousands of plain rooms, the host is the bottleneck. So a room whose columns lie
 * together, just after the last room's, goes as one. */
static bool send_together(fetch_list *list, parapet_room *room) {
    parapet_towers *t = &room->towers;
    parapet_critters *c = &room->critters;
    auto at = [](const float *column) { return (size_t)column; };
    size_t tower_bytes = t->count * sizeof(float), critter_bytes = c->count * sizeof(float);
    size_t range = at(t->range ? t->range : t->x);
    size_t start = min(min(min(at(t->x), at(t->y)), range), min(at(c->x), at(c->y)));
    size_t end = max(max(max(at(t->x), at(t->y)), range) + tower_bytes,
                     max(at(c->x), at(c->y)) + critter_bytes);
    fetch_span *last = &list->span[list->count - 1];
    if (end - start > 3 * tower_bytes + 2 * critter_bytes + GAP_BYTES_MAX ||
        !span_takes(last, (const void *)start, end - start))
        return false;
    auto twin = [shift = (size_t)last->device - (size_t)last->host, at](const float *column) {
        return (const float *)(at(column) + shift);
    };
    t->x = twin(t->x), t->y = twin(t->y), t->range = t->range ? twin(t->range) : NULL;
    c->x = twin(c->x), c->y = twin(c->y);
    return true;
}

void parapet_staging_send(staging *self, parapet_room *room, bool plain) {
    if (!plain || self->fetches.count == 0 || !send_together(&self->fetches, room))
        send_columns(self, room);

    /* Kernels write a hit as one aligned 8-byte store. */
    size_t bytes = room_hit_bytes(room);
    if ((uintptr_t)room->hits % sizeof(uint2) == 0 &&
        mirror_holding(self->callers, room->hits, bytes))
        return;
    parcel *hits = (parcel *)take_output(self, sizeof(parcel) + bytes);
    *hits = {room->hits, bytes, self->parcels};
    self->parcels = hits;
    room->hits = (parapet_hit *)(hits + 1);
}
