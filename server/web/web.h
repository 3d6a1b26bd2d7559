/* The HTTP port: health, metrics, games over WebSocket, and the viewer. */
#ifndef PARAPET_SERVER_WEB_WEB_H
#define PARAPET_SERVER_WEB_WEB_H

#include "server/loop.h"
#include "server/web/config.h"

typedef struct parapet_web parapet_web;

/* Gives each loop a door, before any of them runs. Logs why it cannot, and returns NULL. */
parapet_web *parapet_web_create(const parapet_web_config *config, parapet_loop *const *loops,
                                unsigned loop_count);

/* After the loops have stopped, and before they are destroyed. NULL does nothing. */
void parapet_web_destroy(parapet_web *web);

/* A parapet_adopt. */
void parapet_web_adopt(parapet_loop *loop, int socket);

#endif
