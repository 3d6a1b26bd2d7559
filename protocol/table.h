/* The storage behind a list of towers or critters: their ids, and a column for each field. */
#ifndef PARAPET_PROTOCOL_TABLE_H
#define PARAPET_PROTOCOL_TABLE_H

#include "protocol/label.h"

#define PARAPET_COLUMN_COUNT 9

typedef struct parapet_table {
    parapet_labels ids;
    parapet_buffer columns[PARAPET_COLUMN_COUNT];
} parapet_table;

#endif
