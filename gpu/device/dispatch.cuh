/* Chooses the kernels for each room, and queues them on one stream. */
#ifndef PARAPET_DEVICE_DISPATCH_CUH
#define PARAPET_DEVICE_DISPATCH_CUH

#include "gpu/device/pieces.cuh"

struct dispatcher {
    queue kernels;
    staging stage;
    char *scratch; /* on the device; large rooms use it one after another */
    size_t scratch_bytes;
    bool counts_are_zero; /* the cells' counts, with which the scratch starts */
    pieces small;
    parapet_room indexed_room; /* the last one, as the device sees it */
    tree index;
};

/* Starts a call, and forgets whatever the last one left unfinished. */
cudaError_t parapet_dispatch_begin(dispatcher *self);

/* Queues all the work for the rooms, and moves `*room` past them. It stops at an invalid one. */
cudaError_t parapet_dispatch_rooms(dispatcher *self, const parapet_room **room,
                                   const parapet_room *end);

/* For a room that wants an index: queues its build, and then searches for some of its towers. */
bool parapet_room_wants_index(const parapet_room *room);
cudaError_t parapet_dispatch_index(dispatcher *self, const parapet_room *room);
cudaError_t parapet_dispatch_search(dispatcher *self, uint32_t first_tower, uint32_t end_tower);

/* Waits for all that is queued, and hands over the hits. */
cudaError_t parapet_dispatch_finish(dispatcher *self);

cudaError_t parapet_dispatch_free_scratch(dispatcher *self);

#endif
