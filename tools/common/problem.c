#include "tools/common/problem.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void make_printable(char *text) {
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            *text = '?';
}

void problem_note(problem *trouble, const char *format, ...) {
    if (problem_found(trouble))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->text, sizeof trouble->text, format, arguments);
    va_end(arguments);
    make_printable(trouble->text);
}
