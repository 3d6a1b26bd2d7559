#include "protocol/recording.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LINE_BYTES_MAX = 1024, COMPRESSION_LEVEL = 1 };

/* Takes the record, which is `built` unless memory ran out. */
static bool put_record(parapet_buffer *text, cJSON *record, bool built) {
    char line[LINE_BYTES_MAX];
    built = built && cJSON_PrintPreallocated(record, line, sizeof line, false);
    cJSON_Delete(record);
    return built && parapet_buffer_append_text(text, line) && parapet_buffer_append(text, "\n", 1);
}

bool parapet_recording_put_header(parapet_buffer *text, const char *writer, time_t started) {
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&started, &parts));
    cJSON *record = cJSON_CreateObject();
    return put_record(text, record,
                      cJSON_AddStringToObject(record, "format", PARAPET_RECORDING_FORMAT) &&
                          cJSON_AddNumberToObject(record, "version", PARAPET_RECORDING_VERSION) &&
                          cJSON_AddStringToObject(record, "writer", writer) &&
                          cJSON_AddStringToObject(record, "started", date));
}

bool parapet_recording_put_end(parapet_buffer *text, uint64_t exchanges, bool complete,
                               const char *reason) {
    cJSON *record = cJSON_CreateObject();
    return put_record(text, record,
                      cJSON_AddStringToObject(record, "end", reason) &&
                          cJSON_AddNumberToObject(record, "exchanges", (double)exchanges) &&
                          cJSON_AddBoolToObject(record, "complete", complete));
}

/* The place after `wanted`, if that is the first thing from `at` on but white space; else NULL. */
static char *after(char wanted, char *at, const char *end) {
    while (at && at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
        at++;
    return at && at < end && *at == wanted ? at + 1 : NULL;
}

/* Leaves "" and spaces, so that the message keeps its length and its meaning. */
static void blank_string(char *inside, const char *end) {
    char *quote = inside;
    while (quote < end && *quote != '"')
        quote += *quote == '\\' && quote + 1 < end ? 2 : 1;
    if (quote == end)
        return;
    memset(inside, ' ', (size_t)(quote + 1 - inside));
    *inside = '"';
}

/* A serializer that writes every field puts the token in ticks too. In valid JSON, `token":` can
 * only be the end of a key, and its k is rare enough for memchr to leap over a whole list. */
static void blank_tokens(char *message, size_t size, char k) {
    const char *end = message + size;
    for (char *at = memchr(message, k, size); at; at = memchr(at + 1, k, (size_t)(end - at - 1))) {
        if (at - message < 2 || end - at < 4 || strncasecmp(at - 2, "token\"", 6) != 0)
            continue;
        char *value = after('"', after(':', at + 4, end), end);
        if (value)
            blank_string(value, end);
    }
}

bool parapet_recording_put_exchange(parapet_buffer *text, const parapet_exchange *exchange) {
    size_t size = exchange->message_bytes;
    if (!parapet_buffer_reserve(text, LINE_BYTES_MAX + size + 1 + exchange->reply_bytes))
        return false;
    char *message = text->data + text->size;
    message += snprintf(message, LINE_BYTES_MAX,
                        "{\"exchange\":%" PRIu64 ",\"at_us\":%" PRIu64 ",\"bytes\":%zu}\n",
                        exchange->number, exchange->at_us, size);
    memcpy(message, exchange->message, size);
    blank_tokens(message, size, 'k');
    blank_tokens(message, size, 'K');
    message[size] = '\n';
    memcpy(message + size + 1, exchange->reply, exchange->reply_bytes);
    text->size = (size_t)(message - text->data) + size + 1 + exchange->reply_bytes;
    return true;
}

bool parapet_recording_seal(ZSTD_CCtx *compressor, parapet_buffer *text, parapet_buffer *frames) {
    size_t size = text->size, bound = ZSTD_compressBound(size);
    text->size = 0;
    if (!parapet_buffer_reserve(frames, bound) ||
        ZSTD_isError(ZSTD_CCtx_reset(compressor, ZSTD_reset_session_only)) ||
        ZSTD_isError(ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1)) ||
        ZSTD_isError(
            ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL)))
        return false;
    size_t packed =
        ZSTD_compress2(compressor, frames->data + frames->size, bound, text->data, size);
    if (ZSTD_isError(packed))
        return false;
    frames->size += packed;
    return true;
}
