/* Where a secret comes from: never the command line, which other users can read. */
#ifndef PARAPET_SERVER_TOKEN_H
#define PARAPET_SERVER_TOKEN_H

#include "protocol/message.h"

/* Reads the file if one is named, or else the environment variable. White space around the token
 * and a byte-order mark are dropped. With no file, and the variable unset or empty, `token` is left
 * empty. Returns NULL, or static text that says what is wrong with the file or the variable. */
const char *parapet_token_load(const char *file, const char *variable,
                               char token[PARAPET_TOKEN_BYTES_MAX + 1]);

#endif
