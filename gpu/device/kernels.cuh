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
    FETCH_SPANS_MAX = 18, /* enough for every column of one room, and the cell counts */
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

/* Up to SQUAD_TOWERS towers of a small room, whose columns are on the device. */
struct squad {
    parapet_room room;
    uint32_t first_tower;
};

/* The small rooms that one launch scans. */
struct piece {
    const squad *squads;
    uint32_t squad_count;
    bool plain;
    /* Hits wait here to go to the host a squad at a time, since thousands of lone ones would hold
     * up the next piece's columns. NULL to send each at once. */
    parapet_hit *mail;
    uint32_t squad_hits; /* each squad's part of `mail` */
};

/* Fetches `next`, scans `current`, and delivers the mail of `previous`. Any two may be empty. */
cudaError_t parapet_launch_scan(queue on, const fetch_list *next, const piece *current,
                                const piece *previous);

/* For a room of few towers. Its critters are read once, so they stay in pinned memory. */
size_t parapet_heats_scratch_bytes(const parapet_room *room);
cudaError_t parapet_launch_heats(queue on, const parapet_room *room, void *scratch);

/* What building a tree needs. The grid's two axes are read from pinned memory as they are counted;
 * every other column has been fetched, and `counts` cleared. */
struct tree_build {
    grid cells;
    parapet_critters critters;
    uint32_t *counts, *starts; /* one for each cell */
    float2 *points;  /* for each critter, its coordinates on the grid's axes, to load as one */
    uint32_t *turns; /* for each critter, how many came to its cell before it */
};

cudaError_t parapet_launch_build(queue on, const tree *index, const tree_build *build);
cudaError_t parapet_launch_search(queue on, const parapet_room *room, const tree *index,
                                  uint32_t first_tower, uint32_t end_tower);

#endif
