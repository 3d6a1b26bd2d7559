/* Child processes for tests. */
#include "tests/server/support/process.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void process_start(process *child, const char *format, ...) {
    char line[2048] =
        "unset PARAPET_TOKEN PARAPET_ADMIN_TOKEN; SERVER=$PARAPET_BUILD_DIR/parapet-server; ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line), format, arguments);
    va_end(arguments);
    *child = (process){.output = memfd_create("output", MFD_CLOEXEC)};
    child->id = fork();
    if (child->id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(child->output, STDOUT_FILENO);
        dup2(child->output, STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    cr_assert_gt(child->id, 0);
}

const char *process_output(process *child) {
    ssize_t size = pread(child->output, child->text, sizeof child->text - 1, 0);
    if (size >= 0)
        child->text[size] = '\0';
    return child->text;
}

static bool has_exited(const process *child) {
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)child->id, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

const char *process_await_output(process *child, const char *part) {
    for (unsigned rounds = 0; !has_exited(child) && !strstr(process_output(child), part);)
        keep_waiting(&rounds);
    assert_has(process_output(child), part);
    return strstr(child->text, part);
}

int process_finish(process *child, int signal_number) {
    kill(child->id, signal_number);
    for (unsigned rounds = 0; !has_exited(child);)
        keep_waiting(&rounds);
    int status;
    waitpid(child->id, &status, 0);
    process_output(child);
    close(child->output);
    child->output = -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

uint64_t process_kilobytes(const process *child, const char *field) {
    char path[64], status[4096] = "";
    snprintf(path, sizeof path, "/proc/%d/status", child->id);
    FILE *file = fopen(path, "re");
    cr_assert_not_null(file);
    cr_assert_gt(fread(status, 1, sizeof status - 1, file), 0);
    fclose(file);
    assert_has(status, field);
    return strtoull(strstr(status, field) + strlen(field) + 1, NULL, 10);
}

void server_start_after(process *server, const char *prelude, const char *options) {
    static const char ready[] = "listening on tcp://127.0.0.1:";
    process_start(server, "%s exec \"$SERVER\" --port 0 --threads 2 --engine cpu %s", prelude,
                  options);
    server->port = (uint16_t)strtoul(process_await_output(server, ready) + strlen(ready), NULL, 10);
}

void server_start(process *server, const char *options) {
    server_start_after(server, "", options);
}

void server_stop(process *server) {
    int status = process_finish(server, SIGTERM);
    cr_assert_eq(status, 0, "status %d: %s", status, server->text);
}
