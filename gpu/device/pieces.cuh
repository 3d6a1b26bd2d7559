/* A batch of small rooms goes through the GPU in pieces. Each launch moves every piece on by a
 * step: it is fetched, it lands, it is scanned, and its hits are delivered.
 *
 * Nothing happens to a piece while it lands. The launch that fetched it takes that long to end,
 * since its end waits on the bus behind the next fetch. */
#ifndef PARAPET_DEVICE_PIECES_CUH
#define PARAPET_DEVICE_PIECES_CUH

#include "gpu/device/staging.cuh"

/* Small rooms share a launch, which is worth more than pruning them. */
static inline bool room_is_small(const parapet_room *room) {
    uint32_t critters = room->critters.count;
    return critters <= TREE_LEAF_CRITTERS * TOWER_THREADS || room->towers.count == 0 ||
           (critters <= 16384 && room_pairs(room) <= 1 << 23);
}

/* By the step that each had last. A piece with no squads is not there. */
struct pieces {
    piece fetched, landed, scanned;
};

struct piece_plan {
    const parapet_room *first, *end;
    piece shape;
    size_t staging_bytes;
};

/* Takes rooms until the piece is full, or one is large or invalid. */
piece_plan parapet_pieces_plan(const pieces *self, const parapet_room *first,
                               const parapet_room *end);

/* The piece must have squads, and the staging must have been begun with space for it. */
cudaError_t parapet_pieces_add(pieces *self, queue on, staging *stage, const piece_plan *plan);

/* Queues the steps that are left. */
cudaError_t parapet_pieces_finish(pieces *self, queue on);

#endif
