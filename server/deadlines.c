/* What time does to a connection. The time is an argument, so tests need not wait for it. */
#include "server/connection.h"

/* After its last reply a client is given time to stop sending: closing a socket on unread bytes
 * resets it, and the client could lose that reply. */
enum { LINGER_QUIET_MS = 2000, STOPPING_LINGER_QUIET_MS = 200 };

/* From the signal to stop: until work is given up, and until clients are no longer waited for. */
enum { STOPPING_WORK_MS = 2500, STOPPING_READ_MS = 3500 };

enum { PROBE_AFTER_MS = 100 };

static bool has_passed(uint64_t now_ms, uint64_t since_ms, uint64_t allowed_ms) {
    return now_ms >= since_ms + allowed_ms;
}

static parapet_error timeout_error(const char *what, uint64_t allowed_ms, parapet_limit limit) {
    parapet_error error;
    parapet_error_set(&error, PARAPET_ERROR_TIMEOUT, true, "%s within %g s (--%s)", what,
                      (double)allowed_ms / 1000, parapet_limit_option(limit));
    return error;
}

static void time_out_sender(parapet_connection *connection, uint64_t now_ms) {
    parapet_session *session = &connection->session;
    const parapet_terms *terms = &session->host->terms;
    parapet_error error;
    if (!session->authorized && has_passed(now_ms, connection->opened_ms, terms->hello_timeout_ms))
        error = timeout_error("this server needs a hello with its token", terms->hello_timeout_ms,
                              PARAPET_LIMIT_HELLO_TIME);
    else if (session->reading &&
             has_passed(now_ms, connection->message_since_ms, terms->message_timeout_ms))
        error = timeout_error("a message must reach its closing brace", terms->message_timeout_ms,
                              PARAPET_LIMIT_MESSAGE_TIME);
    else
        return;
    parapet_session_end(session, &error);
    parapet_connection_resume(connection);
}

/* A client that does not read cannot be told why it is dropped. */
static bool has_stopped_reading(parapet_connection *connection, uint64_t now_ms) {
    parapet_host *host = connection->session.host;
    uint64_t allowed_ms = host->terms.reply_timeout_ms;
    if (connection->session.out.size == 0 ||
        !has_passed(now_ms, connection->reply_since_ms, allowed_ms))
        return false;
    parapet_error error =
        timeout_error("a reply must be read", allowed_ms, PARAPET_LIMIT_REPLY_TIME);
    parapet_count_error(&host->counters, &error);
    return true;
}

static bool has_lingered_enough(const parapet_connection *connection, uint64_t now_ms) {
    const parapet_session *session = &connection->session;
    uint64_t quiet_ms = connection->is_stopping ? STOPPING_LINGER_QUIET_MS : LINGER_QUIET_MS;
    uint64_t longest_ms = session->authorized && connection->account.number
                              ? session->host->terms.reply_timeout_ms
                              : LINGER_QUIET_MS;
    return connection->is_finished && (has_passed(now_ms, connection->heard_ms, quiet_ms) ||
                                       has_passed(now_ms, connection->finished_ms, longest_ms));
}

/* While it is read from, a client's going shows by itself. */
static bool has_gone_unseen(const parapet_connection *connection, uint64_t now_ms) {
    const parapet_session *session = &connection->session;
    return !connection->is_reading && session->jobs && session->out.size == 0 &&
           has_passed(now_ms, connection->heard_ms, PROBE_AFTER_MS) &&
           connection->transport->is_gone && connection->transport->is_gone(connection->link);
}

static bool has_been_stopping(const parapet_connection *connection, uint64_t now_ms,
                              uint64_t for_ms) {
    return connection->is_stopping &&
           has_passed(now_ms, connection->loop->stopping_since_ms, for_ms);
}

/* False once it holds no memory that only waits to be used again. */
static bool cool_down(parapet_connection *connection, uint64_t now_ms) {
    parapet_session *session = &connection->session;
    size_t before = parapet_session_bytes(session) + connection->unread.capacity;
    parapet_shelf_trim(&session->shelf, parapet_cold_before_ns(now_ms));
    if (has_passed(now_ms, connection->crowded_ms, PARAPET_WARM_MS)) {
        if (connection->unread.size == 0)
            parapet_buffer_release(&connection->unread);
        if (session->out.size == 0)
            parapet_buffer_release(&session->out);
    }
    if (parapet_session_bytes(session) + connection->unread.capacity != before)
        parapet_loop_schedule(connection);
    return session->shelf.jobs || connection->unread.data || session->out.data;
}

bool parapet_connection_check(parapet_connection *connection, uint64_t now_ms) {
    parapet_session *session = &connection->session;
    if (!connection->link)
        return false;
    if (has_stopped_reading(connection, now_ms) || has_lingered_enough(connection, now_ms) ||
        has_gone_unseen(connection, now_ms) ||
        has_been_stopping(connection, now_ms, STOPPING_READ_MS)) {
        parapet_connection_close(connection);
        return false;
    }
    if (session->phase != PARAPET_SESSION_ENDED &&
        has_been_stopping(connection, now_ms, STOPPING_WORK_MS)) {
        parapet_session_abandon(session, parapet_shutting_down());
        parapet_connection_resume(connection);
    } else if (session->phase == PARAPET_SESSION_OPEN) {
        time_out_sender(connection, now_ms);
    }
    return cool_down(connection, now_ms) || session->phase != PARAPET_SESSION_OPEN ||
           !session->authorized || session->reading || session->jobs || connection->is_stopping;
}
