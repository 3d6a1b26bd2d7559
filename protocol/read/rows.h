/* A table while its list is read. A column exists only once some row has a value for it, and is
 * filled with the default wherever a row has none. */
#ifndef PARAPET_PROTOCOL_READ_ROWS_H
#define PARAPET_PROTOCOL_READ_ROWS_H

#include "protocol/read/field.h"

typedef struct parapet_rows {
    const parapet_schema *schema;
    parapet_table *table;
    uint32_t count, count_max;
    uint32_t first_gap[PARAPET_COLUMN_COUNT]; /* once closed: the first row without, or count */
} parapet_rows;

void parapet_rows_begin(parapet_rows *rows, const parapet_schema *schema, parapet_table *table,
                        uint32_t count_max);

/* Space for the column's next `more` cells, from row `count` on. NULL when memory runs out. */
parapet_cell *parapet_rows_reserve(parapet_rows *rows, unsigned column, uint32_t more);

static inline void parapet_rows_commit(parapet_rows *rows, unsigned column, uint32_t more) {
    rows->table->columns[column].size += more * sizeof(parapet_cell);
}

/* Notes that `row` has the column's default for want of a value. */
static inline void parapet_rows_note_gap(parapet_rows *rows, unsigned column, uint32_t row) {
    if (row < rows->first_gap[column])
        rows->first_gap[column] = row;
}

/* Completes the columns, and empties the optional ones that hold only the default. False when
 * memory runs out. */
bool parapet_rows_close(parapet_rows *rows);

/* NULL if the column is empty. */
static inline void *parapet_column(const parapet_table *table, unsigned column) {
    return table->columns[column].size ? table->columns[column].data : NULL;
}

#endif
