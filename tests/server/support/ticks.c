/* What an entity holds depends on its id and not on its place, so a shuffle changes only order. */
#include "tests/server/support/ticks.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void assert_has_at(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part))
        cr_assert_fail("%s:%d: expected %s in: %.600s", file, line, part,
                       text ? text : "(nothing)");
}

void text_add(parapet_buffer *text, const char *format, ...) {
    enum { PIECE_BYTES_MAX = 1024 };
    if (!parapet_buffer_reserve(text, PIECE_BYTES_MAX))
        abort();
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text->data + text->size, PIECE_BYTES_MAX, format, arguments);
    va_end(arguments);
    if (size >= PIECE_BYTES_MAX)
        abort();
    text->size += (size_t)size;
}

size_t count_lines(const parapet_buffer *text) {
    size_t lines = 0;
    for (size_t i = 0; i < text->size; i++)
        lines += text->data[i] == '\n';
    return lines;
}

uint64_t number_in(const char *json, const char *key) {
    char quoted[64];
    int size = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    assert_has(json, quoted);
    return strtoull(strstr(json, quoted) + size, NULL, 10);
}

uint32_t draw_below(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

static void add_tower(parapet_buffer *text, uint64_t *state) {
    static const char *const policies[] = {"nearest",   "farthest", "first", "last",
                                           "strongest", "weakest",  "random"};
    text_add(text, "\"policy\":\"%s\",", policies[draw_below(state, 7)]);
    text_add(text, "\"range\":%u,", 4 + draw_below(state, 20));
    text_add(text, "\"shots\":%u,", draw_below(state, 4));
    text_add(text, "\"lock\":%s", draw_below(state, 3) ? "true" : "false");
}

static void add_critter(parapet_buffer *text, uint64_t *state) {
    text_add(text, "\"hp\":%u,", draw_below(state, 5));
    text_add(text, "\"progress\":%u,", draw_below(state, 4));
    text_add(text, "\"priority\":%d", draw_below(state, 8) == 0);
}

static void add_list(parapet_buffer *text, uint32_t count, uint64_t seed, uint64_t *shuffle,
                     void (*add_fields)(parapet_buffer *, uint64_t *)) {
    uint32_t *ids = calloc(count + 1, sizeof *ids);
    if (!ids)
        abort();
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = *shuffle ? draw_below(shuffle, i + 1) : i;
        ids[i] = ids[other];
        ids[other] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t state = (seed + ids[i]) * 0x9E3779B97F4A7C15U;
        state ^= state >> 29;
        text_add(text, "%s{\"id\":%u,\"x\":%u,", i ? "," : "", ids[i], draw_below(&state, 24));
        text_add(text, "\"y\":%u,", draw_below(&state, 24));
        add_fields(text, &state);
        text_add(text, "}");
    }
    free(ids);
}

parapet_buffer varied_match(match_shape shape) {
    parapet_buffer text = {0};
    for (uint32_t i = 0; i < shape.messages; i++) {
        uint32_t kind = i == 0 ? 2 : draw_below(&shape.seed, 24);
        text_add(&text, "{\"room\":%u,", draw_below(&shape.seed, 3));
        if (kind < 2) {
            text_add(&text, "%s}\n", kind ? "\"type\":\"leave\"" : "\"critters\":[{\"x\":1}]");
            continue;
        }
        if (kind < 12) {
            text_add(&text, "\"towers\":[");
            add_list(&text, shape.towers - kind % 2, shape.seed, &shape.shuffle, add_tower);
            text_add(&text, "],");
        }
        text_add(&text, "\"critters\":[");
        add_list(&text, shape.critters - kind % 3, ~shape.seed, &shape.shuffle, add_critter);
        text_add(&text, "]}\n");
    }
    return text;
}

parapet_buffer stacked_tick(uint32_t towers, uint32_t critters, const char *policy) {
    parapet_buffer text = {0};
    text_add(&text, "{\"towers\":[");
    for (uint32_t i = 0; i < towers; i++)
        text_add(&text, "%s{\"x\":3,\"y\":4,\"policy\":\"%s\"}", i ? "," : "", policy);
    text_add(&text, "],\"packed\":{\"count\":%u,\"columns\":[\"x\",\"y\"]}}\n", critters);
    size_t column_bytes = 2 * sizeof(float) * critters;
    if (!parapet_buffer_reserve(&text, column_bytes + 1))
        abort();
    memset(text.data + text.size, 0, column_bytes + 1);
    text.size += column_bytes;
    return text;
}
