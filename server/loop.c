/* A loop's own events: mail, the turns of scheduled connections, and the sweep for deadlines. */
#include "server/loop.h"

#include "server/connection.h"
#include "server/heap.h"

#include <stdlib.h>
#include <utlist.h>

enum { SWEEP_MS = 100, SMALL_MATCH_BYTES = 8 << 10 };

static void unwatch(parapet_loop *loop, parapet_connection *connection) {
    if (connection->is_watched)
        DL_DELETE2(loop->watched, connection, prev_watched, next_watched);
    connection->is_watched = false;
}

static void take_turn(parapet_loop *loop, parapet_connection *connection) {
    connection->is_scheduled = false;
    parapet_connection_resume(connection);
    if (!parapet_connection_is_spent(connection) || connection->is_scheduled)
        return;
    unwatch(loop, connection);
    DL_DELETE(loop->connections, connection);
    parapet_connection_destroy(connection);
}

static void take_turns(parapet_loop *loop) {
    parapet_connection *due = loop->scheduled, *connection, *next;
    loop->scheduled = NULL;
    uv_idle_stop(&loop->turn);
    DL_FOREACH_SAFE2(due, connection, next, next_scheduled) {
        take_turn(loop, connection);
    }
    if (loop->is_stopping && !loop->connections)
        uv_stop(&loop->uv);
}

static void on_turn(uv_idle_t *turn) {
    take_turns(turn->data);
}

void parapet_loop_schedule(parapet_connection *connection) {
    if (connection->is_scheduled)
        return;
    parapet_loop *loop = connection->loop;
    connection->is_scheduled = true;
    DL_APPEND2(loop->scheduled, connection, prev_scheduled, next_scheduled);
    uv_idle_start(&loop->turn, on_turn);
}

static void fall_quiet(parapet_loop *loop) {
    uv_timer_stop(&loop->sweep);
    parapet_host_release(&loop->host);
    parapet_engine_trim(loop->host.engine);
    parapet_buffer_release(&loop->spare_out);
    parapet_heap_trim();
}

static void on_sweep(uv_timer_t *sweep) {
    parapet_loop *loop = sweep->data;
    uint64_t now_ms = uv_now(&loop->uv);
    parapet_connection *connection, *next;
    DL_FOREACH_SAFE2(loop->watched, connection, next, next_watched) {
        if (!parapet_connection_check(connection, now_ms))
            unwatch(loop, connection);
    }
    parapet_shelf_trim(&loop->host.shelf, parapet_cold_before_ns(now_ms));
    if (!loop->watched && now_ms > loop->active_ms + PARAPET_WARM_MS + SWEEP_MS)
        fall_quiet(loop);
}

void parapet_loop_watch(parapet_connection *connection) {
    parapet_loop *loop = connection->loop;
    loop->active_ms = uv_now(&loop->uv);
    if (connection->is_watched)
        return;
    connection->is_watched = true;
    DL_APPEND2(loop->watched, connection, prev_watched, next_watched);
    if (!uv_is_active((uv_handle_t *)&loop->sweep))
        uv_timer_start(&loop->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
}

/* Any number of its clients may start their matches at the same moment. */
static void make_heap_room(parapet_loop *loop) {
    uint64_t clients = loop->host.counters.values[PARAPET_COUNT_CONNECTIONS];
    if (clients <= loop->clients_provided_for)
        return;
    loop->clients_provided_for = 2 * clients;
    parapet_heap_widen(loop->clients_provided_for * SMALL_MATCH_BYTES);
}

static void adopt_arrivals(parapet_loop *loop, parapet_buffer *arrivals) {
    const parapet_arrival *arrival = (const parapet_arrival *)arrivals->data;
    for (size_t i = 0; i < arrivals->size / sizeof *arrival; i++)
        arrival[i].adopt(loop, arrival[i].socket);
    parapet_buffer_release(arrivals);
    make_heap_room(loop);
}

static void on_mail(uv_async_t *bell) {
    parapet_loop *loop = bell->data;
    parapet_mail mail = parapet_mailbox_collect(&loop->mailbox);
    adopt_arrivals(loop, &mail.arrivals);
    for (parapet_job *job = mail.jobs, *next; job; job = next) {
        next = job->next_away;
        const parapet_lane *lane = job->sender;
        parapet_connection_take_back(lane->owner, job);
    }
    if (mail.must_stop && !loop->is_stopping) {
        loop->is_stopping = true;
        loop->stopping_since_ms = uv_now(&loop->uv);
    }
    if (mail.must_stop || mail.has_evictions)
        for (parapet_connection *each = loop->connections; each; each = each->next)
            if (mail.must_stop || each->account.is_evicted)
                parapet_loop_schedule(each);
    take_turns(loop);
}

parapet_loop *parapet_loop_create(parapet_commons *commons, const parapet_engine_config *engine) {
    parapet_loop *loop = calloc(1, sizeof *loop);
    if (!loop || uv_loop_init(&loop->uv) != 0) {
        free(loop);
        return NULL;
    }
    parapet_engine_config cpu = *engine;
    cpu.kind = PARAPET_ENGINE_CPU;
    parapet_engine *own;
    if (uv_async_init(&loop->uv, &loop->mailbox.bell, on_mail) != 0 ||
        parapet_engine_create(&cpu, &own) != PARAPET_OK) {
        parapet_close_uv_loop(&loop->uv);
        free(loop);
        return NULL;
    }
    uv_idle_init(&loop->uv, &loop->turn);
    uv_timer_init(&loop->uv, &loop->sweep);
    loop->mailbox.bell.data = loop->turn.data = loop->sweep.data = loop;
    loop->mailbox.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    loop->commons = commons;
    loop->host.terms = commons->terms;
    loop->host.engine = own;
    loop->host.counters.next = commons->counters;
    commons->counters = &loop->host.counters;
    return loop;
}

void parapet_loop_run(parapet_loop *loop) {
    loop->host.all_counters = loop->commons->counters;
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void parapet_close_uv_loop(uv_loop_t *uv) {
    uv_walk(uv, close_handle, NULL);
    uv_run(uv, UV_RUN_DEFAULT);
    uv_loop_close(uv);
}

void parapet_loop_destroy(parapet_loop *loop) {
    if (!loop)
        return;
    parapet_close_uv_loop(&loop->uv);
    parapet_host_release(&loop->host);
    parapet_engine_destroy(loop->host.engine);
    parapet_buffer_release(&loop->spare_out);
    free(loop);
}
