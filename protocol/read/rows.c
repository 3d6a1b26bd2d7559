/* Columns that grow as values come. */
#include "protocol/read/rows.h"

#include <string.h>

void parapet_rows_begin(parapet_rows *rows, const parapet_schema *schema, parapet_table *table,
                        uint32_t count_max) {
    *rows = (parapet_rows){.schema = schema, .table = table, .count_max = count_max};
    memset(rows->first_gap, 0xFF, sizeof rows->first_gap);
    parapet_table_clear(table);
}

parapet_cell *parapet_rows_reserve(parapet_rows *rows, unsigned column, uint32_t more) {
    parapet_buffer *buffer = &rows->table->columns[column];
    uint32_t filled = (uint32_t)(buffer->size / sizeof(parapet_cell)), count = rows->count;
    if (!parapet_buffer_reserve(buffer, (size_t)(count - filled + more) * sizeof(parapet_cell)))
        return NULL;
    parapet_cell *cells = (parapet_cell *)buffer->data;
    if (filled < count) {
        parapet_cell fallback = rows->schema->fields[column].fallback;
        for (uint32_t row = filled; row < count; row++)
            cells[row] = fallback;
        parapet_rows_note_gap(rows, column, filled);
        buffer->size = count * sizeof(parapet_cell);
    }
    return cells + count;
}

/* The column is not empty. */
static bool holds_only(const parapet_buffer *column, parapet_cell cell) {
    return memcmp(column->data, &cell.bits, sizeof cell) == 0 &&
           memcmp(column->data, column->data + sizeof cell, column->size - sizeof cell) == 0;
}

bool parapet_rows_close(parapet_rows *rows) {
    rows->table->ids.count = rows->count;
    for (unsigned column = 0; column < PARAPET_COLUMN_COUNT; column++) {
        parapet_buffer *buffer = &rows->table->columns[column];
        if (buffer->size == 0) {
            rows->first_gap[column] = 0;
            continue;
        }
        if (!parapet_rows_reserve(rows, column, 0))
            return false;
        parapet_rows_note_gap(rows, column, rows->count);
        if (column > PARAPET_FIELD_Y && holds_only(buffer, rows->schema->fields[column].fallback))
            buffer->size = 0;
    }
    return true;
}
