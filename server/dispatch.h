/* Decides where each tick is targeted: on its own loop, on CPU workers, or on the GPU. */
#ifndef PARAPET_SERVER_DISPATCH_H
#define PARAPET_SERVER_DISPATCH_H

#include "server/crew.h"

typedef enum parapet_route {
    PARAPET_ROUTE_CPU_SLICES,
    PARAPET_ROUTE_GPU_BATCH,
    PARAPET_ROUTE_GPU_SLICES,
    PARAPET_ROUTE_COUNT,
    PARAPET_ROUTE_INLINE = PARAPET_ROUTE_COUNT,
    PARAPET_ROUTE_INLINE_IF_QUICK, /* in slices, and to CPU_SLICES if it proves slow */
} parapet_route;

typedef struct parapet_dispatch {
    parapet_crew *crews[PARAPET_ROUTE_COUNT]; /* the GPU's are NULL without one */
    parapet_gpu_watch watch;
    parapet_engine_kind kind;
    parapet_engine_info info; /* as it was at the start */
} parapet_dispatch;

/* Starts from all zeros but for `watch`, and adds its counters to `chain`. Stop it whether or not
 * this succeeds. */
parapet_status parapet_dispatch_start(parapet_dispatch *dispatch,
                                      const parapet_engine_config *config, unsigned threads,
                                      const parapet_counters **chain);
void parapet_dispatch_stop(parapet_dispatch *dispatch);

/* Any thread may ask. */
parapet_route parapet_dispatch_route(const parapet_dispatch *dispatch, const parapet_job *job);

#endif
