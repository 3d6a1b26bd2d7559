/* The tokenizer: punctuation and nesting, bare words, and the way into the other scanners. */
#include "protocol/read/json.h"

#include <string.h>

enum scanner { TEXT, AFTER_MINUS, NUMBER, WORD };
enum expecting { VALUE, VALUE_OR_END, KEY, KEY_OR_END, COLON, COMMA_OR_END };

/* Words that start alike are neighbours. */
static const struct word {
    char text[9];
    parapet_token_kind kind;
} words[] = {
    {"true", PARAPET_TOKEN_TRUE},  {"false", PARAPET_TOKEN_FALSE},
    {"null", PARAPET_TOKEN_NULL},  {"nan", PARAPET_TOKEN_NUMBER},
    {"NaN", PARAPET_TOKEN_NUMBER}, {"Infinity", PARAPET_TOKEN_NUMBER},
    {"inf", PARAPET_TOKEN_NUMBER},
};
enum { FIRST_INFINITE_WORD = 5, WORD_COUNT = sizeof words / sizeof *words };

static parapet_scan scan_word(parapet_token *token, parapet_cursor *cursor) {
    for (; words[token->word].text[token->word_length]; token->word_length++, cursor->at++) {
        if (cursor->at == cursor->end)
            return PARAPET_SCAN_MORE;
        while (words[token->word].text[token->word_length] != *cursor->at) {
            const struct word *word = &words[token->word];
            if (token->word + 1 == WORD_COUNT ||
                memcmp(word[0].text, word[1].text, token->word_length) != 0)
                return PARAPET_SCAN_INVALID;
            token->word++;
        }
    }
    token->kind = words[token->word].kind;
    token->number.is_infinite = token->word >= FIRST_INFINITE_WORD;
    token->number.is_nan = !token->number.is_infinite;
    return PARAPET_SCAN_DONE;
}

static inline parapet_scan resume_scalar(parapet_token *token, parapet_cursor *cursor) {
    if (token->scanner == TEXT)
        return parapet_text_scan(&token->text, cursor);
    if (token->scanner == AFTER_MINUS) {
        if (cursor->at == cursor->end)
            return PARAPET_SCAN_MORE;
        token->scanner = *cursor->at >= '0' && *cursor->at <= '9' ? NUMBER : WORD;
        token->word = token->number.negative ? FIRST_INFINITE_WORD : 0;
        token->word_length = 0;
    }
    return token->scanner == NUMBER ? parapet_number_scan(&token->number, cursor)
                                    : scan_word(token, cursor);
}

parapet_scan parapet_token_scan(parapet_token *token, parapet_cursor *cursor) {
    char first = *cursor->at;
    cursor->at += first == '"' || first == '-';
    if (first == '"') {
        token->kind = PARAPET_TOKEN_STRING;
        token->scanner = TEXT;
        parapet_text_begin(&token->text);
    } else {
        token->kind = PARAPET_TOKEN_NUMBER;
        token->scanner = AFTER_MINUS;
        parapet_number_begin(&token->number, first == '-');
    }
    return resume_scalar(token, cursor);
}

const char *parapet_token_describe(const parapet_token *token) {
    static const char *const descriptions[] = {
        [PARAPET_TOKEN_OBJECT] = "an object", [PARAPET_TOKEN_ARRAY] = "a list",
        [PARAPET_TOKEN_END] = "its end",      [PARAPET_TOKEN_KEY] = "an object with keys",
        [PARAPET_TOKEN_STRING] = "a string",  [PARAPET_TOKEN_NUMBER] = "a number",
        [PARAPET_TOKEN_TRUE] = "true",        [PARAPET_TOKEN_FALSE] = "false",
        [PARAPET_TOKEN_NULL] = "null",
    };
    return descriptions[token->kind];
}

void parapet_json_begin(parapet_json *json, uint32_t depth_max) {
    json->expecting = VALUE;
    json->in_token = json->too_deep = false;
    json->depth = 0;
    json->depth_max = depth_max < PARAPET_DEPTH_CEILING ? depth_max : PARAPET_DEPTH_CEILING;
}

static inline parapet_scan after_scalar(parapet_json *json, const parapet_cursor *cursor,
                                        parapet_scan scan) {
    json->in_token = scan != PARAPET_SCAN_DONE;
    if (json->in_token)
        return scan;
    bool is_key = json->expecting == KEY || json->expecting == KEY_OR_END;
    if (is_key)
        json->token.kind = PARAPET_TOKEN_KEY;
    json->token.depth = json->depth;
    json->token.end = cursor->at;
    json->expecting = is_key ? COLON : COMMA_OR_END;
    return scan;
}

static parapet_scan open_container(parapet_json *json, parapet_cursor *cursor) {
    json->too_deep = json->depth == json->depth_max;
    if (json->too_deep)
        return PARAPET_SCAN_INVALID;
    bool is_object = *cursor->at++ == '{';
    json->token.kind = is_object ? PARAPET_TOKEN_OBJECT : PARAPET_TOKEN_ARRAY;
    json->token.depth = json->depth;
    json->is_object[json->depth++] = is_object;
    json->expecting = is_object ? KEY_OR_END : VALUE_OR_END;
    return PARAPET_SCAN_DONE;
}

static parapet_scan close_container(parapet_json *json, parapet_cursor *cursor) {
    if (*cursor->at != (json->is_object[json->depth - 1] ? '}' : ']'))
        return PARAPET_SCAN_INVALID;
    json->token.end = ++cursor->at;
    json->token.kind = PARAPET_TOKEN_END;
    json->token.depth = --json->depth;
    json->expecting = COMMA_OR_END;
    return PARAPET_SCAN_DONE;
}

/* Moves past white space and the comma or colon that is due. False if the bytes run out. */
static inline bool find_token(parapet_json *json, parapet_cursor *cursor) {
    const char *at = cursor->at;
    for (; at < cursor->end; at++) {
        if (json->expecting == COLON && *at == ':')
            json->expecting = VALUE;
        else if (json->expecting == COMMA_OR_END && *at == ',')
            json->expecting = json->is_object[json->depth - 1] ? KEY : VALUE;
        else if (!parapet_is_space(*at))
            break;
    }
    cursor->at = at;
    return at < cursor->end;
}

parapet_scan parapet_json_next(parapet_json *json, parapet_cursor *cursor) {
    if (json->in_token) {
        json->token.start = NULL;
        return after_scalar(json, cursor, resume_scalar(&json->token, cursor));
    }
    if (!find_token(json, cursor))
        return PARAPET_SCAN_MORE;

    json->token.start = cursor->at;
    char byte = *cursor->at;
    uint8_t expecting = json->expecting;
    if (expecting == COLON || (expecting == KEY && byte != '"'))
        return PARAPET_SCAN_INVALID;
    if (expecting == COMMA_OR_END || (expecting == KEY_OR_END && byte != '"') ||
        (expecting == VALUE_OR_END && byte == ']'))
        return close_container(json, cursor);
    if (byte == '{' || byte == '[')
        return open_container(json, cursor);
    return after_scalar(json, cursor, parapet_token_scan(&json->token, cursor));
}

const char *parapet_json_expected(const parapet_json *json) {
    const parapet_token *token = &json->token;
    if (json->in_token && token->scanner == TEXT)
        return parapet_text_expected(&token->text);
    if (json->in_token && (token->scanner == NUMBER || token->number.negative))
        return "a digit";
    switch (json->expecting) {
    case KEY:
    case KEY_OR_END:
        return "a key in double quotes";
    case COLON:
        return "':'";
    case COMMA_OR_END:
        return json->is_object[json->depth - 1] ? "',' or '}'" : "',' or ']'";
    default:
        return "a value";
    }
}
