/* Reads the message's own keys, and hands the tokens of its lists on. */
#ifndef PARAPET_PROTOCOL_READ_ENVELOPE_H
#define PARAPET_PROTOCOL_READ_ENVELOPE_H

#include "protocol/message.h"
#include "protocol/read/cursor.h"

/* All zeros is the start of a message. */
typedef struct parapet_envelope {
    unsigned key; /* whose value is being read */
    uint32_t named;
    bool has_critters, has_null_critters;
} parapet_envelope;

/* Takes each token between the message's braces. After a mistake it still reads the room and the
 * tick, which the error echoes, and the header of packed columns, which have to be skipped. */
void parapet_envelope_take(parapet_message *message, parapet_cursor *cursor);

/* Takes the closing brace. */
void parapet_envelope_end(parapet_message *message);

#endif
