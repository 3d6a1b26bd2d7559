/* Turns a client's bytes into messages, in one pass, however the bytes are cut.
 *
 * The reader keeps what it needs of a token that a read cuts short, so the caller keeps no bytes
 * and needs no padding after them. Time is linear in the bytes, and memory grows only as
 * they come. */
#ifndef PARAPET_PROTOCOL_READER_H
#define PARAPET_PROTOCOL_READER_H

#include "protocol/message.h"

/* One for each stream. It owns no memory. Start from {.limits = ...}, with all else zero. */
typedef struct parapet_reader {
    parapet_limits limits; /* may be changed between messages */
    /* Unless 0, a longer tick that is out of order is left needs_sort. Each 16 bytes of string ids
     * count as one more row. */
    uint32_t sort_rows_max;
    uint64_t offset; /* bytes consumed so far */
    bool in_message;
    uint8_t mark_bytes; /* how much of a byte-order mark has been read */
    uint8_t listed_count;
    uint64_t listed[PARAPET_IGNORED_KEYS_MAX]; /* hashes of the unknown keys already reported */
} parapet_reader;

typedef enum parapet_read_status {
    PARAPET_READ_IDLE,    /* all consumed, between messages: the message object is free */
    PARAPET_READ_PARTIAL, /* all consumed, inside a message: pass the same object next time */
    PARAPET_READ_MESSAGE, /* the object holds a message; bytes past `consumed` are still to read */
} parapet_read_status;

typedef struct parapet_read_result {
    parapet_read_status status;
    size_t skipped;  /* white space, NULs and byte-order marks before the message began */
    size_t consumed; /* bytes from `skipped` up to here belong to the message */
} parapet_read_result;

/* Reads up to the end of one message. A mistake gives a message of type PARAPET_MESSAGE_REFUSED,
 * and a failed allocation one with the code `overloaded`. After a fatal error, read no more from
 * this stream. A message object that is abandoned midway may be destroyed or used afresh. */
parapet_read_result parapet_read(parapet_reader *reader, parapet_message *message,
                                 const char *bytes, size_t size);

/* The stream, or a WebSocket message, has ended. True if that cut a message short: `message` then
 * holds the fatal error. Otherwise the reader can go on. */
bool parapet_read_end(parapet_reader *reader, parapet_message *message);

/* Call once for each tick that will get a `targets` reply, in the order read. It leaves in
 * message->ignored only the keys that this stream has yet to be told of, and marks those
 * as told. */
void parapet_reader_claim_ignored(parapet_reader *reader, parapet_message *message);

#endif
