#include "server/machine.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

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

uint64_t parapet_machine_memory_bytes(void) {
    uint64_t machine = uv_get_total_memory(), container = container_memory_bytes();
    return container && container < machine ? container : machine;
}
