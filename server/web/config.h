/* How the HTTP port is set up. */
#ifndef PARAPET_SERVER_WEB_CONFIG_H
#define PARAPET_SERVER_WEB_CONFIG_H

#include <stdint.h>

/* The game's port plus 1, or a free one if the game's is. */
#define PARAPET_HTTP_PORT_BESIDE (UINT16_MAX + 1U)
#define PARAPET_HTTP_PORT_OFF (UINT16_MAX + 2U)

/* Its strings are borrowed for as long as the server lasts. */
typedef struct parapet_web_config {
    uint32_t port;
    const char *admin_token; /* NULL if there is none */
    const char *origins;     /* NULL, or as parapet_origins_add writes them */

    /* These two apply to a socket until it becomes a WebSocket, and so a game's connection. */
    uint64_t connections_max;
    uint64_t timeout_ms; /* to send a request, and again to read the response and send the next */
} parapet_web_config;

#endif
