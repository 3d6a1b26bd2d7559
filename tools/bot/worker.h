/* One thread of the bot: a libuv loop, its clients' connections and their schedule. */
#ifndef TOOLS_BOT_WORKER_H
#define TOOLS_BOT_WORKER_H

#include "tools/bot/actor.h"

#include <uv.h>

enum { WORKER_READ_BYTES = 1 << 18 };

typedef struct client {
    uv_tcp_t link;
    uv_write_t write;
    struct worker *owner;
    actor role;
    bool is_open, is_writing;
    uint64_t frames_due;
    uint64_t sent_ns[PIPELINE_MAX]; /* only if there is no schedule */
    parapet_buffer partial;         /* the start of a reply */
} client;

typedef struct worker {
    troupe shared;
    client *clients;
    uint32_t client_count, open_count;
    _Atomic uint64_t ticks_so_far; /* these two may be read while it runs */
    atomic_bool is_done;

    uv_loop_t loop;
    uv_poll_t alarm;
    int alarm_descriptor;
    uint64_t next_frame; /* the schedule goes through the clients, frame by frame */
    uint32_t next_client;
    uint64_t heard_ns, next_look_ns;
    char inbox[WORKER_READ_BYTES];
} worker;

/* Room for `clients_max`. NULL on failure. */
worker *worker_create(const plan *load, uint32_t clients_max, problem *trouble);
void worker_destroy(worker *self);

/* Takes a connected socket, even if it fails. Numbers rise. */
bool worker_adopt(worker *self, int socket, uint32_t number, problem *trouble);

/* Takes a worker, and returns when the plan is over and every connection is closed. */
void worker_run(void *context);

#endif
