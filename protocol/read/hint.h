/* Says what is wrong with bytes that are not JSON, and guesses why. */
#ifndef PARAPET_PROTOCOL_READ_HINT_H
#define PARAPET_PROTOCOL_READ_HINT_H

#include "protocol/error.h"
#include "protocol/read/cursor.h"

#include <stdint.h>

/* The cursor is at the wrong byte, which is `offset` into the stream. The guess, after the first
 * semicolon of the message, is better if the next few bytes have come too. */
void parapet_explain_bad_start(parapet_error *error, const parapet_cursor *cursor, uint64_t offset);
void parapet_explain_bad_json(parapet_error *error, const parapet_cursor *cursor, uint64_t offset,
                              uint64_t offset_in_message, const char *expected);

#endif
