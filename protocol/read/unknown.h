/* The unknown keys of one message, which its reply lists so that a misspelling shows. */
#ifndef PARAPET_PROTOCOL_READ_UNKNOWN_H
#define PARAPET_PROTOCOL_READ_UNKNOWN_H

#include "protocol/read/text.h"
#include "protocol/reader.h"

typedef struct parapet_unknown_keys {
    /* The entries of message->ignored. */
    uint32_t count;
    uint32_t sizes[PARAPET_IGNORED_KEYS_MAX];
    uint64_t hashes[PARAPET_IGNORED_KEYS_MAX];
    /* The keys of this and earlier messages that the matcher may have learned to skip. */
    uint32_t met_count;
    uint64_t met[PARAPET_IGNORED_KEYS_MAX + 1];
} parapet_unknown_keys;

/* Starts a message. False if this stream has yet to be told of a key met before: the matcher must
 * then forget what it has learned, since it skips keys without noting them. */
bool parapet_unknown_keys_begin(parapet_unknown_keys *keys, const parapet_reader *reader);

/* Notes `key` of the object at `path`, such as "towers.position", or "" for the message itself,
 * unless it has been noted or reported already. */
void parapet_note_unknown_key(parapet_message *message, const char *path, const parapet_text *key);

#endif
