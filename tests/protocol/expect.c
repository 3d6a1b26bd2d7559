/* Assertions shared by the reader's tests. */
#include "tests/protocol/expect.h"

#include <stdlib.h>
#include <string.h>

static char *with_quotes(const char *text) {
    char *copy = strdup(text);
    cr_assert_not_null(copy);
    for (char *at = copy; *at; at++)
        *at = *at == '\'' ? '"' : *at == '`' ? '\'' : *at;
    return copy;
}

char *transcribe_every_way(const char *bytes, size_t size, reading how) {
    reading other = how;
    other.drops_guesses = true;
    other.read_bytes = 1;
    char *dripped = transcribe(bytes, size, other);
    other.read_bytes = how.read_bytes;
    for (other.simd_max = 0; other.simd_max <= PARAPET_SIMD_AVX512; other.simd_max++) {
        char *whole = transcribe(bytes, size, other);
        cr_assert_str_eq(whole, dripped, "matcher %d read %.*s\nas  %.900s\nnot %.900s",
                         other.simd_max, (int)(size < 2000 ? size : 2000), bytes, whole, dripped);
        free(whole);
    }
    free(dripped);
    return transcribe(bytes, size, how);
}

void expect_reading(const char *json, const char *expected) {
    char *bytes = with_quotes(json), *want = with_quotes(expected);
    char *got = transcribe_every_way(bytes, strlen(bytes), reading_default());
    size_t size = strlen(want);
    cr_expect(strncmp(got, want, size) == 0 && strcmp(got + size, "\n") == 0, "%s\ngave %snot  %s",
              bytes, got, want);
    free(got);
    free(want);
    free(bytes);
}

void expect_bytes(const char *bytes, size_t size, reading how, const char *start,
                  const char *part) {
    char *want_start = with_quotes(start), *want_part = with_quotes(part);
    char *got = transcribe_every_way(bytes, size, how);
    cr_expect(strncmp(got, want_start, strlen(want_start)) == 0 && strstr(got, want_part),
              "%.*s\ngave %.900snot  %s ... %s", (int)(size < 400 ? size : 400), bytes, got,
              want_start, want_part);
    free(got);
    free(want_part);
    free(want_start);
}

void expect_refusal(const char *json, const char *start, const char *fix) {
    char *bytes = with_quotes(json);
    expect_bytes(bytes, strlen(bytes), reading_default(), start, fix);
    free(bytes);
}
