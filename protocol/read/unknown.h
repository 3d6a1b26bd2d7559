/* The unknown keys of one message, which its reply lists so that a misspelling shows. */
#ifndef PARAPET_PROTOCOL_READ_UNKNOWN_H
#define PARAPET_PROTOCOL_READ_UNKNOWN_H

#include "protocol/read/text.h"
#include "protocol/reader.h"

/* Describes the entries of message->ignored. */
typedef struct parapet_unknown_keys {
    uint32_t count;
    uint32_t sizes[PARAPET_IGNORED_KEYS_MAX];
    uint64_t hashes[PARAPET_IGNORED_KEYS_MAX];
} parapet_unknown_keys;

/* Notes `key` of the object at `path`, such as "towers.position", or "" for the message itself,
 * unless it has been noted or reported already. */
void parapet_note_unknown_key(parapet_message *message, const char *path, const parapet_text *key);

#endif
