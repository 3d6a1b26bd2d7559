/* Defaults that depend on the machine. */
#include "server/config.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { DEFAULT_PORT = 7420, DEFAULT_THREADS_MAX = 32 };

static unsigned count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : DEFAULT_THREADS_MAX;
}

static bool read_first_line(const char *path, char *line, int size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool has_line = fgets(line, size, file);
    fclose(file);
    if (has_line)
        line[strcspn(line, "\n")] = '\0';
    return has_line;
}

/* 0 if there is no limit. Before 1.45, libuv reads only the first version of control groups. */
static uint64_t container_memory_bytes(void) {
    char line[PATH_MAX], path[PATH_MAX + 32];
    if (!read_first_line("/proc/self/cgroup", line, sizeof line) || strncmp(line, "0::", 3) != 0)
        return uv_get_constrained_memory();
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", line + 3);
    return read_first_line(path, line, sizeof line) ? strtoull(line, NULL, 10) : 0;
}

parapet_server_config parapet_server_config_default(void) {
    unsigned cores = count_cores();
    parapet_server_config config = {
        .bind = "127.0.0.1",
        .port = DEFAULT_PORT,
        .engine = parapet_engine_config_default(),
        .threads = cores < DEFAULT_THREADS_MAX ? cores : DEFAULT_THREADS_MAX,
        .terms = parapet_terms_default(),
        .recording = recorder_config_default(),
        .web = {.port = PARAPET_HTTP_PORT_BESIDE, .connections_max = 4096, .timeout_ms = 10000},
    };
    uint64_t machine = uv_get_total_memory(), container = container_memory_bytes();
    config.terms.memory_bytes_max = (container && container < machine ? container : machine) / 4;
    return config;
}
