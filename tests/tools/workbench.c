#include "tests/tools/workbench.h"

#include <ftw.h>
#include <glob.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <unistd.h>

#define SCRATCH_PREFIX "parapet-test-"

static const char *setting(const char *name) {
    const char *value = getenv(name);
    cr_assert(value, "%s is not set; run the tests with tools/dev test", name);
    return value;
}

void enter_scratch_folder(void) {
    char folder[PATH_MAX], *path;
    snprintf(folder, sizeof folder, "%s/" SCRATCH_PREFIX "XXXXXX", P_tmpdir);
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    cr_assert(asprintf(&path, "%s:%s", setting("PARAPET_BUILD_DIR"), setting("PATH")) > 0);
    setenv("PATH", path, true);
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void leave_scratch_folder(void) {
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder) && strstr(basename(folder), SCRATCH_PREFIX))
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

file_path source_file(const char *relative) {
    file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", setting("PARAPET_SOURCE_DIR"), relative);
    return path;
}

file_path only_file_in(const char *folder) {
    file_path path;
    glob_t found;
    snprintf(path.text, sizeof path.text, "%s/*", folder);
    cr_assert(glob(path.text, 0, NULL, &found) == 0 && found.gl_pathc == 1, "in %s", folder);
    snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "%s", path);
}

void write_json(const char *path, const char *text) {
    char *json = strdup(text);
    cr_assert(json);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    write_bytes(path, json, strlen(json));
    free(json);
}

parapet_buffer read_bytes(const char *path) {
    parapet_buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    cr_assert(file, "%s", path);
    for (size_t got = 1; got; bytes.size += got) {
        cr_assert(parapet_buffer_reserve(&bytes, 1 << 16));
        got = fread(bytes.data + bytes.size, 1, 1 << 16, file);
    }
    bytes.data[bytes.size] = '\0';
    fclose(file);
    return bytes;
}

static void read_start(const char *path, char *text, size_t size) {
    parapet_buffer bytes = read_bytes(path);
    snprintf(text, size, "%s", bytes.data);
    parapet_buffer_release(&bytes);
}

run shell(const char *format, ...) {
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    process child;
    process_start(&child, "exec </dev/null >.out 2>.err; %s", command);
    run finished = {.status = process_finish(&child, 0)};
    read_start(".out", finished.out, sizeof finished.out);
    read_start(".err", finished.err, sizeof finished.err);
    return finished;
}

run checked_run(run finished, int wanted) {
    cr_assert_eq(finished.status, wanted, "status %d, not %d:\n%.2000s%s", finished.status, wanted,
                 finished.out, finished.err);
    return finished;
}

file_path json_in(const run *finished, const char *keys) {
    cJSON *root = cJSON_ParseWithOpts(finished->out, NULL, true), *node = root;
    file_path value;
    snprintf(value.text, sizeof value.text, "%s", keys);
    for (char *rest = value.text, *key; (key = strsep(&rest, "."));)
        node = cJSON_IsArray(node) ? cJSON_GetArrayItem(node, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(node, key);
    cr_assert(node && cJSON_PrintPreallocated(node, value.text, sizeof value.text, false),
              "no %s in: %.2000s", keys, finished->out);
    cJSON_Delete(root);
    return value;
}

double figure_in(const run *finished, const char *keys) {
    file_path value = json_in(finished, keys);
    char *end;
    double number = strtod(value.text, &end);
    cr_assert(!*end, "%s is %s", keys, value.text);
    return number;
}
