/* How other threads reach a loop: they leave something here and wake it. */
#ifndef PARAPET_SERVER_MAILBOX_H
#define PARAPET_SERVER_MAILBOX_H

#include "server/job.h"

#include <pthread.h>
#include <uv.h>

struct parapet_loop;

/* Starts serving an accepted socket on the loop's thread, or closes it. */
typedef void parapet_adopt(struct parapet_loop *loop, int socket);

typedef struct parapet_arrival {
    parapet_adopt *adopt;
    int socket;
} parapet_arrival;

typedef struct parapet_mail {
    parapet_job *jobs;       /* back from a worker, linked by next_away */
    parapet_buffer arrivals; /* of parapet_arrival */
    bool has_evictions;      /* some account of this loop was marked */
    bool must_stop;
} parapet_mail;

typedef struct parapet_mailbox {
    uv_async_t bell;
    pthread_mutex_t mutex;
    parapet_mail mail;
} parapet_mailbox;

/* Does not ring, so that a batch's jobs can all be there when the loop wakes. */
void parapet_mailbox_leave_job(parapet_mailbox *mailbox, parapet_job *job);
void parapet_mailbox_ring(parapet_mailbox *mailbox);

/* False when memory runs out; the socket is then still the caller's. */
bool parapet_mailbox_post_arrival(parapet_mailbox *mailbox, parapet_arrival arrival);
void parapet_mailbox_post_eviction(parapet_mailbox *mailbox);
void parapet_mailbox_post_stop(parapet_mailbox *mailbox);

/* Empties the mailbox. The caller releases `arrivals`. */
parapet_mail parapet_mailbox_collect(parapet_mailbox *mailbox);

#endif
