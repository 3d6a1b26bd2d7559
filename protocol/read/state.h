/* All that decides what the tokenizer makes of the bytes after a comma in a list, as one word. */
#ifndef PARAPET_PROTOCOL_READ_STATE_H
#define PARAPET_PROTOCOL_READ_STATE_H

#include "protocol/read/field.h"

/* Zero is between two entities. From the lowest bit up it holds:
 *
 *     a count of rows and a flag, which are the matcher's own;
 *     four sets of fields, as parapet_entity has them: named, given, and the same for axes;
 *     the place: where in a position the comma is, and a 1 followed by a bit for each container
 *     around it, set for an object. */
typedef uint64_t parapet_state;

enum {
    PARAPET_STATE_NAMED = 16,
    PARAPET_STATE_GIVEN = PARAPET_STATE_NAMED + PARAPET_FIELD_COUNT,
    PARAPET_STATE_NAMED_AXES = PARAPET_STATE_GIVEN + PARAPET_FIELD_COUNT,
    PARAPET_STATE_GIVEN_AXES = PARAPET_STATE_NAMED_AXES + 3,
    PARAPET_STATE_PLACE = PARAPET_STATE_GIVEN_AXES + 3,
    PARAPET_STATE_CONTAINERS = PARAPET_STATE_PLACE + 3,
    PARAPET_STATE_CONTAINERS_MAX = 63 - PARAPET_STATE_CONTAINERS,
};

#define PARAPET_STATE_ROWS_MASK UINT64_C(0x7FFF)
#define PARAPET_STATE_WITH_CARE UINT64_C(0x8000) /* expected by a segment of several commas */
#define PARAPET_STATE_PLACE_MASK (UINT64_MAX << PARAPET_STATE_PLACE)

#endif
