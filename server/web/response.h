/* Whole HTTP responses. Each function returns false if the client is gone or memory ran out. */
#ifndef PARAPET_SERVER_WEB_RESPONSE_H
#define PARAPET_SERVER_WEB_RESPONSE_H

#include "server/web/door.h"

/* The body is borrowed for the call. */
bool parapet_respond(parapet_visit *visit, unsigned status, const char *content_type,
                     const void *body, size_t size);
bool parapet_respond_text(parapet_visit *visit, unsigned status, const char *text);

#endif
