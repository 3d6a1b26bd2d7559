/* Sockets for tests. */
#include "tests/server/support/client.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_S = 60, CROWD_MAX = 256 };

int connect_to_loopback(uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct timeval patience = {.tv_sec = PATIENCE_S};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    close(connection);
    return -1;
}

client client_connect(uint16_t port) {
    client player = {.socket = connect_to_loopback(port)};
    player.replies = fdopen(player.socket, "r");
    cr_assert_not_null(player.replies, "cannot connect to port %u", port);
    return player;
}

void client_close(client *player) {
    fclose(player->replies);
    free(player->line);
}

bool client_send(client *player, const char *bytes, size_t size) {
    return send(player->socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

const char *client_read(client *player) {
    return getline(&player->line, &player->line_capacity, player->replies) > 0 ? player->line
                                                                               : NULL;
}

const char *client_ask(client *player, const char *text) {
    client_send(player, text, strlen(text));
    return client_read(player);
}

static void talk_on(struct pollfd *peer, size_t *sent, const parapet_buffer *messages) {
    ssize_t size =
        send(peer->fd, messages->data + *sent, messages->size - *sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    *sent += size > 0 ? (size_t)size : 0;
    if (*sent == messages->size) {
        shutdown(peer->fd, SHUT_WR);
        peer->events = POLLIN;
    }
}

/* False at the end of the stream. */
static bool listen_on(struct pollfd *peer, size_t *heard, const parapet_buffer *replies) {
    char bytes[1 << 16];
    ssize_t size = recv(peer->fd, bytes, sizeof bytes, 0);
    if (size < 0 || *heard + (size_t)size > replies->size ||
        memcmp(bytes, replies->data + *heard, (size_t)size) != 0)
        cr_assert_fail("the replies differ after byte %zu: %.*s", *heard,
                       size < 0 ? 0 : (int)size % 300, bytes);
    *heard += (size_t)size;
    if (size > 0)
        return true;
    cr_assert_eq(*heard, replies->size, "replies are missing");
    close(peer->fd);
    peer->fd = -1;
    return false;
}

void assert_all_hear(uint16_t port, size_t count, const parapet_buffer *messages,
                     const parapet_buffer *replies) {
    struct pollfd peers[CROWD_MAX];
    size_t sent[CROWD_MAX] = {0}, heard[CROWD_MAX] = {0};
    cr_assert_leq(count, CROWD_MAX);
    for (size_t i = 0; i < count; i++)
        peers[i] = (struct pollfd){.fd = connect_to_loopback(port), .events = POLLIN | POLLOUT};
    for (size_t left = count; left > 0;) {
        if (poll(peers, count, PATIENCE_S * 1000) <= 0)
            cr_assert_fail("the server fell silent");
        for (size_t i = 0; i < count; i++) {
            if (peers[i].revents & peers[i].events & POLLOUT)
                talk_on(&peers[i], &sent[i], messages);
            if (peers[i].revents & ~POLLOUT)
                left -= !listen_on(&peers[i], &heard[i], replies);
        }
    }
}

void keep_waiting(unsigned *rounds) {
    enum { ROUND_US = 5000 };
    if (++*rounds > PATIENCE_S * 1000000U / ROUND_US)
        cr_assert_fail("waited in vain");
    usleep(ROUND_US);
}

void await_stat(client *player, const char *key, uint64_t value) {
    for (unsigned rounds = 0; number_in(client_ask(player, "{\"type\":\"stats\"}"), key) != value;)
        keep_waiting(&rounds);
}
