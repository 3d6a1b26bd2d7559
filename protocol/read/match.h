/* The quick way through a list: reading many entities of a known shape, or of known
 * segments, at once. */
#ifndef PARAPET_PROTOCOL_READ_MATCH_H
#define PARAPET_PROTOCOL_READ_MATCH_H

#include "protocol/read/segments.h"

#define PARAPET_MATCH_ROWS_MAX 64U

typedef struct parapet_match {
    const parapet_shape *shape; /* NULL to go by the segments */
    const parapet_segments *segments;
    parapet_label_kind id_kind; /* of whichever is used */
    parapet_rows *rows;
    parapet_token *scratch;
    const char *first_byte; /* of this read: nothing before it may be looked at */
    parapet_cursor *cursor; /* after an entity's opening brace, and so again afterwards */
    /* At least 1. With a shape it is at most PARAPET_MATCH_ROWS_MAX, and a limit. Segments go on to
     * the end of a batch, as far as the rows have room. */
    uint32_t wanted;
} parapet_match;

/* Adds the entities at the cursor to the rows, for as long as they are as learned and are valid,
 * and returns how many. It judges nothing: whatever it leaves, the tokenizer reads. */
typedef uint32_t parapet_matcher(const parapet_match *match);

/* One source, compiled for each width of vector. The last two exist only on x86-64. */
parapet_matcher parapet_match_baseline, parapet_match_avx2, parapet_match_avx512;

#endif
