/* A game's connection over WebSocket. The results are for libwebsockets: -1 closes the socket. */
#ifndef PARAPET_SERVER_WEB_WEBSOCKET_H
#define PARAPET_SERVER_WEB_WEBSOCKET_H

#include "server/web/door.h"

int parapet_websocket_on_open(parapet_visit *visit);
int parapet_websocket_on_data(parapet_visit *visit, const char *bytes, size_t size);
int parapet_websocket_on_writable(parapet_visit *visit);

/* Does nothing if the visit has no connection. */
void parapet_websocket_on_closed(parapet_visit *visit);

#endif
