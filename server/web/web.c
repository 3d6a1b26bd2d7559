/* A libwebsockets context on each loop, so that a WebSocket's ticks never change threads. */
#include "server/log.h"
#include "server/web/inquiry.h"

#include <stdlib.h>

/* Browsers send the cookies of every other program on localhost. */
enum { HEADER_BYTES_MAX = 16 << 10 };

static bool open_door(parapet_door *door) {
    static const struct lws_protocols protocols[] = {
        {.name = "parapet",
         .callback = parapet_visit_on_event,
         .rx_buffer_size = PARAPET_DOOR_CHUNK_BYTES},
        {0},
    };
    /* An idle game may stay, even in a debugger where it answers no ping. */
    static const lws_retry_bo_t never_ping = {0};
    /* The door's own deadline comes first. */
    unsigned patience_s = (unsigned)(door->web->config.timeout_ms / 1000 + 2);
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN,
        .foreign_loops = (void *[]){&door->loop->uv},
        .pcontext = &door->context,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .pt_serv_buf_size = PARAPET_DOOR_CHUNK_BYTES,
        .max_http_header_data = HEADER_BYTES_MAX,
        .timeout_secs = patience_s,
        .timeout_secs_ah_idle = patience_s,
        .keepalive_timeout = (int)patience_s,
        .retry_and_idle_policy = &never_ping,
        .uid = -1,
        .gid = -1,
    };
    uv_timer_init(&door->loop->uv, &door->timer);
    door->timer.data = door;
    door->context = parapet_desk_open(door) ? lws_create_context(&info) : NULL;
    door->vhost = door->context ? lws_create_vhost(door->context, &info) : NULL;
    return door->vhost;
}

/* On a borrowed loop the first call closes the context's handles, and the second frees it. */
static void close_door(parapet_door *door) {
    if (door->context)
        lws_context_destroy(door->context);
    uv_close((uv_handle_t *)&door->timer, NULL);
    /* One round closes the sockets, the last of which closes the timers in the next. */
    for (int round = 0; round < 2; round++)
        uv_run(&door->loop->uv, UV_RUN_NOWAIT);
    if (door->context)
        lws_context_destroy(door->context);
    door->loop->door = NULL;
}

parapet_web *parapet_web_create(const parapet_web_config *config, parapet_loop *const *loops,
                                unsigned loop_count) {
    parapet_web *web = calloc(1, sizeof *web + loop_count * sizeof *web->doors);
    if (!web) {
        parapet_log("cannot start the HTTP port: out of memory");
        return NULL;
    }
    web->config = *config;
    /* Its log quotes whatever clients send. */
    lws_set_log_level(0, NULL);
    while (web->door_count < loop_count) {
        parapet_door *door = &web->doors[web->door_count];
        door->web = web;
        door->loop = loops[web->door_count++];
        door->loop->door = door;
        if (!open_door(door)) {
            parapet_log("cannot start the HTTP port: out of memory or file descriptors, or "
                        "libwebsockets lacks its libuv plugin (libwebsockets-evlib-uv); "
                        "--http-port off does without it");
            parapet_web_destroy(web);
            return NULL;
        }
    }
    return web;
}

void parapet_web_destroy(parapet_web *web) {
    if (!web)
        return;
    for (unsigned i = 0; i < web->door_count; i++)
        parapet_desk_close(&web->doors[i]);
    for (unsigned i = 0; i < web->door_count; i++)
        close_door(&web->doors[i]);
    free(web);
}
