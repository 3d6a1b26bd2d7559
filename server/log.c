/* Each line is one write, so that the lines of different threads do not mix. */
#include "server/log.h"

#include <stdarg.h>
#include <stdio.h>

void parapet_log(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "parapet-server: %s\n", line);
}
