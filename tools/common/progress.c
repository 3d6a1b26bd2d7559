#include "tools/common/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

enum { REDRAW_NS = 100000000 };

progress progress_begin(void) {
    return (progress){.wanted = isatty(STDERR_FILENO), .next_ns = uv_hrtime() + REDRAW_NS};
}

void progress_show(progress *bar, double done, uint64_t count, const char *units) {
    static const char full[] = "##############################";
    if (!bar->wanted || uv_hrtime() < bar->next_ns)
        return;
    bar->next_ns = uv_hrtime() + REDRAW_NS;
    bar->drawn = true;
    done = done > 1 ? 1 : done > 0 ? done : 0;
    int width = sizeof full - 1;
    fprintf(stderr, "\r[%-*.*s] %3.0f%%  %" PRIu64 " %s\033[K", width, (int)(done * width), full,
            100 * done, count, units);
}

void progress_clear(progress *bar) {
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}
