/* No message here shows any part of the token. */
#include "server/token.h"

#include "server/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool take_token(const char *source, const char *text, size_t size, char *token) {
    static const char mark[] = "\xEF\xBB\xBF";
    const char *end = text + size;
    if (size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0)
        text += strlen(mark);
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    bool is_one_line = text < end && end - text <= PARAPET_TOKEN_BYTES_MAX;
    for (const char *at = text; at < end; at++)
        is_one_line = is_one_line && !iscntrl((unsigned char)*at);
    if (!is_one_line) {
        parapet_log("%s: a token is one line of UTF-8 text, of 1 to %d bytes", source,
                    PARAPET_TOKEN_BYTES_MAX);
        return false;
    }
    snprintf(token, PARAPET_TOKEN_BYTES_MAX + 1, "%.*s", (int)(end - text), text);
    return true;
}

bool parapet_token_load(const char *file, const char *variable,
                        char token[PARAPET_TOKEN_BYTES_MAX + 1]) {
    token[0] = '\0';
    if (!file) {
        const char *text = getenv(variable);
        return !text || !*text || take_token(variable, text, strlen(text), token);
    }
    char text[2 * PARAPET_TOKEN_BYTES_MAX];
    FILE *stream = fopen(file, "re");
    size_t size = stream ? fread(text, 1, sizeof text, stream) : 0;
    bool was_read = stream && !ferror(stream);
    if (!was_read)
        parapet_log("cannot read the token file %s: %s", file, strerror(errno));
    if (stream)
        fclose(stream);
    return was_read && take_token(file, text, size, token);
}
