/* What the files of the HTTP port share. A door and its visits belong to their loop's thread. */
#ifndef PARAPET_SERVER_WEB_DOOR_H
#define PARAPET_SERVER_WEB_DOOR_H

#include "server/web/web.h"

#include <libwebsockets.h>

/* The most that one read or write of a socket moves. */
enum { PARAPET_DOOR_CHUNK_BYTES = 64 << 10 };

/* One socket, for as long as libwebsockets has it. */
typedef struct parapet_visit {
    struct parapet_door *door;
    struct lws *wsi;
    bool is_local; /* it came to a loopback address */

    uint64_t deadline_ms; /* 0 unless it is in the door's list */
    struct parapet_visit *prev, *next;

    bool wants_body;                 /* false for HEAD */
    struct parapet_inquiry *inquiry; /* that its response waits for */

    struct parapet_connection *connection; /* a WebSocket's, until that closes */
    bool is_in_reply, is_finished;
    bool is_quiet; /* the server is stopping, and nothing has come since the last look */
} parapet_visit;

/* Where a door attends to viewers' inquiries. */
typedef struct parapet_desk {
    uv_async_t bell;
    pthread_mutex_t mutex;
    struct parapet_inquiry *inbox;   /* any thread may add to it, under the mutex */
    struct parapet_inquiry *waiting; /* for a tick of their room, the nearest deadline first */
    uv_timer_t patience;
    uint64_t rested_ns; /* until then, ticks pass without a frame */
} parapet_desk;

/* One loop's part of the port. */
typedef struct parapet_door {
    parapet_web *web;
    parapet_loop *loop;
    struct lws_context *context;
    struct lws_vhost *vhost;

    parapet_visit *visits; /* those that speak plain HTTP, the nearest deadline first */
    uint64_t visit_count;
    uv_timer_t timer;
    parapet_desk desk;

    unsigned char chunk[LWS_PRE + PARAPET_DOOR_CHUNK_BYTES]; /* on its way out */
} parapet_door;

struct parapet_web {
    parapet_web_config config;
    _Atomic uint64_t timed_out, crowded_out, refused;
    unsigned door_count;
    parapet_door doors[];
};

/* The callback for all that libwebsockets has to say. */
int parapet_visit_on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                           size_t size);

void parapet_visit_set_reading(parapet_visit *visit, bool is_reading);

/* Closes the socket once the current callback, if there is one, has returned. */
void parapet_visit_dismiss(parapet_visit *visit);

#endif
