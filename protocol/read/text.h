/* A JSON string of any length, scanned in pieces: checked whole, and its start kept as UTF-8. */
#ifndef PARAPET_PROTOCOL_READ_TEXT_H
#define PARAPET_PROTOCOL_READ_TEXT_H

#include "protocol/message.h"
#include "protocol/read/cursor.h"

/* The longest string that means anything to the protocol. */
#define PARAPET_TEXT_BYTES_KEPT PARAPET_TOKEN_BYTES_MAX

/* How much of a client's text a reply repeats, and the room that takes as JSON with a NUL. */
#define PARAPET_EXCERPT_BYTES 48
#define PARAPET_EXCERPT_JSON_BYTES (6 * PARAPET_EXCERPT_BYTES + 8)

typedef struct parapet_text {
    uint8_t state;
    uint8_t bytes_left;         /* of a UTF-8 sequence or a \u escape */
    uint8_t next_min, next_max; /* the range of the next UTF-8 byte */
    bool has_lone_surrogate;    /* kept as U+FFFD */
    uint32_t code, high_surrogate;
    size_t size; /* of the whole string, decoded */
    char bytes[PARAPET_TEXT_BYTES_KEPT];
} parapet_text;

/* The cursor then starts after the opening quote. */
void parapet_text_begin(parapet_text *text);
parapet_scan parapet_text_scan(parapet_text *text, parapet_cursor *cursor);

/* After PARAPET_SCAN_INVALID, what would have been right. */
const char *parapet_text_expected(const parapet_text *text);

/* Writes the start of the text as a JSON string, and a NUL. */
void parapet_text_excerpt(const parapet_text *text, char json[PARAPET_EXCERPT_JSON_BYTES]);

/* Whether it is the lower-case `word`, in any letter case. */
bool parapet_text_is(const parapet_text *text, const char *word);

/* A key's name in lower case and without underscores, padded with NULs: the form in which keys are
 * compared. A name that does not fit is all NULs, and matches no key. */
typedef union parapet_key {
    char name[sizeof(uint64_t) + 1]; /* the last is only for a literal's NUL */
    uint64_t code;
} parapet_key;

parapet_key parapet_text_key(const parapet_text *text);

#endif
