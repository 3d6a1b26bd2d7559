/* Eight bytes of text as one integer. */
#ifndef PARAPET_PROTOCOL_READ_WORD_H
#define PARAPET_PROTOCOL_READ_WORD_H

#include "protocol/label.h"

/* All ones but for the `count` highest bytes, with no branch. The count is at most a label's. */
static inline uint64_t parapet_word_below(size_t count) {
    static const uint64_t masks[PARAPET_LABEL_BYTES_MAX + 1] = {
        UINT64_MAX,       UINT64_MAX >> 8,  UINT64_MAX >> 16, UINT64_MAX >> 24,
        UINT64_MAX >> 32, UINT64_MAX >> 40, UINT64_MAX >> 48, UINT64_MAX >> 56};
    return masks[count];
}

#endif
