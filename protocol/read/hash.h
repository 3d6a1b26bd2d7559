/* FNV-1a, for remembering keys without their text. Two that collide cost only a hint or time. */
#ifndef PARAPET_PROTOCOL_READ_HASH_H
#define PARAPET_PROTOCOL_READ_HASH_H

#include <stddef.h>
#include <stdint.h>

#define PARAPET_HASH_START UINT64_C(0xCBF29CE484222325)

static inline uint64_t parapet_hash_more(uint64_t hash, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)bytes[i]) * UINT64_C(0x100000001B3);
    return hash;
}

#endif
