/* All that the reader knows of the message that it is in. */
#ifndef PARAPET_PROTOCOL_READ_PARSER_H
#define PARAPET_PROTOCOL_READ_PARSER_H

#include "protocol/read/dispatch.h"
#include "protocol/read/envelope.h"
#include "protocol/read/list.h"
#include "protocol/read/packed.h"
#include "protocol/read/refuse.h"
#include "protocol/read/unknown.h"

#include <inttypes.h>

typedef struct parapet_parser {
    const parapet_reader *reader; /* these last for one read */
    const char *first_byte, *end_byte;
    uint64_t size; /* of the message, before this read */
    bool in_columns;
    parapet_quick_ways quick;
    parapet_envelope envelope;
    parapet_packed packed;
    parapet_unknown_keys unknown;
    bool towers_in_order, critters_in_order;
    parapet_buffer sort_space;
    parapet_json json;
    parapet_list towers, critters;
} parapet_parser;

static inline void parapet_refuse_for_size(parapet_message *message) {
    PARAPET_REFUSE(message, PARAPET_ERROR_TOO_LARGE, true,
                   "the message is longer than %" PRIu64
                   " bytes; the server's --max-message-bytes sets this limit",
                   message->parser->reader->limits.message_bytes_max);
}

#endif
