/* The whole server: a listener on the caller's thread, the loops, and the engines' threads. */
#ifndef PARAPET_SERVER_SERVER_H
#define PARAPET_SERVER_SERVER_H

#include "server/config.h"
#include "server/listener.h"
#include "server/web/web.h"

typedef struct parapet_server {
    parapet_server_config config;
    parapet_commons commons;
    parapet_counters counters; /* the listener's */
    parapet_loop *loops[PARAPET_THREADS_MAX];
    pthread_t threads[PARAPET_THREADS_MAX];
    unsigned running_count;

    uv_loop_t uv;
    parapet_listener listener, http_listener;
    parapet_web *web; /* NULL if the HTTP port is off */
    uv_async_t stop;
    uv_signal_t signals[2];
} parapet_server;

/* Returns a server that is listening, or logs why it cannot and returns NULL. */
parapet_server *parapet_server_create(const parapet_server_config *config);

/* Accepts clients until SIGTERM, SIGINT or parapet_server_stop, and then sees them all off. False
 * if it stopped because the GPU that it was told to use has failed. */
bool parapet_server_run(parapet_server *server);

/* Any thread may call it. */
void parapet_server_stop(parapet_server *server);

void parapet_server_destroy(parapet_server *server);

#endif
