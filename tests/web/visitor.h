/* The client's side of the HTTP port. */
#ifndef PARAPET_TESTS_WEB_VISITOR_H
#define PARAPET_TESTS_WEB_VISITOR_H

#include "tests/server/support/process.h"

#define ADMIN_AND_GAME_TOKENS "PARAPET_ADMIN_TOKEN=crown PARAPET_TOKEN=pawn"

uint16_t http_port(process *server);

/* `headers` are whole lines. The Host is localhost unless they start with one. */
void http_send(client *visitor, const char *path, const char *headers);

/* Returns the status, or 0 at the end of the stream. The body is left in visitor->line, with a NUL
 * after it; `size` may be NULL. */
unsigned http_read(client *visitor, size_t *size);

unsigned http_get(client *visitor, const char *path, const char *headers);

/* The status of the response to a handshake. */
unsigned websocket_offer(client *visitor, const char *path, const char *headers);
client websocket_connect(process *server);

enum { WS_MORE = 0, WS_TEXT = 1, WS_BINARY = 2, WS_CLOSE = 8, WS_PING = 9, WS_FINAL = 0x80 };

void websocket_add_frame(parapet_buffer *out, unsigned kind, const char *bytes, size_t size);
void websocket_send(client *player, unsigned kind, const char *bytes, size_t size);

/* The next text message, until the next call. A close gives "close CODE", and the end of the stream
 * NULL. */
const char *websocket_read(client *player);
const char *websocket_ask(client *player, const char *text);

#endif
