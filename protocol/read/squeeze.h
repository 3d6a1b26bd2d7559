/* Sort keys for many strings. Text uses few of a byte's values, and in some places only one. So
 * each place that varies becomes a digit, whose base is the number of values that occur there.
 * That makes hexadecimal as even as random bits and a counter in decimal nearly dense, and it steps
 * over prefixes and dashes. */
#ifndef PARAPET_PROTOCOL_READ_SQUEEZE_H
#define PARAPET_PROTOCOL_READ_SQUEEZE_H

#include "protocol/read/keys.h"

#define PARAPET_SQUEEZE_ROWS_MIN 128

/* As parapet_keys_make, with keys of at most `bits_max` bits, which is 16 or more. False, having
 * changed nothing, if it finds no two strings to differ. */
bool parapet_keys_squeeze(parapet_keys *keys, const parapet_labels *ids, int bits_max);

#endif
