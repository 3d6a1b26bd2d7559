/* JSON's string grammar, and UTF-8's, as a state machine. */
#include "protocol/read/text.h"

#include "protocol/print.h"

enum state { PLAIN, ESCAPE, HEX_DIGITS, CONTINUATION };

void parapet_text_begin(parapet_text *text) {
    memset(text, 0, offsetof(parapet_text, bytes));
}

static void keep(parapet_text *text, uint32_t byte) {
    if (text->size < PARAPET_TEXT_BYTES_KEPT)
        text->bytes[text->size] = (char)byte;
    text->size++;
}

static void keep_character(parapet_text *text, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code >= 0xD800 && code <= 0xDFFF) {
        text->has_lone_surrogate = true;
        code = 0xFFFD;
    }
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    keep(text, leads[more] | code >> 6 * more);
    while (more-- > 0)
        keep(text, 0x80 | (code >> 6 * more & 0x3F));
}

/* A high surrogate waits for a low one, until anything else comes. */
static void end_surrogate(parapet_text *text) {
    if (text->high_surrogate)
        keep_character(text, text->high_surrogate);
    text->high_surrogate = 0;
}

static bool take_hex_digit(parapet_text *text, uint8_t byte) {
    uint32_t digit = byte - (uint32_t)'0', letter = (byte | 0x20U) - 'a';
    if (digit > 9 && letter > 5)
        return false;
    text->code = text->code << 4 | (digit <= 9 ? digit : letter + 10);
    if (--text->bytes_left > 0)
        return true;

    text->state = PLAIN;
    if (text->high_surrogate && (text->code & 0xFC00) == 0xDC00) {
        text->code = 0x10000 + ((text->high_surrogate & 0x3FF) << 10 | (text->code & 0x3FF));
        text->high_surrogate = 0;
    }
    end_surrogate(text);
    if (text->code >= 0xD800 && text->code < 0xDC00)
        text->high_surrogate = text->code;
    else
        keep_character(text, text->code);
    return true;
}

static bool take_escape(parapet_text *text, uint8_t byte) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (byte == 'u') {
        text->state = HEX_DIGITS;
        text->bytes_left = 4;
        text->code = 0;
        return true;
    }
    const char *letter = memchr(letters, byte, sizeof letters - 1);
    if (!letter)
        return false;
    end_surrogate(text);
    keep(text, (uint8_t)meanings[letter - letters]);
    text->state = PLAIN;
    return true;
}

/* The second byte's range rules out overlong forms, surrogates and all past U+10FFFF. */
static bool take_lead(parapet_text *text, uint8_t byte) {
    if (byte < 0xC2 || byte > 0xF4)
        return false;
    text->state = CONTINUATION;
    text->bytes_left = 1 + (byte >= 0xE0) + (byte >= 0xF0);
    text->next_min = byte == 0xE0 ? 0xA0 : byte == 0xF0 ? 0x90 : 0x80;
    text->next_max = byte == 0xED ? 0x9F : byte == 0xF4 ? 0x8F : 0xBF;
    keep(text, byte);
    return true;
}

static bool take_continuation(parapet_text *text, uint8_t byte) {
    if (byte < text->next_min || byte > text->next_max)
        return false;
    text->next_min = 0x80;
    text->next_max = 0xBF;
    text->state = --text->bytes_left > 0 ? CONTINUATION : PLAIN;
    keep(text, byte);
    return true;
}

static bool take_special(parapet_text *text, uint8_t byte) {
    switch (text->state) {
    case ESCAPE:
        return take_escape(text, byte);
    case HEX_DIGITS:
        return take_hex_digit(text, byte);
    case CONTINUATION:
        return take_continuation(text, byte);
    default:
        if (byte != '\\')
            return take_lead(text, byte);
        text->state = ESCAPE;
        return true;
    }
}

static const char *take_ascii(parapet_text *text, const char *at, const char *end) {
    size_t size = text->size;
    for (; at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\'; at++, size++) {
        if (size < PARAPET_TEXT_BYTES_KEPT)
            text->bytes[size] = *at;
    }
    text->size = size;
    return at;
}

parapet_scan parapet_text_scan(parapet_text *text, parapet_cursor *cursor) {
    for (; cursor->at < cursor->end; cursor->at++) {
        if (text->state == PLAIN && *cursor->at != '\\') {
            end_surrogate(text);
            cursor->at = take_ascii(text, cursor->at, cursor->end);
            if (cursor->at == cursor->end)
                break;
            if (*cursor->at == '"') {
                cursor->at++;
                return PARAPET_SCAN_DONE;
            }
        }
        if (!take_special(text, (uint8_t)*cursor->at))
            return PARAPET_SCAN_INVALID;
    }
    return PARAPET_SCAN_MORE;
}

const char *parapet_text_expected(const parapet_text *text) {
    static const char *const expected[] = {
        [PLAIN] = "UTF-8 text with control characters escaped",
        [ESCAPE] = "one of JSON's escapes after the backslash",
        [HEX_DIGITS] = "four hexadecimal digits after \\u",
        [CONTINUATION] = "the rest of a UTF-8 character",
    };
    return expected[text->state];
}

void parapet_text_excerpt(const parapet_text *text, char json[PARAPET_EXCERPT_JSON_BYTES]) {
    size_t size = parapet_whole_characters(text->bytes, text->size, PARAPET_EXCERPT_BYTES);
    char *end = parapet_print_string(json, text->bytes, size);
    if (size < text->size)
        end = PARAPET_PRINT_LITERAL(end - 1, "...\"");
    *end = '\0';
}

static char lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? (char)(byte | 0x20) : byte;
}

bool parapet_text_is(const parapet_text *text, const char *word) {
    size_t i = 0;
    while (word[i] && i < text->size && lower(text->bytes[i]) == word[i])
        i++;
    return !word[i] && i == text->size;
}

parapet_key parapet_text_key(const parapet_text *text) {
    const parapet_key none = {.code = 0};
    uint64_t code = 0;
    if (text->size > PARAPET_TEXT_BYTES_KEPT)
        return none;
    for (size_t i = 0, length = 0; i < text->size; i++) {
        if (text->bytes[i] == '_')
            continue;
        if (length == sizeof code || text->bytes[i] == '\0')
            return none;
        code |= (uint64_t)(uint8_t)lower(text->bytes[i]) << 8 * length++;
    }
    return (parapet_key){.code = code};
}
