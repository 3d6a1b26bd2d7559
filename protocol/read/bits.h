/* Text as streams of bits, with one for each byte, so that a vector holds a fact about hundreds of
 * bytes. This is part of the skimmer. A function that looks back keeps what it needs of the last
 * vector in `carry`, which starts as zeros. */
#ifndef PARAPET_PROTOCOL_READ_BITS_H
#define PARAPET_PROTOCOL_READ_BITS_H

#include "protocol/read/lanes.h"

enum { STREAM_BYTES = 64 * LANES };

/* A stream for each bit of a byte. */
typedef struct planes {
    lanes bits[8];
} planes;

static inline void make_planes(const char *text, planes *out) {
    for (size_t at = 0; at < STREAM_BYTES; at += VECTOR_BYTES) {
        lanes_u16 bytes;
        memcpy(&bytes, text + at, sizeof bytes);
#pragma GCC unroll 8
        for (int bit = 0; bit < 8; bit++) {
#if VECTOR_BYTES == 64
            uint64_t set = _mm512_movepi8_mask((__m512i)(bytes << (7 - bit)));
#else
            uint32_t set = lane_bits((short_lanes)(bytes << (7 - bit)) < 0);
#endif
            memcpy((char *)&out->bits[bit] + at / 8, &set, VECTOR_BYTES / 8);
        }
    }
}

/* The bytes that equal `byte`, in all but the bits of `ignored`. The compiler shares the halves. */
__attribute__((always_inline)) static inline lanes like(const planes *text, uint8_t byte,
                                                        uint8_t ignored) {
    lanes differ[2] = {0};
#pragma GCC unroll 8
    for (int bit = 0; bit < 8; bit++) {
        if (!(ignored >> bit & 1))
            differ[bit / 4] |= byte >> bit & 1 ? ~text->bits[bit] : text->bits[bit];
    }
    return ~(differ[0] | differ[1]);
}

__attribute__((always_inline)) static inline lanes is(const planes *text, uint8_t byte) {
    return like(text, byte, 0);
}

/* Moves each lane up by 1, 2 or 4, and fills in from the end of `before`. */
__attribute__((always_inline)) static inline lanes move_lanes(lanes before, lanes now, int count) {
#if VECTOR_BYTES == 64
    return (lanes)(count == 1   ? _mm512_alignr_epi64((__m512i)now, (__m512i)before, 7)
                   : count == 2 ? _mm512_alignr_epi64((__m512i)now, (__m512i)before, 6)
                                : _mm512_alignr_epi64((__m512i)now, (__m512i)before, 4));
#elif VECTOR_BYTES == 32
    __m256i by_two = _mm256_permute2x128_si256((__m256i)before, (__m256i)now, 0x21);
    return (lanes)(count == 1 ? _mm256_alignr_epi8((__m256i)now, by_two, 8) : by_two);
#else
    return (lanes){before[count], now[0]};
#endif
}

static inline lanes lanes_before(lanes bits, lanes *carry) {
    lanes before = move_lanes(*carry, bits, 1);
    *carry = bits;
    return before;
}

/* The bytes that follow the marked ones. */
static inline lanes after(lanes marks, lanes *carry) {
#if VECTOR_BYTES == 64
    return (lanes)_mm512_shldi_epi64((__m512i)marks, (__m512i)lanes_before(marks, carry), 1);
#else
    return marks << 1 | lanes_before(marks, carry) >> 63;
#endif
}

/* Moves each mark that starts a run to the byte after it. A run that fills a lane is doubtful. */
static inline lanes past(lanes marks, lanes runs, lanes *carry, lanes *doubtful) {
    lanes sum = runs + (marks & runs);
    *doubtful |= (runs & ~(runs + 1)) >> 63;
    return ((sum + (lanes_before(runs & ~sum, carry) >> 63)) | marks) & ~runs;
}

/* The bytes from each odd mark up to, but not with, the next. */
__attribute__((always_inline)) static inline lanes between(lanes marks, lanes *carry) {
#if VECTOR_BYTES == 64
    const __m512i ones = _mm512_set1_epi8(-1);
    marks = X86(unpacklo_epi64, _mm512_clmulepi64_epi128((__m512i)marks, ones, 0),
                _mm512_clmulepi64_epi128((__m512i)marks, ones, 1));
#else
#pragma GCC unroll 6
    for (int step = 1; step < 64; step *= 2)
        marks ^= marks << step;
#endif
    lanes own = (lanes)((lanes_i64)marks >> 63), odd = own;
#pragma GCC unroll 3
    for (int step = 1; step < LANES; step *= 2)
        odd ^= move_lanes((lanes){0}, odd, step);
    marks ^= own ^ odd ^ *carry;
    *carry ^= odd[LANES - 1];
    return marks;
}

#endif
