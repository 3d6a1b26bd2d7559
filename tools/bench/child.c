#include "tools/bench/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *path_of(const bench *owner, const char *program, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", owner->folder, program);
    return path;
}

bool child_exists(const bench *owner, const char *program) {
    return access(path_of(owner, program, (char[PATH_MAX]){0}), X_OK) == 0;
}

bool child_start(child *self, bench *owner, const char *const arguments[], FILE *input,
                 bool quiet) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(owner->trouble, "%s: %s", arguments[0], strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (input)
        posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    if (quiet)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    self->output = fdopen(ends[0], "r");
    int error = self->output
                    ? posix_spawn(&self->pid, path_of(owner, arguments[0], (char[PATH_MAX]){0}),
                                  &actions, NULL, (char *const *)arguments, environ)
                    : errno;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0)
        return true;
    if (self->output)
        fclose(self->output);
    else
        close(ends[0]);
    return FAIL(owner->trouble, "%s: %s", arguments[0], strerror(error));
}

bool child_finish(child *self) {
    int status;
    fclose(self->output);
    return waitpid(self->pid, &status, 0) == self->pid && status == 0;
}
