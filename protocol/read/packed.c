/* The header of packed critters, and their columns. */
#include "protocol/read/packed.h"

#include "protocol/read/parser.h"

#include <inttypes.h>
#include <sys/param.h>

enum { OWN_DEPTH = 1, KEY_DEPTH, COLUMN_DEPTH };
enum key { OTHER_KEY, COUNT, COLUMNS };

/* Values are checked and stored this many at a time, so that each comes from memory only once. */
enum { CHUNK_CELLS = 2048 };

/* A value in the client's bytes, at any address. */
typedef union __attribute__((packed, may_alias)) sent_cell {
    float real;
    int32_t integer;
} sent_cell;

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

/* Here and in keep_ids, the loops have no early exit, so that they are vectorized. */
static bool all_within(const parapet_field *field, const sent_cell *cells, size_t count) {
    int inside = -1;
    if (field->kind == PARAPET_HOLDS_REAL) {
        float min = (float)field->min, max = (float)field->max;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            inside &= -(cells[i].real >= min) & -(cells[i].real <= max);
    } else if (field->max < INT32_MAX) {
        int32_t min = (int32_t)field->min, max = (int32_t)field->max;
        for (size_t i = 0; i < count; i++)
            inside &= -(cells[i].integer >= min) & -(cells[i].integer <= max);
    }
    return inside;
}

static void check_cells(parapet_message *message, const parapet_field *field, size_t row,
                        const sent_cell *cells, size_t count) {
    if (all_within(field, cells, count))
        return;
    for (; !parapet_is_refused(message); row++, cells++) {
        parapet_complaint complaint;
        double value = field->kind == PARAPET_HOLDS_REAL ? (double)cells->real : cells->integer;
        if (!parapet_field_check(field, value, &complaint))
            PARAPET_BAD_REQUEST(message, "critters[%zu].%s: %s", row, field->name, complaint.text);
    }
}

/* False when memory runs out. */
static bool keep_ids(parapet_packed *packed, parapet_labels *ids, const sent_cell *cells,
                     size_t count) {
    if (!parapet_buffer_reserve(&ids->values, count * sizeof(int64_t)))
        return false;
    int64_t *wide = (int64_t *)(ids->values.data + ids->values.size);
    int rising = -(ids->values.size == 0 || wide[-1] < cells[0].integer);
    wide[0] = cells[0].integer;
#pragma GCC unroll 4
    for (size_t i = 1; i < count; i++) {
        rising &= -(cells[i - 1].integer < cells[i].integer);
        wide[i] = cells[i].integer;
    }
    packed->has_unordered_ids |= !rising;
    ids->values.size += count * sizeof(int64_t);
    ids->kind = PARAPET_LABEL_INTEGER;
    return true;
}

static void take_cells(parapet_packed *packed, parapet_message *message, parapet_table *table,
                       const char *bytes, size_t count) {
    const sent_cell *cells = (const sent_cell *)bytes;
    unsigned field = packed->fields[packed->columns_read];
    size_t row = packed->cells_read;
    packed->cells_read += (uint32_t)count;
    if (parapet_is_refused(message))
        return;
    if (field != PARAPET_FIELD_ID)
        check_cells(message, &parapet_critter_schema.fields[field], row, cells, count);
    if (field == PARAPET_FIELD_ID
            ? !keep_ids(packed, &table->ids, cells, count)
            : !parapet_buffer_append(&table->columns[field], cells, count * sizeof *cells))
        parapet_refuse_for_memory(message);
}

/* True when the column has ended. */
static bool read_column(parapet_packed *packed, parapet_message *message, parapet_table *table,
                        parapet_cursor *cursor) {
    while (packed->cells_read < packed->count && cursor->at < cursor->end) {
        size_t whole = (size_t)(cursor->end - cursor->at) / sizeof(sent_cell);
        if (whole > 0 && packed->cut_size == 0) {
            size_t count = MIN(MIN(whole, packed->count - packed->cells_read), CHUNK_CELLS);
            take_cells(packed, message, table, cursor->at, count);
            cursor->at += count * sizeof(sent_cell);
            continue;
        }
        packed->cut_cell[packed->cut_size] = *cursor->at++;
        packed->cut_size = (packed->cut_size + 1) % sizeof(sent_cell);
        if (packed->cut_size == 0)
            take_cells(packed, message, table, packed->cut_cell, 1);
    }
    return packed->cells_read == packed->count;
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
        packed->cells_read = 0;
    }
    rows->count = packed->count;
    return true;
}
