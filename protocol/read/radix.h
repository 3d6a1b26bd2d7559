/* Sorting 64-bit numbers, in linear time however they are spread. */
#ifndef PARAPET_PROTOCOL_READ_RADIX_H
#define PARAPET_PROTOCOL_READ_RADIX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int parapet_bit_width(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

/* Two numbers tie if they differ only below bit `low`. Those must be in order already, and no two
 * may be equal. `spare` has room for as many numbers. Returns whether any tie. */
bool parapet_radix_sort(uint64_t *numbers, size_t count, int low, uint64_t *spare);

typedef struct parapet_tie {
    size_t start, count;
} parapet_tie;

/* Moves on to the next two or more neighbours that tie, if there are any. Start from all zeros. */
static inline bool parapet_next_tie(const uint64_t *numbers, size_t count, int low,
                                    parapet_tie *tie) {
    uint64_t step = UINT64_C(1) << low;
    size_t at = tie->start + tie->count + 1;
    while (at < count && (numbers[at] ^ numbers[at - 1]) >= step)
        at++;
    tie->start = at - 1;
    while (at < count && (numbers[at] ^ numbers[at - 1]) < step)
        at++;
    tie->count = at - tie->start;
    return tie->count > 1;
}

#endif
