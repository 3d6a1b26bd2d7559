/* Putting a table's rows in id order. */
#ifndef PARAPET_PROTOCOL_READ_ORDER_H
#define PARAPET_PROTOCOL_READ_ORDER_H

#include "protocol/table.h"

typedef enum parapet_sort_status {
    PARAPET_SORTED,
    PARAPET_SORT_FOUND_TWINS,
    PARAPET_SORT_OUT_OF_MEMORY,
} parapet_sort_status;

/* Sorts at least two rows of 4-byte cells, in time linear in the bytes of their ids. `space` is
 * scratch. On failure the table is as it was; `twins` are two rows that have the same id. */
parapet_sort_status parapet_sort_rows(parapet_table *table, parapet_buffer *space,
                                      uint32_t twins[2]);

#endif
