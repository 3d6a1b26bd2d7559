/* Who may ask what of the HTTP port. A header that a request lacks is given as "". */
#ifndef PARAPET_SERVER_WEB_ACCESS_H
#define PARAPET_SERVER_WEB_ACCESS_H

#include "protocol/buffer.h"

/* Adds origins, separated by commas or spaces, to a terminated list, spelled as a browser sends
 * them. Returns NULL, or static text that says what is wrong. */
const char *parapet_origins_add(parapet_buffer *origins, const char *text);

/* Any page may open a WebSocket to any address, so the server must look at whose page it is. */
bool parapet_origin_is_allowed(const char *origins, const char *origin, const char *host);

/* For a server on loopback. A foreign page can point its own name at 127.0.0.1, and then counts as
 * the same origin; only the name that it asks for gives it away. */
bool parapet_host_is_allowed(const char *origins, const char *host);

bool parapet_is_bearer_of(const char *token, const char *authorization);

#endif
