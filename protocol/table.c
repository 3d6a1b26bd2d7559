/* A table's memory. */
#include "protocol/table.h"

void parapet_table_clear(parapet_table *table) {
    parapet_labels_clear(&table->ids);
    for (size_t i = 0; i < PARAPET_COLUMN_COUNT; i++)
        table->columns[i].size = 0;
}

void parapet_table_release(parapet_table *table) {
    parapet_labels_release(&table->ids);
    for (size_t i = 0; i < PARAPET_COLUMN_COUNT; i++)
        parapet_buffer_release(&table->columns[i]);
}

size_t parapet_table_bytes(const parapet_table *table) {
    size_t bytes = parapet_labels_bytes(&table->ids);
    for (size_t i = 0; i < PARAPET_COLUMN_COUNT; i++)
        bytes += table->columns[i].capacity;
    return bytes;
}
