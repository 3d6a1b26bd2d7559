/* Ticks that wait for an engine. Each connection has a lane, and the lanes take turns, so a client
 * with many ticks waiting delays another by one tick at most. The caller does the locking. */
#ifndef PARAPET_SERVER_QUEUE_H
#define PARAPET_SERVER_QUEUE_H

#include "server/job.h"

/* It must outlive its jobs' time away; each job's `sender` points to it. */
typedef struct parapet_lane {
    struct parapet_mailbox *mailbox; /* where its jobs go when they are done */
    void *owner;
    parapet_job *first, *last;
    bool is_held;
    struct parapet_lane *prev, *next;
} parapet_lane;

/* All zeros is empty. */
typedef struct parapet_queue {
    parapet_lane *turns; /* the lanes that have jobs and are not held */
} parapet_queue;

void parapet_queue_add(parapet_queue *queue, parapet_lane *lane, parapet_job *job);

/* Takes a job from each lane in turn, until the next would pass `count_max` or bring the cost past
 * `budget`. The first is taken whatever it costs. Returns the count. */
size_t parapet_queue_take_batch(parapet_queue *queue, parapet_job **jobs, size_t count_max,
                                uint64_t budget);

/* Takes one job, and gives its lane no other turn until it is let go. NULL if none waits. */
parapet_job *parapet_queue_take_and_hold(parapet_queue *queue);
void parapet_queue_let_go(parapet_queue *queue, parapet_lane *lane);

#endif
