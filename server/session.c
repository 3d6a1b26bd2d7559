/* Takes each message through its steps: read, admit, target, write, send. Targeting may finish in
 * any order; admission and replies follow the order of the messages. */
#include "server/session.h"

#include "server/admission.h"
#include "server/replies.h"

#include <assert.h>
#include <utlist.h>

enum {
    TURN_NS = 1000000,
    UNANSWERED_JOBS_MAX = 256,
    UNANSWERED_BYTES_MAX = 32 << 20,
    SMALL_JOB_BYTES_MAX = 128 << 10,
    SMALL_TOWER_BYTES_MAX = 8 << 10,
    HOST_SHELF_BYTES_MAX = 32 << 20,
    HOST_SHELF_SHARE = 32, /* of the limit on memory, since no client is charged for the shelf */
};

static parapet_job *take_job(parapet_session *session) {
    parapet_job *job = parapet_shelf_take(&session->shelf);
    if (!job)
        job = parapet_shelf_take(&session->host->shelf);
    if (!job)
        return parapet_job_create();
    job->request.size = job->reply.size = job->carried_bytes = 0;
    job->room.towers.count = 0;
    job->state = NULL;
    job->failed = false;
    atomic_store_explicit(&job->abandoned, false, memory_order_relaxed);
    return job;
}

static void shelve_job(parapet_session *session, parapet_job *job) {
    parapet_host *host = session->host;
    /* The towers' memory passes to the next room that the job serves, which may be anybody's. */
    bool is_small = job->bytes <= SMALL_JOB_BYTES_MAX &&
                    parapet_tower_list_bytes(&job->message->towers) <= SMALL_TOWER_BYTES_MAX;
    if (is_small && host->shelf.bytes < HOST_SHELF_BYTES_MAX &&
        host->shelf.bytes < host->terms.memory_bytes_max / HOST_SHELF_SHARE)
        parapet_shelf_put(&host->shelf, job, host->clock_ns);
    else if (!is_small && session->phase == PARAPET_SESSION_OPEN &&
             parapet_job_earns_its_keep(job, host->clock_ns))
        parapet_shelf_put(&session->shelf, job, host->clock_ns);
    else
        parapet_job_destroy(job);
}

static void reweigh_job(parapet_session *session, parapet_job *job) {
    session->job_bytes -= job->bytes;
    session->job_bytes += parapet_job_weigh(job);
}

/* True if the step is not to be done here: the job is away, or the hook has given the
 * session up. */
static bool send_away(parapet_session *session, parapet_job *job, parapet_step step) {
    job->step = step;
    job->since_ns = session->host->clock_ns;
    job->away = session->hooks.send_away && session->hooks.send_away(session->context, job);
    return job->away || session->phase == PARAPET_SESSION_ENDED;
}

static void target_here(parapet_host *host, parapet_job *job) {
    job->failed = parapet_target(host->engine, &job->room, 1) != PARAPET_OK;
    parapet_count_batch(&host->counters, 1,
                        parapet_engine_describe(host->engine)->last_call_on_cuda);
    parapet_count_lap(&host->counters, PARAPET_COUNT_TARGET_NS, &host->clock_ns);
}

static void start_job(parapet_session *session, parapet_job *job) {
    parapet_admit(session, job);
    reweigh_job(session, job);
    const parapet_message *message = job->message;
    if (message->type == PARAPET_MESSAGE_REFUSED && message->error.fatal)
        session->phase = PARAPET_SESSION_ENDING;
    if (message->type == PARAPET_MESSAGE_TICK) {
        if (send_away(session, job, PARAPET_STEP_TARGET))
            return;
        if (job->step == PARAPET_STEP_TARGET)
            target_here(session->host, job);
    }
    job->step = PARAPET_STEP_WRITE;
}

static void finish_reading(parapet_session *session) {
    parapet_job *job = session->reading;
    session->reading = NULL;
    session->messages_read++;
    session->job_count++;
    session->job_bytes += job->bytes;
    DL_APPEND(session->jobs, job);
    if (job->message->type == PARAPET_MESSAGE_TICK && job->message->needs_sort) {
        reweigh_job(session, job);
        session->is_sorting = send_away(session, job, PARAPET_STEP_SORT);
        if (session->is_sorting)
            return;
        parapet_message_sort(job->message);
    }
    start_job(session, job);
}

/* Says the last word. Whatever is still unanswered stays so. */
static void fall_silent(parapet_session *session, const parapet_error *farewell,
                        const parapet_message *cause) {
    if (farewell->code != PARAPET_ERROR_NONE)
        parapet_reply_with_error(session->host, farewell, cause, &session->out);
    session->phase = PARAPET_SESSION_ENDED;
    for (parapet_job *job = session->jobs; job; job = job->next)
        atomic_store_explicit(&job->abandoned, true, memory_order_relaxed);
}

static void collect_reply(parapet_session *session, parapet_job *job) {
    assert(session->out.size == 0);
    parapet_swap_buffers(&session->out, &job->reply);
    reweigh_job(session, job);
}

static void answer_other(parapet_session *session, parapet_job *job) {
    const parapet_message *message = job->message;
    if (message->type != PARAPET_MESSAGE_REFUSED)
        job->failed = !parapet_reply_to_control(session->host, message, &session->out);
    else if (message->error.fatal)
        fall_silent(session, &message->error, message);
    else
        job->failed =
            !parapet_reply_with_error(session->host, &message->error, message, &session->out);
}

static void answer_play(parapet_session *session, parapet_job *job) {
    parapet_buffer *out = &session->out;
    size_t start = out->size;
    if (job->step == PARAPET_STEP_SEND)
        collect_reply(session, job);
    else
        parapet_job_write_reply(job, out);
    job->carried_bytes += out->size - start;
    if (job->state)
        parapet_rooms_weigh_locks(&session->rooms, job->state);
    if (!job->failed && session->hooks.answered)
        session->hooks.answered(session->context, job, out->data + start, out->size - start);
}

/* False if the job went away to have its reply written. */
static bool answer_job(parapet_session *session, parapet_job *job) {
    if (!parapet_job_is_play(job))
        answer_other(session, job);
    else if (job->step == PARAPET_STEP_WRITE && send_away(session, job, PARAPET_STEP_WRITE))
        return false;
    else
        answer_play(session, job);
    if (job->failed)
        fall_silent(session, parapet_out_of_memory(), job->message);
    parapet_count_lap(&session->host->counters, PARAPET_COUNT_REPLY_NS, &session->host->clock_ns);
    return true;
}

static void retire_job(parapet_session *session, parapet_job *job) {
    if (job->message->type == PARAPET_MESSAGE_LEAVE && job->state)
        parapet_rooms_destroy_detached(&session->rooms, job->state);
    DL_DELETE(session->jobs, job);
    session->job_count--;
    session->job_bytes -= job->bytes;
    shelve_job(session, job);
}

static void wind_up(parapet_session *session) {
    if (session->phase == PARAPET_SESSION_ENDING && !session->jobs)
        fall_silent(session, &session->farewell,
                    session->reading ? session->reading->message : NULL);
    if (session->phase != PARAPET_SESSION_ENDED)
        return;
    if (session->reading)
        parapet_job_destroy(session->reading);
    session->reading = NULL;
    parapet_shelf_trim(&session->shelf, UINT64_MAX);
    if (session->jobs)
        return;
    parapet_count(&session->host->counters, PARAPET_COUNT_ROOMS, -(int64_t)session->rooms.count);
    parapet_rooms_release(&session->rooms);
}

static void answer_in_order(parapet_session *session) {
    while (parapet_session_can_answer(session))
        if (session->phase == PARAPET_SESSION_ENDED || answer_job(session, session->jobs))
            retire_job(session, session->jobs);
    wind_up(session);
}

/* Taking a message's newline with it spares the caller a turn for that byte alone. */
static size_t skip_line_end(parapet_reader *reader, const char *bytes, size_t size) {
    size_t count = 0;
    while (count < size && (bytes[count] == '\n' || bytes[count] == '\r'))
        count++;
    reader->offset += count;
    return count;
}

static size_t read_message(parapet_session *session, const char *bytes, size_t size) {
    if (!session->reading)
        session->reading = take_job(session);
    parapet_job *job = session->reading;
    if (!job) {
        parapet_session_end(session, parapet_out_of_memory());
        return size;
    }
    parapet_read_result read = parapet_read(&session->reader, job->message, bytes, size);
    parapet_count_lap(&session->host->counters, PARAPET_COUNT_READ_NS, &session->host->clock_ns);
    job->carried_bytes += read.consumed - read.skipped;
    if (read.status == PARAPET_READ_IDLE) {
        session->reading = NULL;
        parapet_job_weigh(job);
        shelve_job(session, job);
    } else if (session->keeps_requests &&
               !parapet_buffer_append(&job->request, bytes + read.skipped,
                                      read.consumed - read.skipped)) {
        parapet_session_end(session, parapet_out_of_memory());
    } else if (read.status == PARAPET_READ_PARTIAL) {
        parapet_job_weigh(job);
    } else {
        finish_reading(session);
        answer_in_order(session);
        return read.consumed +
               skip_line_end(&session->reader, bytes + read.consumed, size - read.consumed);
    }
    return size;
}

parapet_session parapet_session_open(parapet_host *host) {
    parapet_session session = {
        .host = host, .authorized = !host->terms.token, .reader = {.limits = host->terms.message}};
    if (!session.authorized)
        session.reader.limits.message_bytes_max = host->terms.hello_bytes_max;
    return session;
}

void parapet_session_release(parapet_session *session) {
    parapet_session_abandon(session, NULL);
    assert(!session->jobs);
    parapet_buffer_release(&session->out);
}

void parapet_host_release(parapet_host *host) {
    parapet_shelf_trim(&host->shelf, UINT64_MAX);
}

bool parapet_session_can_read(const parapet_session *session) {
    /* A message that has begun is read to its end, so that its time limit is the client's alone. */
    if (session->reading || session->phase != PARAPET_SESSION_OPEN)
        return true;
    return !session->is_sorting && session->out.size < PARAPET_UNSENT_BYTES_MAX &&
           session->job_count < UNANSWERED_JOBS_MAX && session->job_bytes < UNANSWERED_BYTES_MAX;
}

bool parapet_session_can_answer(const parapet_session *session) {
    const parapet_job *oldest = session->jobs;
    if (!oldest || oldest->away)
        return false;
    if (session->phase == PARAPET_SESSION_ENDED)
        return true;
    /* A reply that was written away is too long to copy, so it waits to take the place of `out`. */
    return oldest->step == PARAPET_STEP_SEND ? session->out.size == 0
                                             : session->out.size < PARAPET_UNSENT_BYTES_MAX;
}

size_t parapet_session_feed(parapet_session *session, const char *bytes, size_t size) {
    parapet_host *host = session->host;
    host->clock_ns = parapet_clock_ns();
    uint64_t turn_end_ns = host->clock_ns + TURN_NS;
    size_t done = 0;
    while (session->phase == PARAPET_SESSION_OPEN) {
        if (done == size || host->clock_ns > turn_end_ns || !parapet_session_can_read(session))
            return done;
        done += read_message(session, bytes + done, size - done);
    }
    return size;
}

void parapet_session_mark_end(parapet_session *session) {
    if (session->phase != PARAPET_SESSION_OPEN || !session->reading ||
        !parapet_read_end(&session->reader, session->reading->message))
        return;
    finish_reading(session);
    parapet_session_answer(session);
}

void parapet_session_take_back(parapet_session *session, parapet_job *job) {
    job->away = false;
    reweigh_job(session, job);
    if (job->step++ != PARAPET_STEP_SORT)
        return;
    session->is_sorting = false;
    session->host->clock_ns = job->since_ns;
    parapet_count_lap(&session->host->counters, PARAPET_COUNT_READ_NS, &session->host->clock_ns);
    if (session->phase != PARAPET_SESSION_ENDED)
        start_job(session, job);
}

void parapet_session_answer(parapet_session *session) {
    session->host->clock_ns = parapet_clock_ns();
    answer_in_order(session);
}

void parapet_session_end(parapet_session *session, const parapet_error *farewell) {
    if (session->phase == PARAPET_SESSION_OPEN) {
        session->phase = PARAPET_SESSION_ENDING;
        if (farewell)
            session->farewell = *farewell;
    }
    parapet_session_answer(session);
}

void parapet_session_give_up(parapet_session *session, const parapet_error *farewell) {
    if (session->phase != PARAPET_SESSION_ENDED)
        fall_silent(session, farewell ? farewell : &(parapet_error){0}, NULL);
}

void parapet_session_abandon(parapet_session *session, const parapet_error *farewell) {
    parapet_session_give_up(session, farewell);
    parapet_session_answer(session);
}

size_t parapet_session_bytes(const parapet_session *session) {
    return session->rooms.bytes + session->job_bytes + session->shelf.bytes +
           session->out.capacity + (session->reading ? session->reading->bytes : 0);
}
