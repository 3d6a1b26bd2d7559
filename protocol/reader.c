/* Framing: where a message starts and ends. The work inside it is in protocol/read/. */
#include "protocol/reader.h"

#include "protocol/read/hint.h"
#include "protocol/read/parser.h"
#include "protocol/read/tick.h"

#include <string.h>

static uint32_t at_most(uint32_t limit, uint32_t ceiling) {
    return limit < ceiling ? limit : ceiling;
}

static void begin_message(const parapet_reader *reader, parapet_message *message) {
    static const char default_room[] = "default";
    const parapet_limits *limits = &reader->limits;
    message->type = PARAPET_MESSAGE_TICK;
    message->has_room = message->has_tick = message->has_towers = message->needs_sort = false;
    message->room.kind = PARAPET_LABEL_STRING;
    message->room.size = sizeof default_room - 1;
    message->room.integer = 0;
    memcpy(message->room.text, default_room, sizeof default_room);
    message->tick = message->seed = 0;
    message->token.size = message->ignored.size = 0;
    message->error.code = PARAPET_ERROR_NONE;
    message->error.fatal = false;

    parapet_parser *parser = message->parser;
    if (!parapet_unknown_keys_begin(&parser->unknown, reader) ||
        parser->json.depth_max != limits->depth_max) { /* a shape may nest too deep for it */
        parapet_list_forget(&parser->towers);
        parapet_list_forget(&parser->critters);
    }
    parser->size = 0;
    parser->in_columns = false;
    parser->envelope = (parapet_envelope){0};
    parser->packed = (parapet_packed){0};
    parapet_json_begin(&parser->json, limits->depth_max);
    parapet_rows_begin(&parser->towers.rows, &parapet_tower_schema, &message->towers.table,
                       at_most(limits->towers_max, PARAPET_TOWERS_MAX));
    parapet_rows_begin(&parser->critters.rows, &parapet_critter_schema, &message->critters.table,
                       at_most(limits->critters_max, PARAPET_CRITTERS_MAX));
}

static void end_message(parapet_reader *reader, parapet_message *message) {
    reader->in_message = false;
    if (message->type == PARAPET_MESSAGE_TICK && !parapet_is_refused(message))
        parapet_tick_finish(message, reader);
    if (parapet_is_refused(message))
        message->type = PARAPET_MESSAGE_REFUSED;
}

/* Moves past white space, NULs and byte-order marks. */
static void skip_padding(parapet_reader *reader, parapet_cursor *cursor) {
    static const char mark[] = "\xEF\xBB\xBF", padding[] = " \n\r\t";
    for (; cursor->at < cursor->end; cursor->at++) {
        if (*cursor->at == mark[reader->mark_bytes])
            reader->mark_bytes = (reader->mark_bytes + 1) % (sizeof mark - 1);
        else if (reader->mark_bytes || !memchr(padding, *cursor->at, sizeof padding))
            return;
    }
}

static uint64_t size_so_far(const parapet_parser *parser, const parapet_cursor *cursor) {
    return parser->size + (uint64_t)(cursor->at - parser->first_byte);
}

static void refuse_json(parapet_message *message, const parapet_cursor *cursor) {
    const parapet_parser *parser = message->parser;
    uint64_t offset = parser->reader->offset + (uint64_t)(cursor->at - parser->first_byte);
    if (parser->json.too_deep)
        parapet_error_set(&message->error, PARAPET_ERROR_TOO_LARGE, true,
                          "byte %" PRIu64 ": nested more than %u deep; the server's --max-depth "
                          "sets this limit",
                          offset, parser->json.depth_max);
    else
        parapet_explain_bad_json(&message->error, cursor, offset, size_so_far(parser, cursor),
                                 parapet_json_expected(&parser->json));
}

/* These two return true when the message has ended, for better or worse. */
static bool read_json(parapet_message *message, parapet_cursor *cursor) {
    parapet_parser *parser = message->parser;
    parapet_scan scan;
    while ((scan = parapet_json_next(&parser->json, cursor)) == PARAPET_SCAN_DONE &&
           parser->json.depth > 0) {
        if (parser->json.token.depth > 0)
            parapet_envelope_take(message, cursor);
    }
    if (scan == PARAPET_SCAN_INVALID)
        refuse_json(message, cursor);
    if (scan != PARAPET_SCAN_DONE)
        return scan == PARAPET_SCAN_INVALID;

    parapet_envelope_end(message);
    if (parser->packed.present)
        parapet_packed_check(&parser->packed, message,
                             parser->reader->limits.message_bytes_max -
                                 size_so_far(parser, cursor));
    parser->in_columns = parser->packed.present && !message->error.fatal;
    return !parser->in_columns;
}

static bool read_message(const parapet_reader *reader, parapet_message *message,
                         parapet_cursor *cursor) {
    parapet_parser *parser = message->parser;
    parser->reader = reader;
    parser->first_byte = cursor->at;
    parapet_list_stop_learning(&parser->towers);
    parapet_list_stop_learning(&parser->critters);

    uint64_t allowed = reader->limits.message_bytes_max - parser->size;
    bool has_excess = (uint64_t)(cursor->end - cursor->at) > allowed;
    if (has_excess)
        cursor->end = cursor->at + allowed;
    parser->end_byte = cursor->end;

    bool ended = !parser->in_columns && read_json(message, cursor);
    if (parser->in_columns)
        ended = parapet_packed_read(&parser->packed, message, &parser->critters.rows, cursor);
    if (!ended && has_excess)
        parapet_refuse_for_size(message);
    parser->size = size_so_far(parser, cursor);
    return ended || has_excess;
}

parapet_read_result parapet_read(parapet_reader *reader, parapet_message *message,
                                 const char *bytes, size_t size) {
    parapet_read_result result = {reader->in_message ? PARAPET_READ_PARTIAL : PARAPET_READ_IDLE, 0,
                                  0};
    if (size == 0)
        return result;
    parapet_cursor cursor = {bytes, bytes + size};
    if (!reader->in_message) {
        skip_padding(reader, &cursor);
        result.consumed = result.skipped = (size_t)(cursor.at - bytes);
        reader->offset += result.skipped;
        if (cursor.at == cursor.end)
            return result;
        begin_message(reader, message);
    }

    bool ended = !reader->in_message && (*cursor.at != '{' || reader->mark_bytes);
    if (ended)
        parapet_explain_bad_start(&message->error, &cursor, reader->offset);
    else
        ended = read_message(reader, message, &cursor);
    result.status = ended ? PARAPET_READ_MESSAGE : PARAPET_READ_PARTIAL;
    result.consumed = (size_t)(cursor.at - bytes);
    reader->offset += result.consumed - result.skipped;
    reader->in_message = true;
    if (ended)
        end_message(reader, message);
    return result;
}

bool parapet_read_end(parapet_reader *reader, parapet_message *message) {
    if (!reader->in_message && reader->mark_bytes == 0)
        return false;
    if (!reader->in_message)
        begin_message(reader, message);
    parapet_error_set(&message->error, PARAPET_ERROR_BAD_JSON, true,
                      "byte %" PRIu64 ": the input ended in the middle of a message; %s",
                      reader->offset,
                      message->parser->in_columns
                          ? "after the brace and one \\n, each packed column has 4 * count bytes"
                          : "send all of it, up to its closing brace");
    reader->mark_bytes = 0;
    end_message(reader, message);
    return true;
}
