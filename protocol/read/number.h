/* A JSON number of any length, scanned in pieces into a fixed space, and its exact value. */
#ifndef PARAPET_PROTOCOL_READ_NUMBER_H
#define PARAPET_PROTOCOL_READ_NUMBER_H

#include "protocol/read/cursor.h"

#include <stdbool.h>
#include <stdint.h>

#define PARAPET_EXACT_INTEGER_MAX (INT64_C(1) << 53)

/* A point halfway between two doubles has at most 768 significant digits, so of any later ones it
 * only matters whether they are all zero. */
#define PARAPET_NUMBER_TAIL_DIGITS 768

typedef struct parapet_number {
    uint8_t state;
    bool negative, negative_exponent;
    bool is_infinite, is_nan; /* set by the caller, for a bare word */
    bool tail_is_nonzero, rest_is_nonzero;
    uint32_t tail_count;
    uint64_t head; /* the first 19 significant digits */
    int64_t shift; /* the value is about head * 10^(shift + the written exponent) */
    int64_t exponent;
    char tail[PARAPET_NUMBER_TAIL_DIGITS];
} parapet_number;

/* The cursor then starts after any minus sign. */
void parapet_number_begin(parapet_number *number, bool negative);
parapet_scan parapet_number_scan(parapet_number *number, parapet_cursor *cursor);

/* Rounded to the nearest double, and that to the nearest float32. */
float parapet_number_to_float(const parapet_number *number);

/* False unless it is whole and fits; with a point or an exponent it must be within 2^53 of 0. */
bool parapet_number_to_integer(const parapet_number *number, int64_t *integer);

#endif
