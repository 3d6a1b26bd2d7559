/* Why a message was refused, as its sender is told. */
#ifndef PARAPET_PROTOCOL_ERROR_H
#define PARAPET_PROTOCOL_ERROR_H

#include <stdbool.h>

typedef enum parapet_error_code {
    PARAPET_ERROR_NONE,
    PARAPET_ERROR_BAD_REQUEST,
    PARAPET_ERROR_NO_TOWERS,
    PARAPET_ERROR_BAD_JSON,
    PARAPET_ERROR_TOO_LARGE,
    PARAPET_ERROR_OVERLOADED,
    PARAPET_ERROR_UNAUTHORIZED,
    PARAPET_ERROR_TIMEOUT,
    PARAPET_ERROR_SHUTTING_DOWN,
    PARAPET_ERROR_CODE_COUNT,
} parapet_error_code;

typedef struct parapet_error {
    parapet_error_code code;
    bool fatal;        /* the connection closes after the reply */
    char message[512]; /* UTF-8, in which a client's text is quoted and escaped as in JSON */
} parapet_error;

/* Too long a message is cut between characters. */
__attribute__((format(printf, 4, 5))) void parapet_error_set(parapet_error *error,
                                                             parapet_error_code code, bool fatal,
                                                             const char *format, ...);

/* The code as the wire spells it: "bad_request". */
const char *parapet_error_code_name(parapet_error_code code);

#endif
