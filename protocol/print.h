/* JSON's scalars as text. Each function returns the end of what it wrote, and adds no NUL. */
#ifndef PARAPET_PROTOCOL_PRINT_H
#define PARAPET_PROTOCOL_PRINT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A number needs this much room, of which the part past its end is left with no meaning. */
#define PARAPET_PRINT_NUMBER_BYTES 32

#define PARAPET_PRINT_LITERAL(out, text) ((char *)mempcpy(out, text, sizeof(text) - 1))

char *parapet_print_integer(char *out, int64_t value);

/* Takes a value from 0 up to 10^8, and writes at most nine digits that read back as the same
 * float32, whether or not they pass through a double. */
char *parapet_print_distance(char *out, float value);

/* Takes UTF-8, and writes at most 6 * size + 2 bytes, with the quotes. */
char *parapet_print_string(char *out, const char *text, size_t size);

/* The length of the longest start of UTF-8 `text` that has whole characters and fits `size_max`. */
size_t parapet_whole_characters(const char *text, size_t size, size_t size_max);

#endif
