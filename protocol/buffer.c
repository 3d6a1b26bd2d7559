/* Growth by doubling, so that appending takes linear time. */
#include "protocol/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY_MIN = 64 };

bool parapet_buffer_grow(parapet_buffer *buffer, size_t more) {
    if (more > SIZE_MAX / 2 - buffer->size)
        return false;
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : CAPACITY_MIN;
    if (capacity < buffer->size + more)
        capacity = buffer->size + more;
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool parapet_buffer_append(parapet_buffer *buffer, const void *bytes, size_t size) {
    if (size == 0)
        return true;
    if (!parapet_buffer_reserve(buffer, size))
        return false;
    memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

void parapet_buffer_release(parapet_buffer *buffer) {
    free(buffer->data);
    *buffer = (parapet_buffer){0};
}
