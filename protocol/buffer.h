/* A growable run of bytes. All zeros is an empty buffer. */
#ifndef PARAPET_PROTOCOL_BUFFER_H
#define PARAPET_PROTOCOL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct parapet_buffer {
    char *data;
    size_t size, capacity;
} parapet_buffer;

/* The slow half of parapet_buffer_reserve. */
bool parapet_buffer_grow(parapet_buffer *buffer, size_t more);

/* Makes room for `more` bytes past `size`, and may move `data`. These two return false when memory
 * runs out, and the buffer is then as it was. */
static inline bool parapet_buffer_reserve(parapet_buffer *buffer, size_t more) {
    return (buffer->data && more <= buffer->capacity - buffer->size) ||
           parapet_buffer_grow(buffer, more);
}

bool parapet_buffer_append(parapet_buffer *buffer, const void *bytes, size_t size);

static inline bool parapet_buffer_append_text(parapet_buffer *buffer, const char *text) {
    return parapet_buffer_append(buffer, text, strlen(text));
}

/* Frees the bytes and leaves an empty buffer. */
void parapet_buffer_release(parapet_buffer *buffer);

#endif
