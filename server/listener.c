/* Calls accept itself: out of descriptors, libuv would drop the waiting clients without a word. */
#include "server/listener.h"

#include "server/log.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum { RETRY_MS = 50, ACCEPTS_A_ROUND = 4096, KEEPALIVE_IDLE_S = 60, KEEPALIVE_INTERVAL_S = 10 };

static void on_ready(uv_poll_t *poll, int status, int events);

static void on_retry(uv_timer_t *retry) {
    parapet_listener *listener = retry->data;
    uv_poll_start(&listener->poll, UV_READABLE, on_ready);
}

static void pause_accepting(parapet_listener *listener, int error) {
    if (!listener->is_starved)
        parapet_log("cannot accept connections: %s; new clients wait until others leave (is the "
                    "limit on file descriptors, ulimit -n, above --max-connections?)",
                    strerror(error));
    listener->is_starved = true;
    parapet_count(listener->counters, PARAPET_COUNT_ACCEPT_FAILURES, 1);
    uv_poll_stop(&listener->poll);
    uv_timer_start(&listener->retry, on_retry, RETRY_MS, 0);
}

static void hand_on(parapet_listener *listener, int socket) {
    parapet_loop *loop = listener->loops[listener->next_loop++ % listener->loop_count];
    if (!parapet_mailbox_post_arrival(&loop->mailbox, (parapet_arrival){listener->adopt, socket}))
        close(socket);
}

static void accept_waiting(parapet_listener *listener) {
    for (int i = 0; i < ACCEPTS_A_ROUND; i++) {
        int socket = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0) {
            hand_on(listener, socket);
        } else if (errno == EAGAIN) {
            if (listener->is_starved)
                parapet_log("accepting connections again");
            listener->is_starved = false;
            return;
        } else if (errno != EINTR && errno != ECONNABORTED) {
            pause_accepting(listener, errno);
            return;
        }
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    accept_waiting(poll->data);
}

static bool set_option(int socket, int level, int name, int value) {
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

/* Accepted sockets inherit these options. Keep-alive finds an idle client whose machine is gone. */
static bool bind_and_listen(int socket, parapet_address *address) {
    socklen_t size = sizeof *address;
    return set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
           set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1) &&
           set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1) &&
           set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S) &&
           set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S) &&
           bind(socket, &address->any, size) == 0 && listen(socket, SOMAXCONN) == 0 &&
           getsockname(socket, &address->any, &size) == 0;
}

int parapet_listener_open(parapet_listener *listener, uv_loop_t *uv) {
    listener->socket =
        socket(listener->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket < 0)
        return errno;
    int error = bind_and_listen(listener->socket, &listener->address)
                    ? -uv_poll_init_socket(uv, &listener->poll, listener->socket)
                    : errno;
    if (error) {
        close(listener->socket);
        return error;
    }
    uv_timer_init(uv, &listener->retry);
    listener->poll.data = listener->retry.data = listener;
    listener->is_open = true;
    uv_poll_start(&listener->poll, UV_READABLE, on_ready);
    return 0;
}

void parapet_listener_close(parapet_listener *listener) {
    if (!listener->is_open)
        return;
    accept_waiting(listener);
    listener->is_open = false;
    uv_close((uv_handle_t *)&listener->poll, NULL);
    uv_close((uv_handle_t *)&listener->retry, NULL);
    close(listener->socket);
}
