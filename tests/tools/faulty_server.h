/* A server on loopback for one connection, which is right but for one fault at one tick. */
#ifndef TESTS_TOOLS_FAULTY_SERVER_H
#define TESTS_TOOLS_FAULTY_SERVER_H

#include <uv.h>

enum { STALL_MS = 400 };

typedef enum fault {
    FAULT_WRONG_ANSWER,
    FAULT_STALL,
    FAULT_ERROR,
    FAULT_HANG_UP,
    FAULT_SILENCE
} fault;

typedef struct faulty_server {
    fault kind;
    unsigned replies_before; /* how many replies with a target come before the fault */
    int listener, port;
    uv_thread_t thread;
} faulty_server;

void faulty_server_start(faulty_server *server);

/* Waits until its client has gone. */
void faulty_server_finish(faulty_server *server);

#endif
