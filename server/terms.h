/* The terms on which clients are served: every limit, and the token. */
#ifndef PARAPET_SERVER_TERMS_H
#define PARAPET_SERVER_TERMS_H

#include "protocol/limits.h"

#include <stdbool.h>
#include <stddef.h>

typedef enum parapet_limit {
    PARAPET_LIMIT_MESSAGE_BYTES,
    PARAPET_LIMIT_DEPTH,
    PARAPET_LIMIT_CRITTERS,
    PARAPET_LIMIT_TOWERS,
    PARAPET_LIMIT_SHOTS,
    PARAPET_LIMIT_PAIRS,
    PARAPET_LIMIT_ROOMS,
    PARAPET_LIMIT_CONNECTIONS,
    PARAPET_LIMIT_MEMORY,
    PARAPET_LIMIT_HELLO_BYTES,
    PARAPET_LIMIT_HELLO_TIME,
    PARAPET_LIMIT_MESSAGE_TIME,
    PARAPET_LIMIT_REPLY_TIME,
    PARAPET_LIMIT_COUNT,
} parapet_limit;

typedef struct parapet_terms {
    parapet_limits message;
    uint64_t rooms_max, connections_max, memory_bytes_max;
    uint64_t hello_bytes_max, hello_timeout_ms; /* before a required token */
    uint64_t message_timeout_ms, reply_timeout_ms;
    const char *token; /* borrowed; NULL if none is required */
} parapet_terms;

/* The protocol's defaults, but with no limit on memory, which depends on the machine. */
parapet_terms parapet_terms_default(void);

/* The option that sets the limit, without its dashes: "max-rooms". */
const char *parapet_limit_option(parapet_limit limit);

/* Every refusal for a limit names its option. PARAPET_LIMIT_COUNT if this one names none. */
parapet_limit parapet_limit_named_in(const char *refusal);

/* Takes a time that depends only on the size of what was offered. `token` is not empty. */
bool parapet_token_matches(const char *token, const char *offered, size_t offered_size);

#endif
