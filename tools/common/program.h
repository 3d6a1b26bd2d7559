/* What the command-line programs have in common: options, help, failure and exit statuses. */
#ifndef TOOLS_COMMON_PROGRAM_H
#define TOOLS_COMMON_PROGRAM_H

#include "gpu/parapet.h"
#include "tools/common/problem.h"

#include <popt.h>

enum { EXIT_GOOD = 0, EXIT_CHECK_FAILED = 1, EXIT_UNUSABLE = 2 };

typedef struct program {
    const char *name, *usage, *about, *examples;
    struct poptOption *options; /* --json, --help and --version are added */
    bool takes_file;
    char *file; /* out */
    int json;   /* out */
    problem trouble;
} program;

/* Reads the command line and, unless that was all there was to do, calls `run`. Prints the trouble,
 * if any was noted, frees the options' strings, and returns the exit status. */
int program_main(program *self, int argc, const char **argv, int run(program *, void *),
                 void *settings);

bool option_within(problem *trouble, const char *option, double value, double least, double most);

/* `name` is the --engine option, or NULL for auto. Gives NULL on failure. */
parapet_engine *engine_named(const char *name, problem *trouble);

#endif
