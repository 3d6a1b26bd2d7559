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

/* Whole lines of pinned memory to copy to the device; with no `host`, lines to clear. */
struct fetch_span {
    const char *host;
    char *device;
    size_t bytes;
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

cudaError_t parapet_launch_scan(queue on, const squad *squads, uint32_t squad_count,
                                uint32_t towers_max, bool plain);

/* For a room of few towers. Its critters are read once, so they may stay in pinned memory. */
size_t parapet_heats_scratch_bytes(const parapet_room *room);
cudaError_t parapet_launch_heats(queue on, const parapet_room *room, void *scratch);

/* What building a tree needs. The first kernel copies the grid's two axes from pinned memory as it
 * counts; every other column has been fetched, and `counts` cleared. */
struct tree_build {
    grid cells;
    const float *pinned_axis[2];
    parapet_critters critters; /* on the device */
    uint32_t *counts, *starts; /* one for each cell */
    uint2 *tickets;            /* one for each critter: its cell, and its turn there */
};

cudaError_t parapet_launch_build(queue on, const tree *index, const tree_build *build);
cudaError_t parapet_launch_search(queue on, const parapet_room *room, const tree *index,
                                  uint32_t first_tower, uint32_t end_tower);

#endif
