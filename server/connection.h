/* A client on a loop, whatever carries its bytes: back-pressure, turns, deadlines and closing.
 *
 * All of this runs on the loop's thread. Any code may close a connection; only the loop frees it,
 * in a later turn, once none of its jobs is away. */
#ifndef PARAPET_SERVER_CONNECTION_H
#define PARAPET_SERVER_CONNECTION_H

#include "server/loop.h"

/* How a connection drives what carries it. Each is given the `link`; none may wait, or call back
 * into the connection. */
typedef struct parapet_transport {
    /* Returns how many bytes it took, or -1 if the client is gone. After taking fewer than all, it
     * calls parapet_connection_resume when it can take more. Each reply ends in a newline. */
    ssize_t (*send)(void *link, const char *bytes, size_t size);
    void (*set_reading)(void *link, bool is_reading); /* it starts as true */
    void (*finish)(void *link); /* all has been sent: tell the client so, and go on reading */
    void (*close)(void *link);  /* the last call; the link must now forget the connection */

    /* Optional: the bytes that have arrived and are yet to be read. */
    size_t (*count_arrived)(void *link);
    /* Optional: asked now and then between replies, while one is owed and nothing is being read. */
    bool (*is_gone)(void *link);
} parapet_transport;

typedef struct parapet_connection {
    parapet_loop *loop;
    const parapet_transport *transport;
    void *link; /* NULL once it is closed */
    parapet_session session;
    parapet_account account;
    size_t pledged_bytes;
    recorder_tape *tape;
    /* Shown each answered tick; NULL unless a viewer waits for one. */
    void (*on_tick)(struct parapet_connection *connection, const parapet_job *job);
    parapet_lane lanes[PARAPET_ROUTE_COUNT];
    unsigned routes_to_wake; /* a bit for each */
    uint64_t next_trial_ms;  /* until then, its middling ticks are not tried on the loop */

    parapet_buffer unread; /* received, but the session has not taken it, from unread_start on */
    size_t unread_start;
    size_t sent; /* of session.out */
    bool is_reading;
    bool has_mark, has_ended; /* these follow what is unread */
    bool is_finished;         /* all is sent, and the client is given time to read it */
    bool is_stopping;
    size_t owed_bytes; /* had arrived when the server began to stop, and are still to be read */

    uint64_t opened_ms, heard_ms, finished_ms, message_since_ms, reply_since_ms;
    uint64_t crowded_ms;    /* when it last needed buffers of its own */
    uint64_t timed_message; /* the number, from 1, of the one that message_since_ms times */

    bool is_scheduled, is_watched;
    struct parapet_connection *prev, *next;
    struct parapet_connection *prev_scheduled, *next_scheduled, *prev_watched, *next_watched;
} parapet_connection;

/* For a transport. NULL when memory runs out. A client past the limit on connections gets one too,
 * which tells it so. */
parapet_connection *parapet_connection_open(parapet_loop *loop, const parapet_transport *transport,
                                            void *link);

/* The bytes are borrowed for the call. */
void parapet_connection_receive(parapet_connection *connection, const char *bytes, size_t size);

/* A message must end with the bytes received so far, as at the end of a WebSocket message. */
void parapet_connection_mark_end(parapet_connection *connection);

/* The client will send no more, but may still read. */
void parapet_connection_end_input(parapet_connection *connection);

/* Goes on with whatever was held up. */
void parapet_connection_resume(parapet_connection *connection);

/* Sends what it can now, ahead of the turn's end. False if the client is gone, which the turn's end
 * will find too. */
bool parapet_connection_flush(parapet_connection *connection);

/* Gives up its work and closes the transport. It may be called again. */
void parapet_connection_close(parapet_connection *connection);

/* Counts memory that the job is about to need, in place of what was pledged for it before. False
 * if there is no room for it: the session is then given up. */
bool parapet_connection_pledge(parapet_connection *connection, parapet_job *job, size_t bytes);

/* For the loop: a job is back from another thread. */
void parapet_connection_take_back(parapet_connection *connection, parapet_job *job);

/* Acts on the deadlines that have passed. False if there is nothing left to watch for. */
bool parapet_connection_check(parapet_connection *connection, uint64_t now_ms);

/* Only a spent connection may be destroyed. */
bool parapet_connection_is_spent(const parapet_connection *connection);
void parapet_connection_destroy(parapet_connection *connection);

/* Shelved jobs from before this time have gone cold. */
static inline uint64_t parapet_cold_before_ns(uint64_t now_ms) {
    return now_ms > PARAPET_WARM_MS ? (now_ms - PARAPET_WARM_MS) * 1000000 : 0;
}

#endif
