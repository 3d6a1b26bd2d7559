/* The quick way past what entities nest under unknown keys, such as paths and maps. It is checked
 * as JSON, and left out of a copy that the matcher and the tokenizer then read instead:
 *
 *     {"id":7,"pos":[1,2],"path":[[3,4],[5,6]],"hits":{"t81":2}},{
 *      "id":7,"pos":[1,2],"path":[],"hits":{}},{
 *
 * The copy has the same meaning and the same mistakes, and its entities are far more alike. */
#ifndef PARAPET_PROTOCOL_READ_SKIM_H
#define PARAPET_PROTOCOL_READ_SKIM_H

#include "protocol/read/cursor.h"

#include <stddef.h>

#define PARAPET_SKIM_BYTES_MAX 65536
#define PARAPET_SKIM_LEVELS 7 /* of containers, with the entity's own, that must be allowed */

/* Copies entities for as long as it is sure of their JSON, and returns the size of the copy, which
 * has room for PARAPET_SKIM_BYTES_MAX. The cursor is after an entity's opening brace, and so again
 * afterwards. */
typedef size_t parapet_skimmer(parapet_cursor *cursor, char *copy);

/* One for each width of vector, as the matcher has. */
parapet_skimmer parapet_skim_baseline, parapet_skim_avx2, parapet_skim_avx512;

#endif
