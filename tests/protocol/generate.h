/* Seeded ticks that are valid JSON, in the many ways that serializers write it. */
#ifndef PARAPET_TESTS_PROTOCOL_GENERATE_H
#define PARAPET_TESTS_PROTOCOL_GENERATE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

uint64_t random_next(uint64_t *state);

static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(random_next(state) % bound);
}

#define DECIMAL_BYTES 1024

/* A decimal within ±2^24, written in one of DECIMAL_STYLES styles. Some lie exactly on, or a hair
 * from, the point halfway between two float32s or two doubles. */
enum { DECIMAL_STYLES = 9 };
void generate_decimal(uint64_t *state, unsigned style, char text[DECIMAL_BYTES]);

/* A tick of `count` critters with ids, to be freed. `seed` decides their values and spelling, and
 * `shuffle` their order in the list; with 0 they are in the order of their numbers. */
char *generate_tick(uint64_t seed, uint32_t count, uint64_t shuffle, size_t *size);

/* A tick, to be freed, whose critters `put` writes one at a time. */
typedef void critter_writer(FILE *out, int row, uint64_t *state, const void *context);
char *generate_critters(int count, critter_writer *put, const void *context, size_t *size);

#endif
