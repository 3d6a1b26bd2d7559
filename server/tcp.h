/* Carries a connection over a TCP socket. */
#ifndef PARAPET_SERVER_TCP_H
#define PARAPET_SERVER_TCP_H

#include "server/loop.h"

/* A parapet_adopt. */
void parapet_tcp_adopt(parapet_loop *loop, int socket);

#endif
