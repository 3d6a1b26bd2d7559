/* Threads that serve one queue, each with an engine of its own. */
#ifndef PARAPET_SERVER_CREW_H
#define PARAPET_SERVER_CREW_H

#include "server/queue.h"
#include "server/worker.h"

typedef struct parapet_crew_config {
    parapet_engine_config engine;
    unsigned threads;
    /* The cost of a batch. With 0 a thread takes one tick and works in slices, and a connection has
     * one thread at most. */
    uint64_t batch_budget;
    parapet_gpu_watch *watch;
} parapet_crew_config;

typedef struct parapet_crew parapet_crew;

/* Puts its threads' counters at the head of `chain`. After a failure the chain is not to
 * be read. */
parapet_status parapet_crew_create(const parapet_crew_config *config,
                                   const parapet_counters **chain, parapet_crew **created);

/* Its queue must be empty. NULL does nothing. */
void parapet_crew_destroy(parapet_crew *crew);

/* Adding wakes nobody, so that all the ticks of one read can share a batch: wake the crew after the
 * last. The job comes back through its lane's mailbox. */
void parapet_crew_add(parapet_crew *crew, parapet_lane *lane, parapet_job *job);
void parapet_crew_wake(parapet_crew *crew);

#endif
