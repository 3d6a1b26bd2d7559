/* Runs the examples of docs/protocol.md and assets/ticks/, and holds them against the schema. In a
 * box marked `loose` the messages are not canonical, and the schema must say so. */
#include "tests/server/support/chat.h"

#include <cJSON.h>
#include <glob.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIXED_ARGUMENTS = 3, ARGUMENTS_MAX = 256 };

/* The command line of validate.py. */
typedef struct validation {
    char *arguments[ARGUMENTS_MAX];
    size_t count;
} validation;

static void add_argument(validation *check, const char *text, size_t size) {
    cr_assert_lt(check->count + 1, ARGUMENTS_MAX);
    check->arguments[check->count] = strndup(text, size);
    cr_assert_not_null(check->arguments[check->count++]);
}

static void add_document(validation *check, const char *kind, const char *text, size_t size) {
    add_argument(check, kind, strlen(kind));
    add_argument(check, text, size);
}

static validation begin_validation(void) {
    const char *root = getenv("PARAPET_SOURCE_DIR");
    cr_assert(root && chdir(root) == 0);
    return (validation){{"/usr/bin/python3", "tests/protocol/validate.py", "protocol/schema.json"},
                        FIXED_ARGUMENTS};
}

static void run_validation(validation *check) {
    pid_t child;
    int status;
    cr_assert_gt(check->count, FIXED_ARGUMENTS);
    cr_assert_eq(posix_spawn(&child, check->arguments[0], NULL, NULL, check->arguments, environ),
                 0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(status, 0, "validate.py failed; it needs python3-jsonschema");
    while (check->count > FIXED_ARGUMENTS)
        free(check->arguments[--check->count]);
}

static char *load(const char *path) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "%s", path);
    cr_assert_gt(getdelim(&text, &capacity, '\0', file), 0);
    fclose(file);
    return text;
}

static void expect_reply(chat *talk, const char *text, size_t size) {
    cJSON *expected = cJSON_ParseWithLength(text, size);
    cJSON *got = cJSON_ParseWithLength(talk->heard.data, talk->heard.size);
    /* These two depend on the release and on who else is connected. */
    for (int i = 0; i < 4; i++)
        cJSON_DeleteItemFromObject(i % 2 ? got : expected, i / 2 ? "version" : "connections");
    cr_expect(count_lines(&talk->heard) == 1 && cJSON_Compare(expected, got, true),
              "the manual says %.*s\nbut the reply is %s", (int)size, text, talk->heard.data);
    cJSON_Delete(expected);
    cJSON_Delete(got);
}

static void send_hexadecimal(chat *talk, const char *at, const char *end) {
    for (char *next; at < end; at = next) {
        char byte = (char)strtol(at, &next, 16);
        cr_assert_gt(next, at);
        chat_feed(talk, &byte, 1);
    }
}

/* `at` is the newline before the box's first line. An indented line continues the one before. */
static void run_box(const char *at, bool is_loose, validation *check) {
    chat talk;
    parapet_terms terms = parapet_terms_default();
    terms.memory_bytes_max = UINT64_C(4) << 30;
    chat_open(&talk, terms);
    for (const char *end; at[1] != '`'; at = end) {
        const char *text = at + strlen("\n> ");
        for (end = strchr(text, '\n'); end[1] == ' ';)
            end = strchr(end + 1, '\n');
        size_t size = (size_t)(end - text);
        if (at[1] == '>') {
            talk.heard.size = 0;
            chat_feed(&talk, text, size);
            add_document(check, is_loose ? "invalid" : "message", text, size);
        } else if (at[1] == '+') {
            send_hexadecimal(&talk, text, end);
        } else {
            expect_reply(&talk, text, size);
            add_document(check, "reply", talk.heard.data, talk.heard.size);
        }
    }
    chat_close(&talk);
}

Test(manual, each_example_gets_the_reply_shown) {
    validation check = begin_validation();
    char *page = load("docs/protocol.md");
    for (const char *at = page; (at = strstr(at, "```console"));) {
        at += strlen("```console");
        run_box(strchr(at, '\n'), *at == ' ', &check);
    }
    free(page);
    run_validation(&check);
}

Test(manual, each_example_tick_finds_targets) {
    validation check = begin_validation();
    glob_t files;
    cr_assert_eq(glob("assets/ticks/*", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        chat talk;
        chat_open(&talk, parapet_terms_default());
        char *text = load(files.gl_pathv[i]);
        const char *end = NULL;
        for (const char *at = text; at[strspn(at, "\n")]; at = end) {
            cJSON *tick = cJSON_ParseWithOpts(at, &end, false);
            cr_assert_not_null(tick, "%s", files.gl_pathv[i]);
            cJSON_Delete(tick);
            add_document(&check, "message", at, (size_t)(end - at));
            talk.heard.size = 0;
            chat_feed(&talk, at, (size_t)(end - at));
            assert_has(talk.heard.data, "\"assignments\":[{");
        }
        free(text);
        chat_close(&talk);
    }
    globfree(&files);
    run_validation(&check);
}
