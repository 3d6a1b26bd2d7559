/* The header of packed critters, and their columns. */
#include "protocol/read/packed.h"

#include "protocol/read/parser.h"

#include <inttypes.h>

enum { OWN_DEPTH = 1, KEY_DEPTH, COLUMN_DEPTH };
enum key { OTHER_KEY, COUNT, COLUMNS };

/* Where int32 ids wait to be widened. No field of a critter has this column. */
enum { ID_COLUMN = PARAPET_COLUMN_COUNT - 1 };

#define HEADER_FORM "{\"count\":N,\"columns\":[\"id\",\"x\",\"y\"]}"
#define FATAL(message, ...) PARAPET_REFUSE(message, PARAPET_ERROR_BAD_REQUEST, true, __VA_ARGS__)

static void take_key(parapet_packed *packed, parapet_message *message, const parapet_text *text) {
    static const parapet_key count = {"count"}, columns = {"columns"};
    parapet_key key = parapet_text_key(text);
    packed->key = key.code == count.code ? COUNT : key.code == columns.code ? COLUMNS : OTHER_KEY;
    if (packed->key == OTHER_KEY)
        parapet_note_unknown_key(message, "packed", text);
    else if (packed->named_keys & packed->key)
        FATAL(message, "packed.%s: given twice; keep one", key.name);
    packed->named_keys |= packed->key;
}

static void take_count(parapet_packed *packed, parapet_message *message,
                       const parapet_token *token) {
    uint32_t count_max = message->parser->critters.rows.count_max;
    int64_t count;
    parapet_complaint complaint;
    if (!parapet_read_integer(token, &count, &complaint))
        FATAL(message, "packed.count: %s", complaint.text);
    else if (count < 0)
        FATAL(message, "packed.count: must be 0 or more, but is %" PRId64, count);
    else if (count > count_max)
        PARAPET_REFUSE(message, PARAPET_ERROR_TOO_LARGE, true,
                       "packed.count: more than %u critters in one tick; the server's "
                       "--max-critters sets this limit",
                       count_max);
    packed->count = (uint32_t)count;
    packed->has_count = true;
}

static void take_column(parapet_packed *packed, parapet_message *message,
                        const parapet_token *token) {
    char got[PARAPET_EXCERPT_JSON_BYTES];
    unsigned field = PARAPET_FIELD_UNKNOWN;
    bool is_string = token->kind == PARAPET_TOKEN_STRING;
    if (is_string) {
        field = parapet_schema_find(&parapet_critter_schema, parapet_text_key(&token->text));
        parapet_text_excerpt(&token->text, got);
    }
    if (field > PARAPET_FIELD_ID) {
        FATAL(message,
              "packed.columns[%u]: expected id, x, y, z, hp, progress, radius, layers or "
              "priority, got %s",
              packed->column_count, is_string ? got : parapet_token_describe(token));
    } else if (packed->named_fields >> field & 1) {
        FATAL(message, "packed.columns[%u]: %s is given twice; keep one", packed->column_count,
              got);
    } else {
        packed->named_fields |= 1U << field;
        packed->fields[packed->column_count++] = (uint8_t)field;
    }
}

void parapet_packed_take(parapet_packed *packed, parapet_message *message,
                         const parapet_token *token) {
    packed->present = true;
    if (token->kind == PARAPET_TOKEN_END || message->error.fatal)
        return;
    if (token->depth == OWN_DEPTH && token->kind != PARAPET_TOKEN_OBJECT)
        FATAL(message, "packed: expected " HEADER_FORM ", got %s", parapet_token_describe(token));
    else if (token->depth == KEY_DEPTH && token->kind == PARAPET_TOKEN_KEY)
        take_key(packed, message, &token->text);
    else if (token->depth == KEY_DEPTH && packed->key == COUNT)
        take_count(packed, message, token);
    else if (token->depth == KEY_DEPTH && packed->key == COLUMNS)
        packed->has_columns = !parapet_token_is_scalar(token);
    else if (token->depth == COLUMN_DEPTH && packed->key == COLUMNS)
        take_column(packed, message, token);
}

void parapet_packed_check(const parapet_packed *packed, parapet_message *message,
                          uint64_t bytes_left) {
    if (!packed->has_count || !packed->has_columns)
        FATAL(message, "packed.%s; expected " HEADER_FORM,
              packed->has_count ? "columns: missing or not a list" : "count: missing");
    else if (1 + (uint64_t)packed->count * packed->column_count * sizeof(parapet_cell) > bytes_left)
        parapet_refuse_for_size(message);
    for (unsigned axis = PARAPET_FIELD_X; axis <= PARAPET_FIELD_Y; axis++) {
        if (!(packed->named_fields >> axis & 1))
            PARAPET_BAD_REQUEST(message, "packed.columns: %s is missing; a position is x and y",
                                parapet_critter_schema.fields[axis].name);
    }
}

/* These loops have no early exit, so that they are vectorized. */
static bool all_within(const parapet_field *field, const parapet_buffer *column, uint32_t count) {
    int outside = 0;
    if (field->kind == PARAPET_HOLDS_REAL) {
        const float *reals = (const float *)column->data;
        float min = (float)field->min, max = (float)field->max;
        for (uint32_t row = 0; row < count; row++)
            outside |= !(reals[row] >= min) | !(reals[row] <= max);
    } else if (field->max < INT32_MAX) {
        const int32_t *integers = (const int32_t *)column->data;
        int32_t min = (int32_t)field->min, max = (int32_t)field->max;
        for (uint32_t row = 0; row < count; row++)
            outside |= (integers[row] < min) | (integers[row] > max);
    }
    return !outside;
}

static void check_column(parapet_message *message, const parapet_field *field,
                         const parapet_buffer *column, uint32_t count) {
    if (all_within(field, column, count))
        return;
    const parapet_cell *cells = (const parapet_cell *)column->data;
    for (uint32_t row = 0; !parapet_is_refused(message); row++) {
        parapet_complaint complaint;
        double value = field->kind == PARAPET_HOLDS_REAL ? (double)cells[row].real
                                                         : (double)(int32_t)cells[row].bits;
        if (!parapet_field_check(field, value, &complaint))
            PARAPET_BAD_REQUEST(message, "critters[%u].%s: %s", row, field->name, complaint.text);
    }
}

static void widen_ids(parapet_message *message, parapet_table *table, uint32_t count) {
    if (!parapet_buffer_reserve(&table->ids.values, count * sizeof(int64_t))) {
        parapet_refuse_for_memory(message);
        return;
    }
    const int32_t *narrow = (const int32_t *)table->columns[ID_COLUMN].data;
    int64_t *wide = (int64_t *)table->ids.values.data;
    for (uint32_t row = 0; row < count; row++)
        wide[row] = narrow[row];
    table->ids.values.size = count * sizeof(int64_t);
    table->ids.kind = count ? PARAPET_LABEL_INTEGER : PARAPET_LABEL_ABSENT;
    table->columns[ID_COLUMN].size = 0;
}

/* True when the column has ended. */
static bool read_column(parapet_packed *packed, parapet_message *message, parapet_table *table,
                        parapet_cursor *cursor) {
    unsigned field = packed->fields[packed->columns_read];
    parapet_buffer *column = &table->columns[field == PARAPET_FIELD_ID ? ID_COLUMN : field];
    size_t missing = packed->count * sizeof(parapet_cell) - packed->column_bytes_read;
    size_t available = (size_t)(cursor->end - cursor->at);
    size_t size = available < missing ? available : missing;
    if (!parapet_is_refused(message) && !parapet_buffer_append(column, cursor->at, size))
        parapet_refuse_for_memory(message);
    cursor->at += size;
    packed->column_bytes_read = size < missing ? packed->column_bytes_read + size : 0;
    if (size < missing || parapet_is_refused(message))
        return size == missing;

    if (field == PARAPET_FIELD_ID)
        widen_ids(message, table, packed->count);
    else
        check_column(message, &parapet_critter_schema.fields[field], column, packed->count);
    return true;
}

bool parapet_packed_read(parapet_packed *packed, parapet_message *message, parapet_rows *rows,
                         parapet_cursor *cursor) {
    if (!packed->has_newline) {
        if (cursor->at == cursor->end)
            return false;
        if (*cursor->at != '\n') {
            FATAL(message, "packed: the closing brace must be followed by exactly one \\n, with no "
                           "\\r or space, and then the columns");
            return true;
        }
        cursor->at++;
        packed->has_newline = true;
    }
    for (; packed->columns_read < packed->column_count; packed->columns_read++) {
        if (!read_column(packed, message, rows->table, cursor))
            return false;
    }
    rows->count = packed->count;
    return true;
}
