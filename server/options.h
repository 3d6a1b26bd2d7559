/* parapet-server's command line and environment. */
#ifndef PARAPET_SERVER_OPTIONS_H
#define PARAPET_SERVER_OPTIONS_H

#include "protocol/message.h"
#include "server/config.h"

typedef enum parapet_options_outcome {
    PARAPET_OPTIONS_SERVE,
    PARAPET_OPTIONS_DONE, /* the help or the version was printed */
    PARAPET_OPTIONS_BAD,  /* the reason was logged */
} parapet_options_outcome;

/* Owns the strings that `config` borrows, so it must stay in place. */
typedef struct parapet_options {
    parapet_server_config config;
    char *bind, *token_file, *record;
    parapet_buffer origins;
    char token[PARAPET_TOKEN_BYTES_MAX + 1], admin_token[PARAPET_TOKEN_BYTES_MAX + 1];
} parapet_options;

/* Release the options whatever the outcome. */
parapet_options_outcome parapet_options_read(parapet_options *options, int argc, const char **argv);
void parapet_options_release(parapet_options *options);

#endif
