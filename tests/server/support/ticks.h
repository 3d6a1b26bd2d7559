/* Messages for tests, as text. A buffer made here ends in a NUL that its size does not count. */
#ifndef PARAPET_TESTS_SERVER_TICKS_H
#define PARAPET_TESTS_SERVER_TICKS_H

#include "protocol/buffer.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

/* Makes a string of JSON that is written as it stands. */
#define JSON(...) #__VA_ARGS__

#define PLAIN_TOWERS "\"towers\":[{\"id\":1,\"x\":0,\"y\":0,\"range\":10}]"
#define PLAIN_CRITTERS "\"critters\":[{\"id\":8,\"x\":9,\"y\":9},{\"id\":7,\"x\":3,\"y\":4}]"
#define PLAIN_TICK "{" PLAIN_TOWERS "," PLAIN_CRITTERS "}"
#define PLAIN_ANSWER "\"assignments\":[{\"tower\":1,\"critter\":7,\"distance\":5}]"

#define assert_has(text, part) assert_has_at(text, part, __FILE__, __LINE__)
void assert_has_at(const char *text, const char *part, const char *file, int line);

__attribute__((format(printf, 2, 3))) void text_add(parapet_buffer *text, const char *format, ...);
size_t count_lines(const parapet_buffer *text);

/* The number that follows `"key":`. */
uint64_t number_in(const char *json, const char *key);

uint32_t draw_below(uint64_t *state, uint32_t bound);

typedef struct match_shape {
    uint64_t seed;
    uint64_t shuffle; /* orders each list; 0 leaves the ids rising */
    uint32_t messages, towers, critters;
} match_shape;

/* Ticks of three rooms with every policy, locks and ties, among `leave`s and refused messages. */
parapet_buffer varied_match(match_shape shape);

/* A packed tick with all critters on one spot, which no index can prune. */
parapet_buffer stacked_tick(uint32_t towers, uint32_t critters, const char *policy);

#endif
