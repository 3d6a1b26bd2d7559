/* One connection: sends what is due, and times the replies. */
#ifndef TOOLS_BOT_CLIENT_H
#define TOOLS_BOT_CLIENT_H

#include "tools/bot/worker.h"

void client_start(client *self);

/* Sends the frames that are due, as far as the socket and the pipeline allow, or closes the
 * connection if its work is done. */
void client_pump(client *self, uint64_t now_ns);

/* `loss` says why it is lost, or is NULL. Closing twice does nothing. */
void client_close(client *self, const char *loss);

#endif
