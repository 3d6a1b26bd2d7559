/* Assertions on what the reader makes of some text, whole and a byte at a time. */
#ifndef PARAPET_TESTS_PROTOCOL_EXPECT_H
#define PARAPET_TESTS_PROTOCOL_EXPECT_H

#include "tests/protocol/transcript.h"

#include <criterion/criterion.h>

/* To spare the escapes, ' stands for " in these arguments, and ` for '. */

/* The transcript is exactly `expected` and a newline. */
void expect_reading(const char *json, const char *expected);

/* The transcript starts with `start`, and has `fix` somewhere. */
void expect_refusal(const char *json, const char *start, const char *fix);

/* The same, for bytes that are taken as they are. */
void expect_bytes(const char *bytes, size_t size, reading how, const char *start, const char *part);

/* Every width of matcher, and reads of a single byte, which it never sees, give one transcript.
 * The caller frees it. */
char *transcribe_every_way(const char *bytes, size_t size, reading how);

#endif
