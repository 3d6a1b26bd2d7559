/* The kernels' launchers. Each queues its work and returns at once. */
#ifndef PARAPET_DEVICE_KERNELS_CUH
#define PARAPET_DEVICE_KERNELS_CUH

#include "gpu/device/launch.cuh"
#include "gpu/grid.h"
#include "gpu/tree.h"

#define ALL_LANES 0xFFFFFFFFU

enum {
    WARP = 32,
    TOWER_THREADS = 64, /* in a tower's block; also the fan of the tree, a child a thread */
    SQUAD_TOWERS = 32,
    LINE_BYTES = 128,     /* the bus is at its fastest on whole lines */
    FETCH_SPANS_MAX = 16, /* enough for every column of one room */
};

/* Pinned memory to copy to the device, from the start of a line. With no `host`, it clears. */
struct fetch_span {
    const char *host;
    char *device;
    size_t bytes;
    size_t bytes_max; /* `bytes` must stay below this, or it would leave the allocation */
};

struct fetch_list {
    uint32_t count;
    fetch_span span[FETCH_SPANS_MAX];
};

cudaError_t parapet_launch_fetch(queue on, const fetch_list *list);

/* All there is to a plain room. In a batch of thousands, whole rooms would take the host longer to
 * write than their columns take to cross the bus. */
struct plain_room {
    const float *tower_x, *tower_y, *range, *critter_x, *critter_y;
    parapet_hit *hits;
    uint32_t towers, critters;
};

/* Up to SQUAD_TOWERS towers of a small room, whose columns are on the device. */
template <class Room>
struct squad {
    Room room;
    uint32_t first_tower;
};

/* The small rooms that one launch scans. */
struct piece {
    const void *squads; /* of a plain_room each if `plain`, else of a parapet_room */
    uint32_t squad_count;
    bool plain;
    /* Hits wait here to go to the host a squad at a time, since thousands of lone ones would hold
     * up the next piece's columns. NULL to send each at once. */
    parapet_hit *mail;
    uint32_t squad_hits; /* each squad's part of `mail` */
};

/* One step of a batch of small rooms. Any part may be empty. */
struct scan_step {
    fetch_list fetch;
    piece scan;
    piece deliver;        /* was scanned in the last step */
    bool scan_must_await; /* its fetch was in the last step, and not in one before that */
};

cudaError_t parapet_launch_scan(queue on, const scan_step *step);

/* For a room of few towers. Its critters are read once, so they stay in pinned memory. */
size_t parapet_heats_scratch_bytes(const parapet_room *room);
cudaError_t parapet_launch_heats(queue on, const parapet_room *room, void *scratch);

/* What building a tree needs. */
struct tree_build {
    grid cells;
    parapet_critters critters;
    uint32_t *counts; /* for each cell; a build finds them zero, and leaves them so */
    uint32_t *starts; /* for each cell */
    float2 *points;   /* for each critter, its coordinates on the grid's axes, to load as one */
    uint32_t *turns;  /* for each critter, how many came to its cell before it */
};

/* The two halves of a build. The first reads only the grid's two axes, from pinned memory. The
 * second fetches the rest of the room as it goes. */
cudaError_t parapet_launch_count(queue on, const tree_build *build);
cudaError_t parapet_launch_build(queue on, const tree *index, const tree_build *build,
                                 const fetch_list *rest);

cudaError_t parapet_launch_search(queue on, const parapet_room *room, const tree *index,
                                  uint32_t first_tower, uint32_t end_tower);

#endif
