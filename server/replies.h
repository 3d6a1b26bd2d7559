/* The replies that need no engine. Each returns false when memory runs out. */
#ifndef PARAPET_SERVER_REPLIES_H
#define PARAPET_SERVER_REPLIES_H

#include "server/session.h"

/* Answers a `hello` or `stats`. */
bool parapet_reply_to_control(parapet_host *host, const parapet_message *message,
                              parapet_buffer *out);

/* Also counts the error. `cause` may be NULL. */
bool parapet_reply_with_error(parapet_host *host, const parapet_error *error,
                              const parapet_message *cause, parapet_buffer *out);

#endif
