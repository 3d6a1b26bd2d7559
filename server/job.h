/* One message on its way to its reply, and the shelves on which its memory waits to be used again.
 *
 * A job belongs to its session's thread, except while it is `away`: then another thread may do its
 * current step, and the session touches nothing but `abandoned` and its own links. */
#ifndef PARAPET_SERVER_JOB_H
#define PARAPET_SERVER_JOB_H

#include "protocol/writer.h"
#include "server/rooms.h"

#include <stdatomic.h>

/* Memory that a large tick took is kept warm this long after it was last needed. */
#define PARAPET_WARM_MS 2000

/* Call after each use. False once `used` has been a small part of `held` for PARAPET_WARM_MS. */
bool parapet_is_still_needed(size_t used, size_t held, uint64_t *needed_ns, uint64_t now_ns);

typedef enum parapet_step {
    PARAPET_STEP_SORT,   /* only for a long list that came out of id order */
    PARAPET_STEP_TARGET, /* fill in room.hits, and set `failed` if that cannot be done */
    PARAPET_STEP_WRITE,  /* apply locks and write the reply */
    PARAPET_STEP_SEND,
} parapet_step;

typedef struct parapet_job {
    parapet_message *message;
    parapet_buffer request; /* the message as received, if the session keeps that */
    parapet_step step;
    bool away;
    bool failed;           /* memory ran out after the room had changed */
    atomic_bool abandoned; /* nobody waits for the reply */

    parapet_room_state *state; /* a tick's room, or the detached one that a `leave` forgets */
    parapet_tower_list towers; /* borrowed: the room's, as they were for this tick */
    parapet_room room;         /* what the engine reads */
    parapet_targets targets;   /* what the reply says, once it is written */
    parapet_buffer hits;
    parapet_buffer reply; /* used only if the reply is written away */

    size_t bytes;                    /* as last weighed */
    size_t pledged_bytes;            /* counted ahead, for the step that it is away for */
    size_t carried_bytes;            /* of its message and its reply */
    uint64_t needed_ns;              /* when a message last used a fair part of those bytes */
    uint64_t since_ns;               /* when it was queued or shelved */
    struct parapet_job *prev, *next; /* in its session, or on a shelf */

    struct parapet_job *next_away; /* these two are for whoever has taken it away */
    void *sender;
} parapet_job;

/* NULL when memory runs out. */
parapet_job *parapet_job_create(void);
void parapet_job_destroy(parapet_job *job);

/* Brings job->bytes up to date, and returns it. */
size_t parapet_job_weigh(parapet_job *job);

/* Call when its message is done with. False if its memory is no longer needed. */
bool parapet_job_earns_its_keep(parapet_job *job, uint64_t now_ns);

static inline size_t parapet_job_hit_count(const parapet_job *job) {
    return (size_t)job->room.towers.count * job->room.hits_per_tower;
}

/* The most work that targeting can take, in pairs of a tower and a critter. */
uint64_t parapet_job_cost(const parapet_job *job);

/* About the most memory that its current step takes: to sort, to index, or to hold the reply and
 * record the exchange. */
size_t parapet_job_step_bytes(const parapet_job *job);

/* Ticks and `leave`s, whose replies need nothing of the session and so may be written away. */
static inline bool parapet_job_is_play(const parapet_job *job) {
    return job->message->type == PARAPET_MESSAGE_TICK ||
           job->message->type == PARAPET_MESSAGE_LEAVE;
}

/* Their PARAPET_STEP_WRITE. Appends the reply to `out`, or sets `failed`. */
void parapet_job_write_reply(parapet_job *job, parapet_buffer *out);

/* A reply passes between a job, its session and their loop without being copied. */
static inline void parapet_swap_buffers(parapet_buffer *a, parapet_buffer *b) {
    parapet_buffer was_a = *a;
    *a = *b;
    *b = was_a;
}

/* Idle jobs, the last used first, since its memory is the warmest. All zeros is empty. */
typedef struct parapet_shelf {
    parapet_job *jobs;
    size_t bytes;
} parapet_shelf;

void parapet_shelf_put(parapet_shelf *shelf, parapet_job *job, uint64_t now_ns);

/* NULL if the shelf is empty. */
parapet_job *parapet_shelf_take(parapet_shelf *shelf);

/* Destroys the jobs that were put there before that time. */
void parapet_shelf_trim(parapet_shelf *shelf, uint64_t before_ns);

#endif
