/* The storage behind a list of towers or critters: their ids, and a column for each field. */
#ifndef PARAPET_PROTOCOL_TABLE_H
#define PARAPET_PROTOCOL_TABLE_H

#include "protocol/label.h"

#define PARAPET_COLUMN_COUNT 9

/* All zeros is an empty table. */
typedef struct parapet_table {
    parapet_labels ids; /* ids.count is the number of rows, even if the ids are absent */
    parapet_buffer columns[PARAPET_COLUMN_COUNT]; /* empty where every row has the default */
} parapet_table;

/* Clearing keeps the memory for the next use; releasing frees it. */
void parapet_table_clear(parapet_table *table);
void parapet_table_release(parapet_table *table);
size_t parapet_table_bytes(const parapet_table *table);

#endif
