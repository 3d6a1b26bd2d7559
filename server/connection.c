/* Every event gives the session what it can take, and then ends the same way, in conclude_turn. */
#include "server/connection.h"

#include "server/errands.h"
#include "server/log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* A larger reply buffer stays with the client that needed it, and counts against that client. */
enum { SPARE_OUT_BYTES_MAX = 2 * PARAPET_UNSENT_BYTES_MAX };

static uint64_t now_ms(const parapet_connection *connection) {
    return uv_now(&connection->loop->uv);
}

static void count(parapet_connection *connection, parapet_counter counter, int64_t amount) {
    parapet_count(&connection->loop->host.counters, counter, amount);
}

static void hold_memory(parapet_connection *connection, size_t bytes) {
    count(connection, PARAPET_COUNT_MEMORY_BYTES, (int64_t)(bytes - connection->account.bytes));
    parapet_ledger_update(&connection->loop->commons->ledger, &connection->account, bytes);
}

static void weigh(parapet_connection *connection) {
    hold_memory(connection, parapet_session_bytes(&connection->session) +
                                connection->unread.capacity + connection->pledged_bytes);
}

static void borrow_out(parapet_connection *connection) {
    if (connection->session.out.size == 0)
        connection->reply_since_ms = now_ms(connection);
    if (connection->session.out.data)
        return;
    connection->session.out = connection->loop->spare_out;
    connection->loop->spare_out = (parapet_buffer){0};
}

static void return_out(parapet_connection *connection) {
    parapet_buffer *out = &connection->session.out, *spare = &connection->loop->spare_out;
    if (out->size > 0 || out->capacity > SPARE_OUT_BYTES_MAX)
        return;
    if (out->capacity > spare->capacity)
        parapet_swap_buffers(out, spare);
    parapet_buffer_release(out);
}

bool parapet_connection_flush(parapet_connection *connection) {
    parapet_buffer *out = &connection->session.out;
    if (out->size == 0)
        return true;
    const char *unsent = out->data + connection->sent;
    ssize_t taken =
        connection->transport->send(connection->link, unsent, out->size - connection->sent);
    if (taken < 0)
        return false;
    count(connection, PARAPET_COUNT_BYTES_OUT, taken);
    connection->sent += (size_t)taken;
    if (connection->sent == out->size)
        connection->sent = out->size = 0;
    if (out->size == 0 || memchr(unsent, '\n', (size_t)taken))
        connection->reply_since_ms = now_ms(connection);
    return true;
}

static void send_replies(parapet_connection *connection) {
    if (!parapet_connection_flush(connection))
        parapet_connection_close(connection);
}

static void give_up_for_memory(parapet_connection *connection) {
    parapet_session *session = &connection->session;
    if (session->phase == PARAPET_SESSION_ENDED)
        return;
    parapet_error error;
    parapet_error_set(&error, PARAPET_ERROR_OVERLOADED, true,
                      "the server's clients may hold %" PRIu64
                      " bytes in all (--max-memory), and this connection needed the most: %zu",
                      session->host->terms.memory_bytes_max, (size_t)connection->account.bytes);
    parapet_log("dropping connection %" PRIu64 ": %s", connection->account.number, error.message);
    parapet_session_give_up(session, &error);
}

static void evict(parapet_connection *connection) {
    give_up_for_memory(connection);
    parapet_session_answer(&connection->session);
    send_replies(connection);
    /* Replies that the client does not take at once are the very memory that is wanted. */
    if (connection->session.out.size > PARAPET_ERROR_REPLY_BYTES)
        parapet_connection_close(connection);
}

static void begin_stopping(parapet_connection *connection) {
    connection->is_stopping = true;
    if (connection->transport->count_arrived)
        connection->owed_bytes = connection->transport->count_arrived(connection->link);
}

/* What waited for the session to take the last of the bytes. */
static void pass_on_endings(parapet_connection *connection) {
    parapet_session *session = &connection->session;
    if (connection->has_mark || connection->has_ended)
        parapet_session_mark_end(session);
    connection->has_mark = false;
    if (connection->is_stopping && connection->owed_bytes == 0)
        parapet_session_end(session, parapet_shutting_down());
    else if (connection->has_ended)
        parapet_session_end(session, NULL);
}

static void time_message(parapet_connection *connection) {
    const parapet_session *session = &connection->session;
    if (session->reading && connection->timed_message != session->messages_read + 1) {
        connection->timed_message = session->messages_read + 1;
        connection->message_since_ms = now_ms(connection);
    }
}

static void finish_if_all_is_sent(parapet_connection *connection) {
    if (connection->session.phase != PARAPET_SESSION_ENDED || connection->session.out.size > 0)
        return;
    if (connection->has_ended) {
        parapet_connection_close(connection);
    } else if (!connection->is_finished) {
        connection->is_finished = true;
        connection->heard_ms = connection->finished_ms = now_ms(connection);
        connection->transport->finish(connection->link);
    }
}

static void plan_next_turn(parapet_connection *connection) {
    const parapet_session *session = &connection->session;
    bool has_unread = connection->unread.size > 0;
    bool should_read = !has_unread && !connection->has_ended;
    if (should_read != connection->is_reading) {
        connection->is_reading = should_read;
        connection->transport->set_reading(connection->link, should_read);
    }
    if ((has_unread && parapet_session_can_read(session)) || parapet_session_can_answer(session))
        parapet_loop_schedule(connection);
    parapet_loop_watch(connection);
}

static void conclude_turn(parapet_connection *connection) {
    if (connection->loop->is_stopping && !connection->is_stopping)
        begin_stopping(connection);
    if (connection->unread.size == 0)
        pass_on_endings(connection);
    parapet_errands_wake(connection);
    time_message(connection);
    if (connection->unread.size > 0 || connection->session.out.size > PARAPET_UNSENT_BYTES_MAX)
        connection->crowded_ms = now_ms(connection);
    if (connection->account.is_evicted)
        evict(connection);
    else
        send_replies(connection);
    if (connection->link)
        finish_if_all_is_sent(connection);
    if (connection->link)
        plan_next_turn(connection);
    return_out(connection);
    weigh(connection);
}

static void on_answered(void *context, const parapet_job *job, const char *reply,
                        size_t reply_size) {
    parapet_connection *connection = context;
    /* A reply that was written away was recorded there. */
    if (connection->tape && job->step == PARAPET_STEP_WRITE)
        recorder_append(connection->tape, job->request.data, job->request.size, reply, reply_size,
                        connection->loop->host.clock_ns / 1000);
    if (connection->on_tick && job->message->type == PARAPET_MESSAGE_TICK)
        connection->on_tick(connection, job);
}

static void start_session(parapet_connection *connection) {
    parapet_loop *loop = connection->loop;
    parapet_session *session = &connection->session;
    *session = parapet_session_open(&loop->host);
    session->hooks = (parapet_session_hooks){parapet_errands_send, on_answered};
    session->context = connection;
    session->reader.sort_rows_max = PARAPET_INLINE_SORT_ROWS_MAX;
    if (loop->commons->recorder)
        connection->tape = recorder_open(loop->commons->recorder);
    session->keeps_requests = connection->tape;
}

static void turn_away(parapet_connection *connection) {
    parapet_error error;
    parapet_error_set(&error, PARAPET_ERROR_OVERLOADED, true,
                      "the server has its limit of %" PRIu64 " connections (--max-connections)",
                      connection->loop->host.terms.connections_max);
    parapet_session_end(&connection->session, &error);
}

parapet_connection *parapet_connection_open(parapet_loop *loop, const parapet_transport *transport,
                                            void *link) {
    parapet_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    connection->loop = loop;
    connection->transport = transport;
    connection->link = link;
    connection->is_reading = true;
    connection->opened_ms = connection->heard_ms = connection->reply_since_ms = uv_now(&loop->uv);
    start_session(connection);
    for (size_t route = 0; route < PARAPET_ROUTE_COUNT; route++)
        connection->lanes[route] = (parapet_lane){.mailbox = &loop->mailbox, .owner = connection};
    connection->account.mailbox = &loop->mailbox;
    DL_APPEND(loop->connections, connection);
    count(connection, PARAPET_COUNT_ACCEPTED, 1);
    if (parapet_ledger_open(&loop->commons->ledger, &connection->account))
        count(connection, PARAPET_COUNT_CONNECTIONS, 1);
    else
        turn_away(connection);
    parapet_loop_schedule(connection);
    return connection;
}

void parapet_connection_receive(parapet_connection *connection, const char *bytes, size_t size) {
    parapet_session *session = &connection->session;
    count(connection, PARAPET_COUNT_BYTES_IN, (int64_t)size);
    connection->heard_ms = now_ms(connection);
    connection->owed_bytes -= size < connection->owed_bytes ? size : connection->owed_bytes;
    borrow_out(connection);
    size_t taken = connection->unread.size ? 0 : parapet_session_feed(session, bytes, size);
    if (!parapet_buffer_append(&connection->unread, bytes + taken, size - taken))
        parapet_session_end(session, parapet_out_of_memory());
    conclude_turn(connection);
}

static void feed_unread(parapet_connection *connection) {
    parapet_buffer *unread = &connection->unread;
    if (unread->size == 0)
        return;
    size_t start = connection->unread_start;
    connection->unread_start +=
        parapet_session_feed(&connection->session, unread->data + start, unread->size - start);
    if (connection->unread_start == unread->size)
        connection->unread_start = unread->size = 0;
}

void parapet_connection_resume(parapet_connection *connection) {
    if (!connection->link) {
        parapet_session_answer(&connection->session);
        weigh(connection);
        return;
    }
    borrow_out(connection);
    parapet_session_answer(&connection->session);
    feed_unread(connection);
    conclude_turn(connection);
}

void parapet_connection_mark_end(parapet_connection *connection) {
    if (!connection->session.reading && connection->unread.size == 0)
        return;
    connection->has_mark = true;
    parapet_connection_resume(connection);
}

void parapet_connection_end_input(parapet_connection *connection) {
    connection->has_ended = true;
    parapet_connection_resume(connection);
}

bool parapet_connection_pledge(parapet_connection *connection, parapet_job *job, size_t bytes) {
    connection->pledged_bytes += bytes - job->pledged_bytes;
    job->pledged_bytes = bytes;
    if (bytes == 0)
        return true;
    weigh(connection);
    if (connection->account.is_evicted)
        give_up_for_memory(connection);
    return connection->session.phase != PARAPET_SESSION_ENDED;
}

void parapet_connection_take_back(parapet_connection *connection, parapet_job *job) {
    parapet_connection_pledge(connection, job, 0);
    parapet_session_take_back(&connection->session, job);
    /* A sorted tick goes straight on to a crew, and the connection may close before its turn. */
    parapet_errands_wake(connection);
    parapet_loop_schedule(connection);
}

void parapet_connection_close(parapet_connection *connection) {
    void *link = connection->link;
    if (!link)
        return;
    connection->link = NULL;
    if (connection->account.number)
        count(connection, PARAPET_COUNT_CONNECTIONS, -1);
    parapet_ledger_close(&connection->loop->commons->ledger, &connection->account);
    connection->transport->close(link);
    parapet_session_abandon(&connection->session, NULL);
    connection->sent = connection->session.out.size = 0;
    parapet_loop_schedule(connection);
}

bool parapet_connection_is_spent(const parapet_connection *connection) {
    return !connection->link && !connection->session.jobs;
}

void parapet_connection_destroy(parapet_connection *connection) {
    recorder_close(connection->tape,
                   connection->is_stopping ? "the server shut down" : "the connection closed");
    hold_memory(connection, 0);
    parapet_session_release(&connection->session);
    parapet_buffer_release(&connection->unread);
    free(connection);
}
