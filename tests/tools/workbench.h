/* Scratch files, and the built programs run as a user runs them. Any failure fails the test. */
#ifndef TESTS_TOOLS_WORKBENCH_H
#define TESTS_TOOLS_WORKBENCH_H

#include "tests/server/support/process.h"

#include <cJSON.h>

#include <limits.h>

/* A suite's .init and .fini: each test then runs in an empty folder of its own. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);

#define SCRATCH_SUITE(name)                                                                        \
    TestSuite(name, .init = enter_scratch_folder, .fini = leave_scratch_folder, .timeout = 300)

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

file_path source_file(const char *relative);

/* The one file in the folder. */
file_path only_file_in(const char *folder);

void write_bytes(const char *path, const void *bytes, size_t size);

/* Writes each ' as ", so that JSON in a test is readable. */
void write_json(const char *path, const char *text);

/* A NUL follows the bytes. */
parapet_buffer read_bytes(const char *path);

typedef struct run {
    int status; /* 128 and up for a signal */
    char out[1 << 15], err[1 << 12];
} run;

/* A shell command, with the built programs on its PATH. */
run shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs the command and asserts its exit status. */
#define run_expecting(wanted, ...) checked_run(shell(__VA_ARGS__), wanted)
run checked_run(run finished, int wanted);

/* From a --json report, which must be all of the output. Keys may be nested: "a.b.0". */
double figure_in(const run *finished, const char *keys);
file_path json_in(const run *finished, const char *keys);

#endif
