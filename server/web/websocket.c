/* The second transport. A message goes to the reader piece by piece as it arrives, so none is ever
 * held whole; each reply leaves as one text message, without its newline. */
#include "server/web/websocket.h"

#include "server/connection.h"

#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>

enum { FINAL_CLOSE_FRAME = 0x88 };

static bool write_fragment(parapet_visit *visit, const char *bytes, size_t size, bool is_last) {
    unsigned char *payload = visit->door->chunk + LWS_PRE;
    memcpy(payload, bytes, size);
    int flags = lws_write_ws_flags(LWS_WRITE_TEXT, !visit->is_in_reply, is_last);
    visit->is_in_reply = !is_last;
    return lws_write(visit->wsi, payload, size, (enum lws_write_protocol)flags) >= 0;
}

/* libwebsockets keeps what the socket does not take of a fragment. Until that has gone too, the
 * reply's newline counts as unsent, so the connection's deadlines and closing see the truth. */
static ssize_t send_replies(void *link, const char *bytes, size_t size) {
    parapet_visit *visit = link;
    size_t taken = 0;
    while (taken < size && !lws_partial_buffered(visit->wsi)) {
        const char *start = bytes + taken;
        if (*start == '\n' && !visit->is_in_reply) {
            taken++;
            continue;
        }
        size_t most =
            size - taken < PARAPET_DOOR_CHUNK_BYTES ? size - taken : PARAPET_DOOR_CHUNK_BYTES;
        const char *end = memchr(start, '\n', most);
        size_t length = end ? (size_t)(end - start) : most;
        if (!write_fragment(visit, start, length, end))
            return -1;
        taken += length;
    }
    if (taken < size)
        lws_callback_on_writable(visit->wsi);
    return (ssize_t)taken;
}

static void set_reading(void *link, bool is_reading) {
    parapet_visit *visit = link;
    parapet_visit_set_reading(visit, is_reading);
    if (is_reading && visit->connection->owed_bytes > 0)
        lws_callback_on_writable(visit->wsi);
}

static size_t count_in_socket(const parapet_visit *visit) {
    int count;
    return ioctl(lws_get_socket_fd(visit->wsi), FIONREAD, &count) == 0 ? (size_t)count : 0;
}

/* Too many, since frames have headers and libwebsockets may or may not hold a read of its own.
 * That bounds a client that goes on sending; for the others, look_for_lull finds the end. */
static size_t count_arrived(void *link) {
    const parapet_visit *visit = link;
    lws_callback_on_writable(visit->wsi);
    return count_in_socket(visit) + PARAPET_DOOR_CHUNK_BYTES;
}

/* Between two calls for writing, libwebsockets hands over whatever it holds. */
static void look_for_lull(parapet_visit *visit) {
    if (visit->is_quiet && count_in_socket(visit) == 0)
        visit->connection->owed_bytes = 0;
    else
        lws_callback_on_writable(visit->wsi);
    visit->is_quiet = true;
}

/* libwebsockets' own closing resets a client that is still sending, which could then lose the
 * error. So the frame that closes is written as plain bytes, and reading goes on. */
static void finish(void *link) {
    parapet_visit *visit = link;
    unsigned code = visit->connection->is_stopping ? LWS_CLOSE_STATUS_GOINGAWAY
                                                   : LWS_CLOSE_STATUS_POLICY_VIOLATION;
    unsigned char frame[] = {FINAL_CLOSE_FRAME, 2, code >> 8, code & 0xFF};
    visit->is_finished = true;
    lws_write(visit->wsi, frame, sizeof frame, LWS_WRITE_HTTP);
}

static void close_link(void *link) {
    parapet_visit *visit = link;
    /* Already NULL if it was the socket that closed first. */
    if (visit->connection)
        parapet_visit_dismiss(visit);
    visit->connection = NULL;
}

/* Unlike a TCP client, one that closes its sending side wants no more replies. */
static bool is_gone(void *link) {
    const parapet_visit *visit = link;
    struct pollfd state = {.fd = lws_get_socket_fd(visit->wsi), .events = POLLRDHUP};
    return poll(&state, 1, 0) > 0;
}

int parapet_websocket_on_open(parapet_visit *visit) {
    static const parapet_transport transport = {.send = send_replies,
                                                .set_reading = set_reading,
                                                .finish = finish,
                                                .close = close_link,
                                                .count_arrived = count_arrived,
                                                .is_gone = is_gone};
    visit->connection = parapet_connection_open(visit->door->loop, &transport, visit);
    return visit->connection ? 0 : -1;
}

int parapet_websocket_on_data(parapet_visit *visit, const char *bytes, size_t size) {
    visit->is_quiet = false;
    if (visit->connection && size > 0)
        parapet_connection_receive(visit->connection, bytes, size);
    if (visit->connection && lws_is_final_fragment(visit->wsi))
        parapet_connection_mark_end(visit->connection);
    return 0;
}

int parapet_websocket_on_writable(parapet_visit *visit) {
    parapet_connection *connection = visit->connection;
    if (!connection)
        return 0;
    if (connection->owed_bytes > 0 && connection->is_reading)
        look_for_lull(visit);
    parapet_connection_resume(connection);
    return 0;
}

void parapet_websocket_on_closed(parapet_visit *visit) {
    parapet_connection *connection = visit->connection;
    visit->connection = NULL;
    if (connection)
        parapet_connection_close(connection);
}
