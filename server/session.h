/* One client's conversation, with no socket: bytes in, replies out, in order.
 *
 *     parapet_host host = {.terms = parapet_terms_default(), .engine = engine};
 *     parapet_session session = parapet_session_open(&host);
 *     for (size_t done = 0; done < size; session.out.size = 0) {
 *         done += parapet_session_feed(&session, bytes + done, size - done);
 *         fwrite(session.out.data, 1, session.out.size, stdout);
 *     }
 *
 * A host and its sessions belong to one thread. */
#ifndef PARAPET_SERVER_SESSION_H
#define PARAPET_SERVER_SESSION_H

#include "protocol/reader.h"
#include "server/counters.h"
#include "server/job.h"

/* A session neither reads nor answers while `out` holds this much. */
#define PARAPET_UNSENT_BYTES_MAX (1U << 20)

/* What a thread's sessions share. Set the first two, and leave the rest zero. */
typedef struct parapet_host {
    parapet_terms terms;
    parapet_engine *engine;               /* borrowed */
    const parapet_counters *all_counters; /* the chain that `stats` adds up, if there is one */
    parapet_counters counters;
    parapet_shelf shelf; /* small jobs */
    uint64_t clock_ns;   /* when the last stage ended */
} parapet_host;

void parapet_host_release(parapet_host *host);

/* Each is optional, and is given the session's `context`. */
typedef struct parapet_session_hooks {
    /* Offers the job's current step to another thread. True takes it, until it is handed to
     * parapet_session_take_back; false has the session do the step at once, unless the hook has
     * done the targeting itself and moved job->step on, or has given the session up. */
    bool (*send_away)(void *context, parapet_job *job);

    /* Shows each accepted tick and `leave` with its reply, newline included. All is borrowed for
     * the call. For a tick, job->room and job->targets hold the question and the answer. */
    void (*answered)(void *context, const parapet_job *job, const char *reply, size_t reply_size);
} parapet_session_hooks;

typedef enum parapet_session_phase {
    PARAPET_SESSION_OPEN,
    PARAPET_SESSION_ENDING, /* reads no more, but still owes replies */
    PARAPET_SESSION_ENDED,  /* `out` has the last of them */
} parapet_session_phase;

typedef struct parapet_session {
    /* The owner may set these three before the first bytes. */
    parapet_session_hooks hooks;
    void *context;
    bool keeps_requests; /* fills in job->request */

    parapet_buffer out; /* whole replies; the owner sends them, and sets `size` to 0 */
    parapet_session_phase phase;
    bool authorized;
    uint64_t messages_read;

    parapet_host *host;
    parapet_reader reader;
    parapet_rooms rooms;
    parapet_job *reading; /* the message that has begun but not ended */
    parapet_job *jobs;    /* read and not yet answered, oldest first */
    bool is_sorting;      /* the newest is away and not yet admitted, so no later one may be read */
    uint32_t job_count;
    size_t job_bytes;
    parapet_shelf shelf;    /* large jobs, kept warm for this client and counted against it */
    parapet_error farewell; /* follows the last reply, if it has a code */
} parapet_session;

parapet_session parapet_session_open(parapet_host *host);

/* Frees all that the session holds. None of its jobs may be away. */
void parapet_session_release(parapet_session *session);

/* Reads and answers messages, and returns how many bytes it took. It stops short after a
 * millisecond's work, to give others a turn, and when parapet_session_can_read turns false. Once
 * the session is no longer open, it takes all bytes and ignores them. */
size_t parapet_session_feed(parapet_session *session, const char *bytes, size_t size);

/* False while replies wait to be sent, or too much is away. */
bool parapet_session_can_read(const parapet_session *session);

/* True if parapet_session_answer has something to do. */
bool parapet_session_can_answer(const parapet_session *session);

/* The stream, or a WebSocket message, ends here. A message that this cuts short is fatal. */
void parapet_session_mark_end(parapet_session *session);

/* The job's step is done. Follow with parapet_session_answer. */
void parapet_session_take_back(parapet_session *session, parapet_job *job);

/* Writes the replies that are ready and have room in `out`. */
void parapet_session_answer(parapet_session *session);

/* Reads no more, answers what it has read, and then says `farewell`, which may be NULL. */
void parapet_session_end(parapet_session *session, const parapet_error *farewell);

/* Likewise, but gives up all that is not yet answered. Jobs that are away must still come back. */
void parapet_session_abandon(parapet_session *session, const parapet_error *farewell);

/* The part of that which a hook may call. It frees nothing. */
void parapet_session_give_up(parapet_session *session, const parapet_error *farewell);

/* Two farewells. */
const parapet_error *parapet_out_of_memory(void);
const parapet_error *parapet_shutting_down(void);

/* The memory that it holds. */
size_t parapet_session_bytes(const parapet_session *session);

#endif
