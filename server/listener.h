/* Accepts the clients of one port, and hands their sockets to the loops in turn. */
#ifndef PARAPET_SERVER_LISTENER_H
#define PARAPET_SERVER_LISTENER_H

#include "server/address.h"
#include "server/loop.h"

typedef struct parapet_listener {
    /* The owner sets these, and leaves the rest zero. */
    parapet_address address; /* port 0 becomes the port that was picked */
    parapet_adopt *adopt;
    parapet_loop *const *loops;
    size_t loop_count;
    parapet_counters *counters; /* of the thread that it runs on */

    uv_poll_t poll;
    uv_timer_t retry;
    int socket;
    size_t next_loop;
    bool is_open, is_starved;
} parapet_listener;

/* Returns 0 or an errno value. */
int parapet_listener_open(parapet_listener *listener, uv_loop_t *uv);

/* Clients that have connected by now are still handed on. Does nothing if it is not open. Its
 * memory must last until `uv` has run again. */
void parapet_listener_close(parapet_listener *listener);

#endif
