/* Several inputs of one scene. Timed runs take them in turn, so that neither a cache nor a branch
 * predictor learns one. */
#ifndef TOOLS_BENCH_WORKLOAD_H
#define TOOLS_BENCH_WORKLOAD_H

#include "gpu/parapet.h"
#include "tools/scene/scene.h"

/* How the rooms differ from the plain scene. All zeros is not at all. */
typedef struct variation {
    const char *name;
    parapet_policy policy;
    uint8_t shots;
    bool unlimited, with_hp, some_dead;
    enum { CROWD_AS_IS, CROWD_OUTLIER, CROWD_STACK, CROWD_LINE, CROWD_TWO_ARENAS } crowd;
    bool far_towers, giant_radius;
} variation;

typedef struct workload {
    scene shape;
    uint32_t inputs;
    parapet_room *rooms; /* shape.rooms for each input */
    char *memory;        /* all columns and hits */
    size_t bytes;
    uint64_t hits_hash; /* of all that the first engine answered; 0 until then */
} workload;

/* False without memory. It is released either way. */
bool workload_make(workload *self, const scene *shape, scene_layout layout, const variation *change,
                   uint64_t seed);
void workload_release(workload *self);

/* A copy whose memory is from parapet_engine_alloc. The caller frees its rooms, and
 * nothing else. */
bool workload_copy_for(parapet_engine *engine, const workload *from, workload *copy);

static inline parapet_room *workload_input(const workload *self, size_t turn) {
    return &self->rooms[turn % self->inputs * self->shape.rooms];
}

#endif
