/* No message here shows any part of the token. */
#include "server/token.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *take_token(const char *text, size_t size, char *token) {
    static const char mark[] = "\xEF\xBB\xBF";
    const char *end = text + size;
    if (size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0)
        text += strlen(mark);
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    if (text == end)
        return "it holds no token";
    if (end - text > PARAPET_TOKEN_BYTES_MAX)
        return "the token is too long";
    for (const char *at = text; at < end; at++)
        if (iscntrl((unsigned char)*at))
            return "a token is one line of UTF-8 text";
    snprintf(token, PARAPET_TOKEN_BYTES_MAX + 1, "%.*s", (int)(end - text), text);
    return NULL;
}

const char *parapet_token_load(const char *file, const char *variable,
                               char token[PARAPET_TOKEN_BYTES_MAX + 1]) {
    token[0] = '\0';
    if (!file) {
        const char *text = getenv(variable);
        return text && *text ? take_token(text, strlen(text), token) : NULL;
    }
    FILE *stream = fopen(file, "re");
    if (!stream)
        return strerror(errno);
    char text[2 * PARAPET_TOKEN_BYTES_MAX];
    size_t size = fread(text, 1, sizeof text, stream);
    const char *problem = ferror(stream) ? strerror(errno) : take_token(text, size, token);
    fclose(stream);
    return problem;
}
