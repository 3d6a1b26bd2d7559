/* JSON's grammar: bytes in, however they are cut, and one token out at a time. */
#ifndef PARAPET_PROTOCOL_READ_JSON_H
#define PARAPET_PROTOCOL_READ_JSON_H

#include "protocol/read/number.h"
#include "protocol/read/text.h"

typedef enum parapet_token_kind {
    PARAPET_TOKEN_OBJECT,
    PARAPET_TOKEN_ARRAY,
    PARAPET_TOKEN_END, /* of either */
    PARAPET_TOKEN_KEY,
    PARAPET_TOKEN_STRING,
    PARAPET_TOKEN_NUMBER,
    PARAPET_TOKEN_TRUE,
    PARAPET_TOKEN_FALSE,
    PARAPET_TOKEN_NULL,
} parapet_token_kind;

typedef struct parapet_token {
    parapet_token_kind kind;
    uint32_t depth;          /* how many containers are around it; a bracket is outside its own */
    const char *start, *end; /* its bytes; start is NULL if they began in an earlier read */
    uint8_t scanner, word, word_length;
    parapet_number number; /* for a number */
    parapet_text text;     /* for a key or a string */
} parapet_token;

static inline bool parapet_token_is_scalar(const parapet_token *token) {
    return token->kind >= PARAPET_TOKEN_STRING;
}

static inline bool parapet_is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/* Scans the scalar that starts at the cursor. A number is done only once a byte follows it. */
parapet_scan parapet_token_scan(parapet_token *token, parapet_cursor *cursor);

/* "a string", "null" and so on. */
const char *parapet_token_describe(const parapet_token *token);

typedef struct parapet_json {
    uint8_t expecting;
    bool in_token, too_deep;
    uint32_t depth, depth_max;
    bool is_object[PARAPET_DEPTH_CEILING];
    parapet_token token;
} parapet_json;

void parapet_json_begin(parapet_json *json, uint32_t depth_max);

/* On PARAPET_SCAN_DONE the token is json->token. The value has ended when json->depth is 0. */
parapet_scan parapet_json_next(parapet_json *json, parapet_cursor *cursor);

/* After PARAPET_SCAN_INVALID, unless json->too_deep, what would have been right. */
const char *parapet_json_expected(const parapet_json *json);

#endif
