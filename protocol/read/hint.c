/* The usual ways in which a first attempt to talk to the server goes wrong. */
#include "protocol/read/hint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LENGTH_PREFIX                                                                              \
    "send the JSON alone, with no length before it: in Godot use put_data, not put_utf8_string, "  \
    "put_string or put_var"
#define LOOKS_PREFIXED "this looks like a length prefix, so " LENGTH_PREFIX
#define NO_COMMENTS "JSON has no comments"
#define LOOKS_WIDE "this looks like UTF-16 or UTF-32, so encode the message as UTF-8"

static bool starts_with(const parapet_cursor *cursor, const char *bytes, size_t size) {
    return (size_t)(cursor->end - cursor->at) >= size && memcmp(cursor->at, bytes, size) == 0;
}

static bool is_http(const parapet_cursor *cursor) {
    static const char *const methods[] = {"GET ",   "POST ",    "PUT ",     "HEAD ", "DELETE ",
                                          "PATCH ", "OPTIONS ", "CONNECT ", "PRI * "};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (starts_with(cursor, methods[i], strlen(methods[i])))
            return true;
    }
    return false;
}

static bool has_soon(const parapet_cursor *cursor, char byte) {
    size_t size = (size_t)(cursor->end - cursor->at);
    return memchr(cursor->at, byte, size < 5 ? size : 5) != NULL;
}

/* A length of under 16 MiB in four bytes has a NUL, or else a brace follows what is left of it. */
static bool is_prefixed(const parapet_cursor *cursor) {
    return has_soon(cursor, '\0') || has_soon(cursor, '{');
}

static const char *guess_at_start(const parapet_cursor *cursor) {
    if (is_http(cursor))
        return "this is HTTP, but the game port takes JSON over plain TCP: WebSocket clients "
               "connect to /ws on the HTTP port, by default the next one up";
    if (starts_with(cursor, "\x16\x03\x01", 3))
        return "this is TLS, but the game port takes plain TCP: connect without TLS, or through "
               "a proxy that ends it";
    if (starts_with(cursor, "\xFF\xFE", 2) || starts_with(cursor, "\xFE\xFF", 2))
        return LOOKS_WIDE;
    if (has_soon(cursor, '\0'))
        return LOOKS_PREFIXED;
    if (starts_with(cursor, "\"{", 2))
        return "this is JSON inside a string, so serialize the message only once";
    if (starts_with(cursor, "[{", 2))
        return "send messages one after another, not in a list";
    if (*cursor->at == '/' || *cursor->at == '#')
        return NO_COMMENTS;
    if (*cursor->at == ',' || *cursor->at == '}')
        return "nothing but white space goes between two messages";
    return is_prefixed(cursor) ? LOOKS_PREFIXED
                               : "a message is one JSON object in UTF-8, so " LENGTH_PREFIX;
}

static const char *guess_inside(const parapet_cursor *cursor, uint64_t offset_in_message,
                                const char *expected) {
    unsigned char byte = (unsigned char)*cursor->at;
    if (offset_in_message == 1 && byte == '\0' && !starts_with(cursor, "\0\0\0{", 4))
        return starts_with(cursor, "\0\0", 2) ? LOOKS_WIDE ", or " LENGTH_PREFIX : LOOKS_WIDE;
    if (offset_in_message == 1 && byte != '{' && is_prefixed(cursor))
        return LOOKS_PREFIXED; /* of a length whose low byte is that of a brace */
    if (strstr(expected, "UTF-8"))
        return byte < ' ' ? "close the string, or escape the character"
                          : "encode the message as UTF-8";
    if (byte == '\'' || starts_with(cursor, "True", 4) || starts_with(cursor, "False", 5))
        return "use a JSON serializer, such as json.dumps, rather than print the object";
    if (byte == '/' || byte == '#')
        return NO_COMMENTS;
    if ((byte == '}' || byte == ']') && strncmp(expected, "a ", 2) == 0)
        return "a value is missing, or a comma is left over";
    if (byte >= '0' && byte <= '9')
        return "a number has a decimal point, never a comma, and no leading zero";
    return "check the JSON up to this byte";
}

static void explain(parapet_error *error, const parapet_cursor *cursor, const char *place,
                    const char *expected, const char *guess) {
    unsigned char byte = (unsigned char)*cursor->at;
    char got[8];
    snprintf(got, sizeof got, byte >= ' ' && byte < 0x7F ? "'%c'" : "0x%02X", byte);
    parapet_error_set(error, PARAPET_ERROR_BAD_JSON, true, "%s: expected %s, got %s; %s", place,
                      expected, got, guess);
}

void parapet_explain_bad_start(parapet_error *error, const parapet_cursor *cursor,
                               uint64_t offset) {
    char place[32];
    snprintf(place, sizeof place, "byte %" PRIu64, offset);
    explain(error, cursor, place, "'{'", guess_at_start(cursor));
}

void parapet_explain_bad_json(parapet_error *error, const parapet_cursor *cursor, uint64_t offset,
                              uint64_t offset_in_message, const char *expected) {
    char place[96];
    snprintf(place, sizeof place,
             offset == offset_in_message ? "byte %" PRIu64
                                         : "byte %" PRIu64 " (byte %" PRIu64 " of this message)",
             offset, offset_in_message);
    explain(error, cursor, place, expected, guess_inside(cursor, offset_in_message, expected));
}
