/* Fails each allocation in turn. The linker sends the library's calls to realloc here. */
#include "tests/protocol/expect.h"
#include "tests/protocol/generate.h"

#include <stdlib.h>
#include <string.h>

void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *failing_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

static long calls_until_failure = -1;

void *failing_realloc(void *memory, size_t size) {
    return calls_until_failure-- == 0 ? NULL : real_realloc(memory, size);
}

/* The message is followed by one that needs no memory, which must be read whatever happened. */
static void fail_each_allocation(const char *message, size_t size) {
    static const char next[] = "{\"type\":\"stats\"}";
    char *bytes = malloc(size + sizeof next);
    cr_assert_not_null(bytes);
    memcpy(mempcpy(bytes, message, size), next, sizeof next);
    size += sizeof next - 1;

    char *expected = transcribe(bytes, size, reading_default());
    int refusals = 0;
    for (long call = 0; call == 0 || calls_until_failure < 0; call++) {
        calls_until_failure = call;
        char *got = transcribe(bytes, size, reading_default());
        bool refused = strncmp(got, "overloaded: ", 12) == 0 && strstr(got, "\nstats\n");
        cr_assert(refused || strcmp(got, expected) == 0, "call %ld gave %.200s", call, got);
        refusals += refused;
        free(got);
    }
    calls_until_failure = -1;
    cr_expect_gt(refusals, 0);
    free(expected);
    free(bytes);
}

Test(allocation, a_failure_refuses_that_message_only) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        size_t size;
        char *text = generate_tick(seed, 80, seed, &size);
        fail_each_allocation(text, size);
        free(text);
    }
    static const char packed[] = "{\"packed\":{\"count\":2,\"columns\":[\"id\",\"x\",\"y\"]}}\n"
                                 "bbbbaaaaAAAABBBBCCCCDDDD";
    static const char hello[] = "{\"type\":\"hello\",\"token\":\"secret\"}";
    fail_each_allocation(packed, sizeof packed - 1);
    fail_each_allocation(hello, sizeof hello - 1);
}
