/* Gets columns to the GPU and hits back, through pinned memory that is reused from call to call.
 *
 * Kernels read and write pinned memory across the bus themselves. That is as fast as the copy
 * engine, takes many spans in one launch, and starts the next kernel sooner. */
#ifndef PARAPET_DEVICE_STAGING_CUH
#define PARAPET_DEVICE_STAGING_CUH

#include "gpu/device/kernels.cuh"

/* Pinned memory, and its twin on the device: a byte is fetched to the same offset there. */
struct mirror {
    char *host, *device;
    size_t bytes;
    mirror *next;
};

/* A mirror that was freed, or could not be allocated, is empty. */
cudaError_t parapet_mirror_allocate(mirror *pair, size_t bytes);
cudaError_t parapet_mirror_free(mirror *pair);

/* The mirror in the list that holds these bytes, or NULL. */
static inline const mirror *mirror_holding(const mirror *list, const void *memory, size_t bytes) {
    for (; list; list = list->next) {
        size_t offset = (uintptr_t)memory - (uintptr_t)list->host;
        if (offset < list->bytes && bytes <= list->bytes - offset)
            break;
    }
    return list;
}

/* Hits that wait in staging memory, just after this, for the caller's own. */
struct parcel {
    parapet_hit *address;
    size_t bytes;
    parcel *next;
};

struct staging {
    mirror *callers; /* the caller's pinned memory, which is used where it lies */
    mirror own;      /* inputs fill it from the bottom, and outputs from the top */
    size_t input_bytes, output_bytes;
    fetch_list fetches; /* for the next launch */
    parcel *parcels;
};

/* The most that the room's columns and hits can take. */
static inline size_t staging_bytes_for(const parapet_room *room, bool plain) {
    enum { TOWER_BYTES_MAX = 26 };
    size_t critter_columns = plain ? 2 : critters_column_count(&room->critters);
    size_t columns = (size_t)room->towers.count * TOWER_BYTES_MAX +
                     sizeof(word) * room->critters.count * critter_columns;
    return columns + columns / 32 + 2 * LINE_BYTES + room_hit_bytes(room);
}

static inline bool staging_has_space(const staging *self, size_t bytes) {
    return self->input_bytes + bytes + 4 * LINE_BYTES + self->output_bytes <= self->own.bytes;
}

/* These three are for when the GPU is idle. Unpacking hands over the staged hits, and
 * then clears. */
void parapet_staging_clear(staging *self);
void parapet_staging_unpack(staging *self);
cudaError_t parapet_staging_grow(staging *self, size_t bytes);

/* Starts a new list of fetches, on a line that no earlier one touches. */
void parapet_staging_begin(staging *self);

/* Memory for the host to fill, which will be fetched to `*on_device`. */
void *parapet_staging_input(staging *self, size_t bytes, const void **on_device);

/* Memory on the device. */
void *parapet_staging_scratch(staging *self, size_t bytes);

/* The column in pinned memory, staged if need be, and not fetched. */
const void *parapet_staging_pin(staging *self, const void *column, size_t bytes);

/* Makes a copy of the room that points at where the fetches will put its columns, and at hits that
 * the device can write. */
void parapet_staging_send(staging *self, const parapet_room *room, parapet_room *sent);
void parapet_staging_send(staging *self, const parapet_room *room, plain_room *sent);

#endif
