/* A polled socket rather than a libuv stream, which reads up to 32 times running from a client that
 * floods it, and copies or queues what it cannot write. Here each client gets one read a round. */
#include "server/tcp.h"

#include "server/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

typedef struct tcp_link {
    uv_poll_t poll;
    parapet_connection *connection;
    int socket;
    int events;
    bool sent_brace; /* the next reply's first byte has gone ahead of it */
} tcp_link;

static bool is_transient(int error) {
    return error == EAGAIN || error == EINTR;
}

static void read_once(tcp_link *link) {
    char *input = link->connection->loop->input;
    ssize_t size = recv(link->socket, input, PARAPET_READ_BYTES, 0);
    if (size > 0)
        parapet_connection_receive(link->connection, input, (size_t)size);
    else if (size == 0)
        parapet_connection_end_input(link->connection);
    else if (!is_transient(errno))
        parapet_connection_close(link->connection);
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    tcp_link *link = (tcp_link *)poll;
    if (status < 0)
        parapet_connection_close(link->connection);
    else if (events & link->events & UV_READABLE)
        read_once(link);
    else
        parapet_connection_resume(link->connection);
}

static void wait_for(tcp_link *link, int event, bool is_wanted) {
    int events = is_wanted ? link->events | event : link->events & ~event;
    if (events != link->events)
        uv_poll_start(&link->poll, events, on_ready);
    link->events = events;
}

static ssize_t send_bytes(void *context, const char *bytes, size_t size) {
    tcp_link *link = context;
    size_t ahead = link->sent_brace;
    link->sent_brace = false;
    ssize_t sent = send(link->socket, bytes + ahead, size - ahead, MSG_NOSIGNAL);
    if (sent < 0 && !is_transient(errno))
        return -1;
    size_t taken = ahead + (sent > 0 ? (size_t)sent : 0);
    wait_for(link, UV_WRITABLE, taken < size);
    return (ssize_t)taken;
}

static void set_reading(void *context, bool is_reading) {
    wait_for(context, UV_READABLE, is_reading);
}

static void finish(void *context) {
    const tcp_link *link = context;
    shutdown(link->socket, SHUT_WR);
}

static void on_closed(uv_handle_t *handle) {
    free(handle);
}

static void close_link(void *context) {
    tcp_link *link = context;
    uv_close((uv_handle_t *)&link->poll, on_closed);
    close(link->socket);
}

static size_t count_arrived(void *context) {
    const tcp_link *link = context;
    int count;
    return ioctl(link->socket, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

/* A client that has closed its socket looks like one that has only stopped sending, until it is
 * sent something and answers with a reset. Every reply starts with a brace, so that can
 * go early. */
static bool is_gone(void *context) {
    tcp_link *link = context;
    if (!link->sent_brace)
        link->sent_brace = send(link->socket, "{", 1, MSG_NOSIGNAL) == 1;
    struct pollfd state = {.fd = link->socket};
    return poll(&state, 1, 0) > 0;
}

void parapet_tcp_adopt(parapet_loop *loop, int socket) {
    static const parapet_transport transport = {send_bytes, set_reading,   finish,
                                                close_link, count_arrived, is_gone};
    tcp_link *link = calloc(1, sizeof *link);
    if (!link || uv_poll_init_socket(&loop->uv, &link->poll, socket) != 0) {
        free(link);
        close(socket);
        return;
    }
    link->socket = socket;
    link->connection = parapet_connection_open(loop, &transport, link);
    if (link->connection)
        set_reading(link, true);
    else
        close_link(link);
}
