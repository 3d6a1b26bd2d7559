/* Error codes and messages. */
#include "protocol/error.h"

#include "protocol/print.h"

#include <stdarg.h>
#include <stdio.h>

void parapet_error_set(parapet_error *error, parapet_error_code code, bool fatal,
                       const char *format, ...) {
    char text[sizeof error->message + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t size = parapet_whole_characters(text, strlen(text), sizeof error->message - 1);
    memcpy(error->message, text, size);
    error->message[size] = '\0';
    error->code = code;
    error->fatal = fatal;
}

const char *parapet_error_code_name(parapet_error_code code) {
    static const char *const names[PARAPET_ERROR_CODE_COUNT] = {
        [PARAPET_ERROR_NONE] = "none",
        [PARAPET_ERROR_BAD_REQUEST] = "bad_request",
        [PARAPET_ERROR_NO_TOWERS] = "no_towers",
        [PARAPET_ERROR_BAD_JSON] = "bad_json",
        [PARAPET_ERROR_TOO_LARGE] = "too_large",
        [PARAPET_ERROR_OVERLOADED] = "overloaded",
        [PARAPET_ERROR_UNAUTHORIZED] = "unauthorized",
        [PARAPET_ERROR_TIMEOUT] = "timeout",
        [PARAPET_ERROR_SHUTTING_DOWN] = "shutting_down",
    };
    return names[code];
}
