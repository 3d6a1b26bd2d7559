/* Targeting goes to a crew. Sorting and writing need no engine, and go to libuv's own threads. */
#include "server/errands.h"

#include <stdlib.h>

enum { TRIAL_NS = 3000000, TRIAL_PAUSE_MS = 2000 };

/* A step that takes more memory than this is counted against the limit before it starts. */
enum { UNPLEDGED_BYTES_MAX = 1 << 20 };

typedef struct chore {
    uv_work_t request;
    parapet_connection *connection;
    parapet_job *job;
} chore;

/* The tape is free: only the oldest job is ever answered, and the tape closes after the last. */
static void write_and_record(const parapet_connection *connection, parapet_job *job) {
    parapet_job_write_reply(job, &job->reply);
    if (!job->failed)
        recorder_append(connection->tape, job->request.data, job->request.size, job->reply.data,
                        job->reply.size, job->since_ns / 1000);
}

static void do_chore(uv_work_t *request) {
    const chore *errand = (chore *)request;
    parapet_job *job = errand->job;
    if (atomic_load_explicit(&job->abandoned, memory_order_relaxed))
        return;
    if (job->step == PARAPET_STEP_SORT)
        parapet_message_sort(job->message);
    else
        write_and_record(errand->connection, job);
}

static void on_chore_done(uv_work_t *request, int status) {
    (void)status;
    chore *done = (chore *)request;
    parapet_connection_take_back(done->connection, done->job);
    free(done);
}

static bool send_chore(parapet_connection *connection, parapet_job *job) {
    chore *errand = malloc(sizeof *errand);
    if (!errand)
        return false;
    *errand = (chore){.connection = connection, .job = job};
    /* Otherwise each pipelined tick would grow a buffer of its own, for the loop to free. */
    parapet_buffer *out = &connection->session.out;
    if (job->step == PARAPET_STEP_WRITE && out->size == 0 && out->capacity > job->reply.capacity)
        parapet_swap_buffers(out, &job->reply);
    uv_queue_work(&connection->loop->uv, &errand->request, do_chore, on_chore_done);
    return true;
}

/* False if the time ran out, and what was done is lost. The connection then gets no other trial for
 * a while, so that ticks which are slow for their size seldom hold the loop. */
static bool target_if_quick(parapet_connection *connection, parapet_job *job) {
    parapet_host *host = &connection->loop->host;
    uint64_t now_ms = uv_now(&connection->loop->uv), end_ns = host->clock_ns + TRIAL_NS;
    if (now_ms < connection->next_trial_ms)
        return false;
    uint32_t towers_left = job->room.towers.count;
    parapet_status status = parapet_prepare(host->engine, &job->room);
    while (status == PARAPET_OK && towers_left > 0 && host->clock_ns < end_ns) {
        status = parapet_target_slice(host->engine, &towers_left);
        parapet_count_lap(&host->counters, PARAPET_COUNT_TARGET_NS, &host->clock_ns);
    }
    if (status != PARAPET_OK || towers_left > 0) {
        connection->next_trial_ms = now_ms + TRIAL_PAUSE_MS;
        return false;
    }
    parapet_count_batch(&host->counters, 1, false);
    job->step = PARAPET_STEP_WRITE;
    return true;
}

static bool send_to_crew(parapet_connection *connection, parapet_job *job) {
    const parapet_dispatch *dispatch = &connection->loop->commons->dispatch;
    parapet_route route = parapet_dispatch_route(dispatch, job);
    if (route == PARAPET_ROUTE_INLINE)
        return false;
    if (route == PARAPET_ROUTE_INLINE_IF_QUICK) {
        if (target_if_quick(connection, job))
            return false;
        route = PARAPET_ROUTE_CPU_SLICES;
    }
    parapet_crew_add(dispatch->crews[route], &connection->lanes[route], job);
    connection->routes_to_wake |= 1U << route;
    return true;
}

static bool send_step(parapet_connection *connection, parapet_job *job) {
    if (job->step == PARAPET_STEP_TARGET)
        return send_to_crew(connection, job);
    /* A reply that is long enough to pledge for is too long to write on the loop. */
    bool is_long = job->step == PARAPET_STEP_SORT || job->pledged_bytes > 0;
    return is_long && send_chore(connection, job);
}

bool parapet_errands_send(void *context, parapet_job *job) {
    size_t bytes = parapet_job_step_bytes(job);
    if (bytes <= UNPLEDGED_BYTES_MAX)
        return send_step(context, job);
    bool is_away = parapet_connection_pledge(context, job, bytes) && send_step(context, job);
    if (!is_away)
        parapet_connection_pledge(context, job, 0);
    return is_away;
}

void parapet_errands_wake(parapet_connection *connection) {
    for (unsigned route = 0; connection->routes_to_wake >> route; route++)
        if (connection->routes_to_wake & 1U << route)
            parapet_crew_wake(connection->loop->commons->dispatch.crews[route]);
    connection->routes_to_wake = 0;
}
