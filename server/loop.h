/* One thread, its libuv loop, and the connections that live on it. */
#ifndef PARAPET_SERVER_LOOP_H
#define PARAPET_SERVER_LOOP_H

#include "server/dispatch.h"
#include "server/ledger.h"
#include "server/recorder.h"
#include "server/session.h"

/* Large enough for a burst of ticks in one read, which then gets one write. */
#define PARAPET_READ_BYTES (1U << 20)

struct parapet_connection;

/* What all loops use. */
typedef struct parapet_commons {
    parapet_terms terms;
    parapet_dispatch dispatch;
    parapet_ledger ledger;
    recorder *recorder;               /* NULL unless the server records */
    const parapet_counters *counters; /* the chain of every thread's */
    _Atomic uint16_t port;            /* the games', for the viewer to tell a newcomer */
} parapet_commons;

typedef struct parapet_loop {
    uv_loop_t uv;
    parapet_mailbox mailbox;
    parapet_commons *commons;
    parapet_host host;
    struct parapet_door *door; /* its part of the HTTP port, if that is on */

    struct parapet_connection *connections;
    struct parapet_connection *scheduled; /* can go on without any news from their client */
    struct parapet_connection *watched;   /* have a deadline, or memory to give back */
    uv_idle_t turn;                       /* runs only while some are scheduled */
    uv_timer_t sweep;                     /* runs only while the loop is in use */
    uint64_t active_ms;
    uint64_t clients_provided_for; /* by the width of its heap */
    bool is_stopping;
    uint64_t stopping_since_ms;

    /* Lent to one connection at a time, so that an idle one has no buffers. */
    parapet_buffer spare_out;
    char input[PARAPET_READ_BYTES];
} parapet_loop;

/* Adds its counters to the commons' chain. NULL if memory or descriptors ran out. */
parapet_loop *parapet_loop_create(parapet_commons *commons, const parapet_engine_config *engine);

/* Returns when it has been told to stop, through its mailbox, and its last connection is gone. */
void parapet_loop_run(parapet_loop *loop);

/* No other thread may still use its mailbox. NULL does nothing. */
void parapet_loop_destroy(parapet_loop *loop);

/* For connections: the first asks for a call of parapet_connection_resume once the others have had
 * a turn, and the second for regular calls of parapet_connection_check. */
void parapet_loop_schedule(struct parapet_connection *connection);
void parapet_loop_watch(struct parapet_connection *connection);

/* Closes every handle that is still open, and then the loop. */
void parapet_close_uv_loop(uv_loop_t *uv);

#endif
