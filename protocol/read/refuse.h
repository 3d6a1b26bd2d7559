/* Recording a mistake in the message being read. */
#ifndef PARAPET_PROTOCOL_READ_REFUSE_H
#define PARAPET_PROTOCOL_READ_REFUSE_H

#include "protocol/message.h"

/* The first mistake is the one reported, except that a fatal one replaces one that is not. The
 * arguments are those of parapet_error_set. */
#define PARAPET_REFUSE(message, error_code, is_fatal, ...)                                         \
    ((message)->error.code == PARAPET_ERROR_NONE || ((is_fatal) && !(message)->error.fatal)        \
         ? parapet_error_set(&(message)->error, error_code, is_fatal, __VA_ARGS__)                 \
         : (void)0)

#define PARAPET_BAD_REQUEST(message, ...)                                                          \
    PARAPET_REFUSE(message, PARAPET_ERROR_BAD_REQUEST, false, __VA_ARGS__)

static inline bool parapet_is_refused(const parapet_message *message) {
    return message->error.code != PARAPET_ERROR_NONE;
}

static inline void parapet_refuse_for_memory(parapet_message *message) {
    PARAPET_REFUSE(message, PARAPET_ERROR_OVERLOADED, false,
                   "the server has no memory for this message now; send it again later");
}

#endif
