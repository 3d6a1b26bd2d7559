/* One pass checks the text and marks the brackets of the entities' values. A second copies what
 * lies outside them. */
#include "protocol/read/skim.h"

#include "protocol/read/grammar.h"

#include <sys/param.h>

/* Each check runs over a stripe before the next does, so that the processor can overlap vectors.
 * The steps are not inlined, so that each has the registers to itself. */
enum { STRIPE_VECTORS = 8 };

enum { COPY_STEP = sizeof(lanes), PREFETCH_BYTES = 4096 };

/* Zeros stand for the bytes past the end, and are doubtful. */
__attribute__((noinline)) static void load_stripe(const char *text, size_t size, size_t vectors,
                                                  planes *stripe) {
    for (size_t i = 0, at = 0; i < vectors; i++, at += STREAM_BYTES) {
        for (size_t line = 0; line < STREAM_BYTES; line += 64)
            __builtin_prefetch(text + at + line + PREFETCH_BYTES);
        if (at + STREAM_BYTES <= size) {
            make_planes(text + at, &stripe[i]);
            continue;
        }
        char last[STREAM_BYTES] = {0};
        make_planes(memcpy(last, text + at, size - at), &stripe[i]);
    }
}

__attribute__((noinline)) static void check_stripe(const planes *stripe, size_t vectors,
                                                   findings *restrict found,
                                                   carries *restrict carry) {
    for (size_t i = 0; i < vectors; i++)
        check_strings(&stripe[i], &found[i], carry);
    for (size_t i = 0; i < vectors; i++)
        check_tokens(&stripe[i], &found[i], carry);
    for (size_t i = 0; i < vectors; i++)
        count_levels(&found[i], carry);
    for (size_t i = 0; i < vectors; i++)
        check_containers(&found[i], carry);
}

/* A bit for each byte of the text. */
typedef struct outline {
    _Alignas(lanes) uint64_t entities[PARAPET_SKIM_BYTES_MAX / 64];
    _Alignas(lanes) uint64_t edges[PARAPET_SKIM_BYTES_MAX / 64];
} outline;

static size_t first_bit(lanes bits) {
    size_t lane = 0;
    while (!bits[lane])
        lane++;
    return 64 * lane + (size_t)__builtin_ctzll(bits[lane]);
}

/* Returns how many bytes come before the first doubt. */
static size_t check_text(const char *text, size_t size, outline *out) {
    carries carry = {0};
    for (size_t at = 0; at < size;) {
        planes stripe[STRIPE_VECTORS];
        findings found[STRIPE_VECTORS];
        size_t vectors = MIN(howmany(size - at, STREAM_BYTES), STRIPE_VECTORS);
        load_stripe(text + at, size - at, vectors, stripe);
        check_stripe(stripe, vectors, found, &carry);
        for (size_t i = 0; i < vectors; i++, at += STREAM_BYTES) {
            *(lanes *)&out->entities[at / 64] = found[i].entities;
            *(lanes *)&out->edges[at / 64] = found[i].edges;
            if (any_lane(found[i].doubtful))
                return at + first_bit(found[i].doubtful);
        }
    }
    return size;
}

/* The place of the last entity's brace before `end`. The text starts with one. */
static size_t last_entity(const outline *marks, size_t end) {
    size_t word = (end - 1) / 64;
    uint64_t bits = marks->entities[word] & UINT64_MAX >> -end % 64;
    while (!bits)
        bits = marks->entities[--word];
    return 64 * word + 63 - (size_t)__builtin_clzll(bits);
}

/* Whether the key that ends at `quote`, and has no escapes, is the name. */
static inline bool key_is(const char *quote, const char *name) {
    const char *at = quote - 1;
    for (size_t left = strlen(name); left > 0; at--) {
        if (*at != '_' && (*at | CASE_BIT) != name[--left])
            return false;
    }
    while (*at == '_')
        at--;
    return *at == '"';
}

static inline bool is_position(const char *value) {
    const char *quote = value - 2;
    while (*quote != '"')
        quote--;
    return key_is(quote, "pos") || key_is(quote, "position");
}

/* Reads and writes up to COPY_STEP bytes more. */
static inline char *copy_run(char *out, const char *from, const char *end) {
    ptrdiff_t at = 0;
    do
        memcpy(out + at, from + at, COPY_STEP);
    while ((at += COPY_STEP) < end - from);
    return out + (end - from);
}

/* Copies from after the first brace to the one at `last`. The edges come in pairs. */
__attribute__((noinline)) static char *copy_outside(const char *text, size_t last, outline *marks,
                                                    char *out) {
    enum { EDGES = 256 };
    int32_t edges[EDGES + 64 + 8], *end = edges;
    const char *from = text + 1;
    marks->edges[last / 64] &= ~(UINT64_MAX << last % 64);
    for (size_t at = 0; at <= last;) {
        for (; at <= last && end < edges + EDGES; at += 64)
            end = append_places(end, marks->edges[at / 64], (int32_t)at);
        const int32_t *pair = edges;
        for (; pair + 1 < end; pair += 2) {
            if (is_position(text + pair[0]))
                continue;
            out = copy_run(out, from, text + pair[0] + 1);
            from = text + pair[1];
        }
        end = pair < end ? mempcpy(edges, pair, sizeof *pair) : edges;
    }
    return copy_run(out, from, text + last + 1);
}

size_t PARAPET_SKIMMER(parapet_cursor *cursor, char *copy) {
    const char *text = cursor->at - 1;
    size_t size = MIN((size_t)(cursor->end - text), PARAPET_SKIM_BYTES_MAX);
    if (size <= COPY_STEP)
        return 0;
    outline marks;
    size_t sure = check_text(text, size - COPY_STEP, &marks);
    size_t last = sure ? last_entity(&marks, MIN(sure, size - COPY_STEP)) : 0;
    cursor->at += last;
    return (size_t)(copy_outside(text, last, &marks, copy) - copy);
}
