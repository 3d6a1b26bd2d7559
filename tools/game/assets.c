#include "tools/game/assets.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

static const struct {
    const char *noun, *folder, *extension, *names;
} kinds[] = {
    [ASSET_MAP] = {"map", "maps", ".tmj", "classic, crossing, horde"},
    [ASSET_WAVES] = {"waves", "waves", ".json", "classic, crossing, horde"},
    [ASSET_UNITS] = {"units", "units", ".json", "standard, siege"},
};

void asset_shipped_folder(char folder[PATH_MAX]) {
    static const char *const from_program[] = {"assets/shipped", "../share/parapet"};
    char program[PATH_MAX];
    size_t size = sizeof program;
    const char *home = uv_exepath(program, &size) == 0 ? dirname(program) : NULL;
    for (size_t i = 0; home && i < sizeof from_program / sizeof *from_program; i++)
        if (snprintf(folder, PATH_MAX, "%s/%s", home, from_program[i]) < PATH_MAX &&
            access(folder, F_OK) == 0)
            return;
    snprintf(folder, PATH_MAX, "%s", PARAPET_INSTALLED_ASSETS);
}

void asset_beside(const char *referrer, const char *name, char path[PATH_MAX]) {
    const char *slash = referrer && name[0] != '/' ? strrchr(referrer, '/') : NULL;
    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - referrer) : 0,
             slash ? referrer : "", name);
}

/* Zero if `path` is something to read, or else the errno that says why not. */
static int file_error(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

bool asset_find(const char *shipped, asset_kind kind, const char *referrer, const char *name,
                char path[PATH_MAX], problem *trouble) {
    asset_beside(referrer, name, path);
    int error = file_error(path);
    if (!error)
        return true;
    snprintf(path, PATH_MAX, "%s/%s/%s%s", shipped, kinds[kind].folder, name,
             strchr(name, '.') ? "" : kinds[kind].extension);
    if (!strchr(name, '/') && !file_error(path))
        return true;
    return FAIL(trouble, "%s%s%s: %s: %s; give a file, or a name shipped in %s/%s (%s)",
                referrer ? referrer : "", referrer ? ": " : "", kinds[kind].noun, name,
                strerror(error), shipped, kinds[kind].folder, kinds[kind].names);
}
