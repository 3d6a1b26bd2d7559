/* A lane is a stream with the buffers for one piece of work. It gets columns to the GPU, and hits
 * back. While one lane's kernels run, the host fills the next. */
#ifndef PARAPET_DEVICE_LANE_CUH
#define PARAPET_DEVICE_LANE_CUH

#include "gpu/device/kernels.cuh"

/* The bus is at its fastest on whole lines of this size. */
enum { LINE_BYTES = 128 };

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

struct lane {
    queue kernels;
    const mirror *pinned; /* the caller's pinned memory, which needs no staging */
    mirror staging;       /* the hits, then whatever is on its way in */
    size_t staged_bytes, staged_hit_bytes;
    char *scratch; /* on the device */
    size_t scratch_bytes;
    fetch_list fetches;
    const parapet_room *rooms; /* those in flight */
    size_t room_count;
};

/* The most staging memory that the room's columns can take. */
static inline size_t lane_column_bytes(const parapet_room *room) {
    enum { TOWER_BYTES_MAX = 26, PADDING_BYTES_MAX = 16 * LINE_BYTES };
    return (size_t)room->towers.count * TOWER_BYTES_MAX + PADDING_BYTES_MAX +
           sizeof(word) * room->critters.count * critters_column_count(&room->critters);
}

/* Starts on an idle lane, with space for the rooms' hits and `input_bytes` more. */
cudaError_t parapet_lane_begin(lane *self, const mirror *pinned, size_t hit_bytes,
                               size_t input_bytes, size_t scratch_bytes);

/* Staging memory for the host to fill, which will be fetched to `*on_device`. */
void *parapet_lane_take(lane *self, size_t bytes, const void **on_device);

/* The column in pinned memory, staged if need be.  */
const void *parapet_lane_pin(lane *self, const void *column, size_t bytes);

/* Points a copy of a room at where the lane's fetches will put its columns, and at hits that the
 * device can write. Critter columns whose bit is in `kept_columns` are left as they are. */
void parapet_lane_send_room(lane *self, parapet_room *room, uint32_t kept_columns);

/* Waits for the lane's work, and hands over the hits of towers from `first` up to `end`. */
cudaError_t parapet_lane_finish(lane *self, uint32_t first, uint32_t end);

/* Frees an idle lane's buffers and stream. It stays usable. */
cudaError_t parapet_lane_trim(lane *self);

#endif
