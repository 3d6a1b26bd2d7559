/* A session on the CPU engine, with no sockets. */
#ifndef PARAPET_TESTS_SERVER_CHAT_H
#define PARAPET_TESTS_SERVER_CHAT_H

#include "server/session.h"
#include "tests/server/support/ticks.h"

typedef struct chat {
    parapet_host host;
    parapet_session session;
    parapet_buffer heard;
} chat;

void chat_open(chat *talk, parapet_terms terms);
void chat_close(chat *talk);

/* Adds the replies to talk->heard. */
void chat_feed(chat *talk, const char *bytes, size_t size);
void chat_listen(chat *talk);

/* The replies to just this text, until the next call. */
const char *chat_ask(chat *talk, const char *text);

/* The replies of a fresh session, which the caller releases. */
parapet_buffer replies_to(const parapet_buffer *messages);

#endif
