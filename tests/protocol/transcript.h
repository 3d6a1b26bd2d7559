/* Reads a stream and writes down all that came of it, so that two readings can be compared. */
#ifndef PARAPET_TESTS_PROTOCOL_TRANSCRIPT_H
#define PARAPET_TESTS_PROTOCOL_TRANSCRIPT_H

#include "protocol/reader.h"

typedef struct reading {
    parapet_limits limits;
    parapet_simd simd_max;
    size_t first_bytes;   /* the size of the first read, or 0 if it is like the others */
    size_t read_bytes;    /* the size of each read, or 0 for all that is left */
    bool drops_guesses;   /* what an error guesses depends on how many bytes have come */
    bool starts_skimming; /* at each read, without waiting to find that it pays */
} reading;

static inline reading reading_default(void) {
    return (reading){.limits = parapet_limits_default(), .simd_max = PARAPET_SIMD_AVX512};
}

/* A line for each message, to be freed:
 *
 *     tick room="a" tick=1 towers=1 id=[1] x=[0] y=[0] critters=2 x=[3 9] y=[4 9] ignored="hue"
 *     bad_request: critters[0].y: missing; ...
 *
 * What is absent or default is left out, and a fatal code is followed by '!'. Each read is given an
 * allocation of exactly its size, so that a sanitizer sees any look outside it. */
char *transcribe(const char *bytes, size_t size, reading how);

#endif
