/* What went wrong, in words for the user. The first cause is kept: later ones follow from it. */
#ifndef TOOLS_COMMON_PROBLEM_H
#define TOOLS_COMMON_PROBLEM_H

#include <stdbool.h>

typedef struct problem {
    char text[1024]; /* empty while all is well */
} problem;

/* Control characters become '?', since the text may quote a file or a peer. */
void problem_note(problem *trouble, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Notes the problem and is false, so that a function can fail in one statement. */
#define FAIL(trouble, ...) (problem_note(trouble, __VA_ARGS__), false)
#define FAIL_MEMORY(trouble) FAIL(trouble, "out of memory")

static inline bool problem_found(const problem *trouble) {
    return trouble->text[0] != '\0';
}

/* Makes text from outside safe for a terminal, in place. */
void make_printable(char *text);

#endif
