/* Ids as unsigned 64-bit keys of the same order, which is what the sort works on. */
#ifndef PARAPET_PROTOCOL_READ_KEYS_H
#define PARAPET_PROTOCOL_READ_KEYS_H

#include "protocol/label.h"

/* A key for each of some rows. A lesser key means a lesser id, but strings may share a key. */
typedef struct parapet_keys {
    uint32_t *rows;
    uint64_t *keys;
    size_t count;
    uint64_t min, max;
    size_t depth; /* strings that share a key agree before this byte; never past a label's limit */
} parapet_keys;

/* Whether each id is greater than the one before, as absent ids are. */
bool parapet_ids_ascend(const parapet_labels *ids);

/* Makes the keys, and moves the depth on if it can. All are equal only if all the ids are. */
void parapet_keys_make(parapet_keys *keys, const parapet_labels *ids);

/* Sorted rows' strings lie all over memory, and many small ties would wait for each in turn. This
 * asks for those of some rows from number `first` on, and returns the number after them. */
size_t parapet_keys_prefetch(const parapet_keys *keys, const parapet_labels *ids, size_t first);

#endif
