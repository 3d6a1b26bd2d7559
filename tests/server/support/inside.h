/* A whole server inside the test's process, where it can be sabotaged and its counters read. */
#ifndef PARAPET_TESTS_SERVER_INSIDE_H
#define PARAPET_TESTS_SERVER_INSIDE_H

#include "server/server.h"
#include "tests/server/support/chat.h"
#include "tests/server/support/client.h"
#include "tests/server/support/sabotage.h"

typedef struct inside {
    parapet_server *server;
    uint16_t port;
    pthread_t thread;
    bool ended_well;
} inside;

/* Two loops on a free port; any engine but the CPU's is the pretended GPU. */
parapet_server_config inside_config(parapet_engine_kind kind);

void inside_start(inside *running, parapet_server_config config);

/* Returns what parapet_server_run did. */
bool inside_stop(inside *running);

uint64_t inside_count(const inside *running, unsigned counter);
void inside_await_count(const inside *running, unsigned counter, uint64_t value);

#endif
