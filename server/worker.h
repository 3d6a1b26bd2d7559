/* An engine and the care that it needs: a CPU engine to fall back on, faults reported, and work
 * given up when nobody waits for it. It is the same for the GPU and for a CPU core. */
#ifndef PARAPET_SERVER_WORKER_H
#define PARAPET_SERVER_WORKER_H

#include "server/counters.h"
#include "server/job.h"

/* Shared by all who use the GPU. */
typedef struct parapet_gpu_watch {
    atomic_bool is_lost;
    void (*on_loss)(void *context); /* called once, on a worker's thread */
    void *context;
} parapet_gpu_watch;

/* For one thread at a time. */
typedef struct parapet_worker {
    parapet_engine *engine, *fallback; /* one and the same for the CPU */
    parapet_engine_kind kind;
    parapet_gpu_watch *watch;
    uint64_t engine_faults; /* as the engine last counted them */
    uint32_t critters_max;  /* of the sliced ticks since it was last trimmed */
    uint64_t needed_ns;     /* when one last came near that */
    parapet_room *rooms;
    parapet_counters counters;
} parapet_worker;

/* Starts from all zeros. Release it whether or not this succeeds. */
parapet_status parapet_worker_init(parapet_worker *worker, const parapet_engine_config *config,
                                   size_t batch_ticks_max, parapet_gpu_watch *watch);
void parapet_worker_release(parapet_worker *worker);

/* These do PARAPET_STEP_TARGET: for a batch in one call, or for one costly tick in slices. */
void parapet_worker_target_batch(parapet_worker *worker, parapet_job *const *jobs, size_t count);
void parapet_worker_target_sliced(parapet_worker *worker, parapet_job *job);

/* Gives back the memory that past work took. */
void parapet_worker_trim(parapet_worker *worker);

#endif
