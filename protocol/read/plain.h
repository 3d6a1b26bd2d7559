/* Plain text: the inside of a string that has no escapes, a vector at a time. This is part of the
 * matcher. */
#ifndef PARAPET_PROTOCOL_READ_PLAIN_H
#define PARAPET_PROTOCOL_READ_PLAIN_H

#include "protocol/read/lanes.h"

/* A bit for each byte that breaks UTF-8 or starts one of its rarer forms, which have more rules. */
static inline uint32_t utf8_doubts(const char *at) {
    short_bytes bytes = *(const short_bytes *)at;
    short_lanes is_due =
        (*(const short_bytes *)(at - 1) >= 0xC0) | (*(const short_bytes *)(at - 2) >= 0xE0);
    return lane_bits((is_due ^ ((bytes & 0xC0) == 0x80)) | ((bytes & 0xFE) == 0xC0) |
                     (bytes == 0xE0) | (bytes == 0xED) | (bytes >= 0xF0));
}

/* Finds the first quote, backslash or control character. Bytes past ASCII stop it too, or else it
 * gives NULL if it doubts them. Any `copy` gets the bytes that it passed, and some more. */
static inline const char *skip_plain_text(const char *text, char *copy, bool only_ascii) {
    for (size_t at = 0;; at += sizeof(short_bytes)) {
        short_bytes bytes = *(const short_bytes *)(text + at);
        if (copy)
            *(short_bytes *)(copy + at) = bytes;
        short_lanes unprintable = only_ascii ? (short_lanes)bytes < ' ' : bytes < ' ';
        uint32_t stops = lane_bits(unprintable | (bytes == '"') | (bytes == '\\'));
        if (!only_ascii && utf8_doubts(text + at) & (stops ^ (stops - 1)))
            return NULL;
        if (stops)
            return text + at + __builtin_ctz(stops);
    }
}

#endif
