/* What each path of the HTTP port answers, and to whom. The results are for libwebsockets. */
#ifndef PARAPET_SERVER_WEB_ROUTES_H
#define PARAPET_SERVER_WEB_ROUTES_H

#include "server/web/door.h"

int parapet_route_request(parapet_visit *visit);

/* For a request that asks to change to another protocol. 0 lets it become a WebSocket. */
int parapet_route_upgrade(parapet_visit *visit, const char *protocol);

#endif
