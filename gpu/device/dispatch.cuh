/* Chooses the kernels for a room, and queues them on a lane. */
#ifndef PARAPET_DEVICE_DISPATCH_CUH
#define PARAPET_DEVICE_DISPATCH_CUH

#include "gpu/device/lane.cuh"

/* A large room whose tree has been queued. It lasts until its lane begins something else. */
struct indexed_room {
    parapet_room room; /* as the device sees it */
    tree index;
};

bool parapet_wants_index(const parapet_room *room);

/* Queues the build, for searches to follow. */
cudaError_t parapet_queue_index(lane *idle, const mirror *pinned, const parapet_room *room,
                                indexed_room *indexed);

/* Queues all the work for the first room, and if that is small, for the small rooms after it, up to
 * about `bytes_wanted` of columns. The lane's room_count says how many it took. */
cudaError_t parapet_queue_rooms(lane *idle, const mirror *pinned, const parapet_room *rooms,
                                size_t room_count, size_t bytes_wanted);

#endif
