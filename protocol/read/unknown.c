/* Each unknown key is reported once. A stream remembers hashes, so that it owns no memory. */
#include "protocol/read/unknown.h"

#include "protocol/read/hash.h"
#include "protocol/read/parser.h"

#include <string.h>

enum { PATH_BYTES_MAX = 32 };

static bool contains(const uint64_t *hashes, size_t count, uint64_t hash) {
    for (size_t i = 0; i < count; i++) {
        if (hashes[i] == hash)
            return true;
    }
    return false;
}

static bool need_not_tell(const parapet_reader *reader, uint64_t hash) {
    return reader->listed_count == PARAPET_IGNORED_KEYS_MAX ||
           contains(reader->listed, reader->listed_count, hash);
}

/* If `met` is full, it has more keys than any stream lists, so those left out do not matter. */
bool parapet_unknown_keys_begin(parapet_unknown_keys *keys, const parapet_reader *reader) {
    keys->count = 0;
    for (size_t i = 0; i < keys->met_count; i++) {
        if (!need_not_tell(reader, keys->met[i])) {
            keys->met_count = 0;
            return false;
        }
    }
    return true;
}

void parapet_note_unknown_key(parapet_message *message, const char *path, const parapet_text *key) {
    parapet_unknown_keys *keys = &message->parser->unknown;
    const parapet_reader *reader = message->parser->reader;
    bool met_is_full = keys->met_count > PARAPET_IGNORED_KEYS_MAX;
    bool notes_no_more =
        keys->count == PARAPET_IGNORED_KEYS_MAX || reader->listed_count == PARAPET_IGNORED_KEYS_MAX;
    if (met_is_full && notes_no_more)
        return;
    uint64_t hash = parapet_hash_more(PARAPET_HASH_START, path, strlen(path) + 1);
    hash = parapet_hash_more(hash, key->bytes,
                             key->size < PARAPET_EXCERPT_BYTES ? key->size : PARAPET_EXCERPT_BYTES);
    if (!met_is_full && !contains(keys->met, keys->met_count, hash))
        keys->met[keys->met_count++] = hash;
    if (notes_no_more || contains(keys->hashes, keys->count, hash) || need_not_tell(reader, hash))
        return;

    char name[PARAPET_EXCERPT_JSON_BYTES], entry[PATH_BYTES_MAX + sizeof name];
    parapet_text_excerpt(key, name);
    char *end = stpcpy(entry, keys->count ? ",\"" : "\"");
    end = stpcpy(stpcpy(stpcpy(end, path), *path ? "." : ""), name + 1);
    if (!parapet_buffer_append(&message->ignored, entry, (size_t)(end - entry))) {
        parapet_refuse_for_memory(message);
        return;
    }
    keys->sizes[keys->count] = (uint32_t)(end - entry) - (keys->count > 0);
    keys->hashes[keys->count++] = hash;
}

void parapet_reader_claim_ignored(parapet_reader *reader, parapet_message *message) {
    parapet_unknown_keys *keys = &message->parser->unknown;
    parapet_buffer *list = &message->ignored;
    list->size = 0;
    for (size_t i = 0, from = 0; i < keys->count; from += keys->sizes[i++] + 1) {
        if (need_not_tell(reader, keys->hashes[i]))
            continue;
        reader->listed[reader->listed_count++] = keys->hashes[i];
        if (list->size)
            list->data[list->size++] = ',';
        memmove(list->data + list->size, list->data + from, keys->sizes[i]);
        list->size += keys->sizes[i];
    }
    keys->count = 0;
}
