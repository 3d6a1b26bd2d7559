/* Reaching a server: its address, the token, and plain blocking exchanges. */
#ifndef TOOLS_COMMON_ENDPOINT_H
#define TOOLS_COMMON_ENDPOINT_H

#include "tools/common/reply.h"

#define ENDPOINT_DEFAULT "127.0.0.1:7420"
#define ENDPOINT_TIMEOUT_S 30

/* No reply within the default limits is longer than this. */
#define REPLY_BYTES_MAX (512U << 20)

/* Rows of a popt table, for a struct with these members. */
#define ENDPOINT_OPTIONS(settings)                                                                 \
    {"token-file",                                                                                 \
     0,                                                                                            \
     POPT_ARG_STRING,                                                                              \
     &(settings).token_file,                                                                       \
     0,                                                                                            \
     "holds the server's token; by default it is PARAPET_TOKEN",                                   \
     "FILE"},                                                                                      \
    {                                                                                              \
        "timeout", 0, POPT_ARG_DOUBLE, &(settings).timeout_s, 0,                                   \
            "how long to wait for a silent server (30)", "SECONDS"                                 \
    }

typedef struct endpoint {
    const char *address;
    struct addrinfo *candidates;
    char *hello;
    double timeout_s;
    char engine[16]; /* as the last welcome gave it */
} endpoint;

/* Reads HOST:PORT, and the token from `token_file` or, if that is NULL, from PARAPET_TOKEN. The
 * endpoint borrows `address`, and is released even after a failure. */
bool endpoint_init(endpoint *server, const char *address, const char *token_file, double timeout_s,
                   problem *trouble);
void endpoint_release(endpoint *server);

/* Connects and says hello. Returns a blocking socket, or -1. */
int endpoint_connect(endpoint *server, problem *trouble);

/* Sends one message, and replaces `line` with its reply. */
bool endpoint_exchange(const endpoint *server, int socket, span message, parapet_buffer *line,
                       problem *trouble);

#endif
