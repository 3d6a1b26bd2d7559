/* Programs that a test starts. Each dies with its test. */
#ifndef PARAPET_TESTS_SERVER_PROCESS_H
#define PARAPET_TESTS_SERVER_PROCESS_H

#include "tests/server/support/client.h"

#include <sys/types.h>

typedef struct process {
    pid_t id;
    int output; /* a file in memory, with both its streams */
    uint16_t port;
    char text[16384];
} process;

/* Runs a line of shell, which should `exec` its program. $SERVER is parapet-server, and
 * $PARAPET_TOKEN is unset. */
__attribute__((format(printf, 2, 3))) void process_start(process *child, const char *format, ...);

/* What it has printed so far. */
const char *process_output(process *child);
const char *process_await_output(process *child, const char *part);

/* Sends the signal, unless it is 0, and returns the exit status, or 128 plus a fatal signal. */
int process_finish(process *child, int signal_number);

/* A figure in kB from /proc/ID/status, such as "VmRSS". */
uint64_t process_kilobytes(const process *child, const char *field);

/* Starts a server on a free port, after the shell's `prelude`, and waits until it listens. */
void server_start_after(process *server, const char *prelude, const char *options);
void server_start(process *server, const char *options);

/* Demands a clean exit on SIGTERM. */
void server_stop(process *server);

#endif
