/* A blocking client on loopback. It gives up on a silent server, so that a test cannot hang. */
#ifndef PARAPET_TESTS_SERVER_CLIENT_H
#define PARAPET_TESTS_SERVER_CLIENT_H

#include "tests/server/support/ticks.h"

#include <stdio.h>

typedef struct client {
    int socket;
    FILE *replies;
    char *line;
    size_t line_capacity;
} client;

/* -1 if nobody listens there. */
int connect_to_loopback(uint16_t port);

client client_connect(uint16_t port);
void client_close(client *player);

/* False if the server has closed the connection. */
bool client_send(client *player, const char *bytes, size_t size);

/* The next line, until the next call; NULL at the end of the stream. */
const char *client_read(client *player);
const char *client_ask(client *player, const char *text);

/* Sends each of `count` clients the messages while reading, and demands these replies of each. */
void assert_all_hear(uint16_t port, size_t count, const parapet_buffer *messages,
                     const parapet_buffer *replies);

/* Asks for `stats` until the key has this value. */
void await_stat(client *player, const char *key, uint64_t value);

/* For a loop that waits on another thread or process: sleeps a little, and fails after a minute. */
void keep_waiting(unsigned *rounds);

#endif
