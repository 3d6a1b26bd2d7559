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

static __attribute__((noinline)) const void *send_column(staging *self, const void *column,
                                                         size_t bytes) {
    const mirror *pair = mirror_holding(self->callers, column, bytes);
    if (pair && list_fetch(&self->fetches, pair, column, bytes))
        return twin_of(pair, column);
    const void *on_device;
    memcpy(parapet_staging_input(self, bytes, &on_device), column, bytes);
    return on_device;
}

/* Kernels write a hit as one aligned 8-byte store. */
static __forceinline__ parapet_hit *receive_hits(staging *self, parapet_hit *hits, size_t bytes) {
    if ((uintptr_t)hits % sizeof(uint2) == 0 && mirror_holding(self->callers, hits, bytes))
        return hits;
    parcel *staged = (parcel *)take_output(self, sizeof(parcel) + bytes);
    *staged = {hits, bytes, self->parcels};
    self->parcels = staged;
    return (parapet_hit *)(staged + 1);
}

/* Puts `to(column, bytes)` in the place of each column that is there. */
template <class To, class... Values>
static __forceinline__ void redirect(To to, size_t rows, const Values *&...columns) {
    ((columns = columns ? (const Values *)to(columns, rows * sizeof *columns) : NULL), ...);
}

template <class To>
static __forceinline__ void redirect_columns(parapet_room *room, To to) {
    parapet_towers *t = &room->towers;
    parapet_critters *c = &room->critters;
    redirect(to, t->count, t->x, t->y, t->z, t->range, t->min_range, t->mask, t->policy, t->shots);
    redirect(to, c->count, c->x, c->y, c->z, c->hp, c->progress, c->radius, c->layers, c->priority);
}

template <class To>
static __forceinline__ void redirect_columns(plain_room *room, To to) {
    redirect(to, room->towers, room->tower_x, room->tower_y, room->range);
    redirect(to, room->critters, room->critter_x, room->critter_y);
}

/* A room whose columns lie together, just after the last room's, goes as one. */
template <class Room>
static __forceinline__ bool send_together(fetch_span *last, Room *room) {
    uintptr_t start = UINTPTR_MAX, end = 0, filled = 0;
    redirect_columns(room, [&](const void *column, size_t bytes) {
        start = min(start, (uintptr_t)column);
        end = max(end, (uintptr_t)column + bytes);
        filled += bytes;
        return column;
    });
    if (end - start > filled + GAP_BYTES_MAX || !span_takes(last, (const void *)start, end - start))
        return false;
    uintptr_t shift = (uintptr_t)last->device - (uintptr_t)last->host;
    redirect_columns(room, [=](const void *column, size_t) { return (uintptr_t)column + shift; });
    return true;
}

template <class Room>
static __forceinline__ void send(staging *self, Room *room, size_t hit_bytes) {
    fetch_list *list = &self->fetches;
    if (list->count == 0 || !send_together(&list->span[list->count - 1], room))
        redirect_columns(room, [=](const void *column, size_t bytes) {
            return send_column(self, column, bytes);
        });
    room->hits = receive_hits(self, room->hits, hit_bytes);
}

void parapet_staging_send(staging *self, const parapet_room *room, parapet_room *sent) {
    *sent = *room;
    send(self, sent, room_hit_bytes(room));
}

void parapet_staging_send(staging *self, const parapet_room *room, plain_room *sent) {
    const parapet_towers *t = &room->towers;
    const parapet_critters *c = &room->critters;
    plain_room brief = {t->x, t->y, t->range, c->x, c->y, room->hits, t->count, c->count};
    send(self, &brief, t->count * sizeof(parapet_hit));
    *sent = brief;
}
