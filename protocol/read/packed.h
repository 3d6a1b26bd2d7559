/* Packed critters: a header in the JSON, and after the message's closing brace
 *
 *     '\n', then for each named column, `count` little-endian 4-byte values. */
#ifndef PARAPET_PROTOCOL_READ_PACKED_H
#define PARAPET_PROTOCOL_READ_PACKED_H

#include "protocol/read/rows.h"

/* All zeros is a message without one. */
typedef struct parapet_packed {
    bool present, has_count, has_columns, has_newline, has_unordered_ids;
    uint8_t key, named_keys;
    uint8_t column_count, columns_read;
    uint8_t fields[PARAPET_FIELD_COUNT]; /* in the order sent */
    uint32_t named_fields;
    uint32_t count, cells_read;          /* of one column */
    char cut_cell[sizeof(parapet_cell)]; /* the start of a value that a read cut short */
    uint8_t cut_size;
} parapet_packed;

/* Takes each token of the value of the key `packed`, unless that is null. Mistakes here are fatal,
 * since they leave the start of the next message unknown. */
void parapet_packed_take(parapet_packed *packed, parapet_message *message,
                         const parapet_token *token);

/* Checks the header once the JSON has ended. `bytes_left` is what the message may still take. */
void parapet_packed_check(const parapet_packed *packed, parapet_message *message,
                          uint64_t bytes_left);

/* Reads the columns into the rows, or skips them if the message is refused. True when the message
 * has ended. */
bool parapet_packed_read(parapet_packed *packed, parapet_message *message, parapet_rows *rows,
                         parapet_cursor *cursor);

#endif
