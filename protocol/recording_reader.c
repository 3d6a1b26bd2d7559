#include "protocol/recording_source.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_LINE_BYTES_MAX = 4096 };

struct parapet_recording {
    parapet_recording_info info;
    parapet_recording_status status; /* the last given */
    source_status supply;
    size_t message_bytes_max;
    uint64_t exchanges;
    bool begun;
    parapet_buffer text;
    size_t start; /* of the record being read; offsets below count from here */
    recording_source source;
};

parapet_recording *parapet_recording_create(parapet_read_bytes *read, void *source,
                                            size_t message_bytes_max) {
    parapet_recording *recording = calloc(1, sizeof *recording);
    if (recording) {
        recording->source.read = read;
        recording->source.context = source;
        recording->message_bytes_max = message_bytes_max;
    }
    return recording;
}

void parapet_recording_destroy(parapet_recording *recording) {
    if (!recording)
        return;
    recording_source_release(&recording->source);
    parapet_buffer_release(&recording->text);
    free(recording);
}

const parapet_recording_info *parapet_recording_describe(const parapet_recording *recording) {
    return &recording->info;
}

__attribute__((format(printf, 3, 4))) static parapet_recording_status
conclude(parapet_recording *recording, parapet_recording_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(recording->info.note, sizeof recording->info.note, format, arguments);
    va_end(arguments);
    return status;
}

static parapet_recording_status damaged(parapet_recording *recording, const char *cause) {
    return conclude(recording, PARAPET_RECORDING_UNREADABLE, "damaged at exchange %" PRIu64 ": %s",
                    recording->exchanges, cause);
}

static size_t held(const parapet_recording *recording) {
    return recording->text.size - recording->start;
}

static const char *text_at(const parapet_recording *recording, size_t offset) {
    return recording->text.data + recording->start + offset;
}

static bool pull(parapet_recording *recording) {
    if (recording->supply != SOURCE_MORE)
        return false;
    if (recording->start)
        memmove(recording->text.data, text_at(recording, 0), held(recording));
    recording->text.size -= recording->start;
    recording->start = 0;
    recording->supply = recording_source_pull(&recording->source, &recording->text);
    recording->info.bytes_used = recording_source_offset(&recording->source);
    return recording->supply == SOURCE_MORE;
}

/* The offset after the first `byte` within `span` bytes of `from`, or 0. */
static size_t find(parapet_recording *recording, char byte, size_t from, size_t span) {
    for (size_t searched = from; searched < from + span;) {
        if (searched >= held(recording)) {
            if (!pull(recording))
                return 0;
            continue;
        }
        size_t end = held(recording) < from + span ? held(recording) : from + span;
        const char *found = memchr(text_at(recording, searched), byte, end - searched);
        if (found)
            return (size_t)(found + 1 - text_at(recording, 0));
        searched = end;
    }
    return 0;
}

/* Why a search failed: the input is at its end, or else the text is not what it should be. */
static parapet_recording_status fell_short(parapet_recording *recording, const char *cause) {
    if (recording->supply == SOURCE_MORE)
        return damaged(recording, cause);
    if (recording->supply == SOURCE_FAILED)
        return conclude(recording, PARAPET_RECORDING_UNREADABLE, "%s", recording->source.problem);
    if (held(recording) && (memmem(text_at(recording, 0), held(recording), "\n{\"end\":", 8) ||
                            memmem(text_at(recording, 0), held(recording), "\n{\"exchange\":", 13)))
        return damaged(recording, "its length runs over the records after it");
    if (!recording->info.has_header)
        return conclude(recording, PARAPET_RECORDING_CUT, "cut off after %" PRIu64 " bytes",
                        recording->source.bytes_read);
    return conclude(recording, PARAPET_RECORDING_CUT, "cut off after %" PRIu64 " exchanges",
                    recording->exchanges);
}

static bool read_count(const cJSON *record, const char *key, uint64_t *count) {
    double value = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(record, key));
    *count = value >= 0 && value <= 0x1p53 ? (uint64_t)value : 0;
    return (double)*count == value;
}

static const char *read_text(const cJSON *record, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, key));
}

/* Returns PARAPET_RECORDING_EXCHANGE if there is one to look for. */
static parapet_recording_status read_header(parapet_recording *recording) {
    static const char opening[] = "{\"format\":\"" PARAPET_RECORDING_FORMAT "\"";
    size_t end = find(recording, '}', 0, RECORD_LINE_BYTES_MAX);
    size_t compared = held(recording) < strlen(opening) ? held(recording) : strlen(opening);
    bool opens_as_one = !compared || memcmp(text_at(recording, 0), opening, compared) == 0;
    cJSON *header = end ? cJSON_ParseWithLength(text_at(recording, 0), end) : NULL;
    const char *format = read_text(header, "format");
    bool is_one = format && strcmp(format, PARAPET_RECORDING_FORMAT) == 0;
    uint64_t version;
    bool has_version = read_count(header, "version", &version) && version > 0;
    cJSON_Delete(header);
    if (!is_one && !opens_as_one)
        return PARAPET_RECORDING_BARE;
    if (version > PARAPET_RECORDING_VERSION)
        return conclude(recording, PARAPET_RECORDING_UNREADABLE,
                        "format version %" PRIu64 " needs a newer Parapet; this one reads up to %d",
                        version, PARAPET_RECORDING_VERSION);
    end = has_version ? find(recording, '\n', end, 2) : 0;
    if (!end)
        return fell_short(recording, "the header cannot be read");
    recording->start += end;
    recording->info.has_header = true;
    return PARAPET_RECORDING_EXCHANGE;
}

static parapet_recording_status read_bare(parapet_recording *recording, parapet_exchange *piece) {
    if (!held(recording) && !pull(recording))
        return recording->supply == SOURCE_END ? PARAPET_RECORDING_END : fell_short(recording, "");
    *piece = (parapet_exchange){.message = text_at(recording, 0), .message_bytes = held(recording)};
    recording->start += piece->message_bytes;
    return PARAPET_RECORDING_BARE;
}

static parapet_recording_status read_exchange(parapet_recording *recording, const cJSON *record,
                                              size_t message, parapet_exchange *exchange) {
    uint64_t bytes;
    if (!read_count(record, "exchange", &exchange->number) ||
        !read_count(record, "at_us", &exchange->at_us) || !read_count(record, "bytes", &bytes))
        return damaged(recording, "expected the line that opens an exchange, or the end record");
    if (exchange->number != recording->exchanges)
        return damaged(recording, "it is missing or out of order");
    if (bytes > recording->message_bytes_max)
        return conclude(recording, PARAPET_RECORDING_UNREADABLE,
                        "exchange %" PRIu64 " has %" PRIu64 " bytes; --max-message-bytes is %zu",
                        exchange->number, bytes, recording->message_bytes_max);
    size_t reply = find(recording, '\n', message + bytes, 2);
    if (!reply)
        return fell_short(recording, "the message has not the length that its line says");
    size_t end = find(recording, '\n', reply, recording->message_bytes_max);
    if (!end)
        return fell_short(recording, "the reply is longer than --max-message-bytes");
    exchange->message = text_at(recording, message);
    exchange->message_bytes = bytes;
    exchange->reply = text_at(recording, reply);
    exchange->reply_bytes = end - reply;
    recording->start += end;
    recording->exchanges++;
    return PARAPET_RECORDING_EXCHANGE;
}

/* Reads on to the end of the input, where the last checksum is. */
static parapet_recording_status read_end(parapet_recording *recording, const cJSON *record,
                                         size_t line_bytes) {
    uint64_t exchanges;
    if (!read_count(record, "exchanges", &exchanges) || exchanges != recording->exchanges)
        return damaged(recording, "the end record counts another number of exchanges");
    recording->start += line_bytes;
    for (; held(recording) || pull(recording); recording->start++)
        if (*text_at(recording, 0) != '\n' && *text_at(recording, 0) != '\r')
            return damaged(recording, "something follows the end record");
    if (recording->supply != SOURCE_END)
        return fell_short(recording, "");
    recording->info.complete = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, "complete"));
    return conclude(recording, PARAPET_RECORDING_END, "%s", read_text(record, "end"));
}

static parapet_recording_status read_record(parapet_recording *recording,
                                            parapet_exchange *exchange) {
    size_t line_bytes = find(recording, '\n', 0, RECORD_LINE_BYTES_MAX);
    if (!line_bytes)
        return fell_short(recording, "its first line is too long");
    cJSON *record = cJSON_ParseWithLength(text_at(recording, 0), line_bytes);
    parapet_recording_status status = read_text(record, "end")
                                          ? read_end(recording, record, line_bytes)
                                          : read_exchange(recording, record, line_bytes, exchange);
    cJSON_Delete(record);
    return status;
}

parapet_recording_status parapet_recording_next(parapet_recording *recording,
                                                parapet_exchange *exchange) {
    if (!recording->begun)
        recording->status = read_header(recording);
    recording->begun = true;
    if (recording->status == PARAPET_RECORDING_EXCHANGE)
        recording->status = read_record(recording, exchange);
    else if (recording->status == PARAPET_RECORDING_BARE)
        recording->status = read_bare(recording, exchange);
    return recording->status;
}
