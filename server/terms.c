/* Default limits, their names, and the comparison of tokens. */
#include "server/terms.h"

#include <string.h>

parapet_terms parapet_terms_default(void) {
    return (parapet_terms){.message = parapet_limits_default(),
                           .rooms_max = 4096,
                           .connections_max = 10000,
                           .memory_bytes_max = INT64_MAX,
                           .hello_bytes_max = 4096,
                           .hello_timeout_ms = 5000,
                           .message_timeout_ms = 60000,
                           .reply_timeout_ms = 30000};
}

const char *parapet_limit_option(parapet_limit limit) {
    static const char *const options[PARAPET_LIMIT_COUNT] = {
        [PARAPET_LIMIT_MESSAGE_BYTES] = "max-message-bytes",
        [PARAPET_LIMIT_DEPTH] = "max-depth",
        [PARAPET_LIMIT_CRITTERS] = "max-critters",
        [PARAPET_LIMIT_TOWERS] = "max-towers",
        [PARAPET_LIMIT_SHOTS] = "max-shots",
        [PARAPET_LIMIT_PAIRS] = "max-pairs",
        [PARAPET_LIMIT_ROOMS] = "max-rooms",
        [PARAPET_LIMIT_CONNECTIONS] = "max-connections",
        [PARAPET_LIMIT_MEMORY] = "max-memory",
        [PARAPET_LIMIT_HELLO_BYTES] = "max-hello-bytes",
        [PARAPET_LIMIT_HELLO_TIME] = "hello-timeout",
        [PARAPET_LIMIT_MESSAGE_TIME] = "message-timeout",
        [PARAPET_LIMIT_REPLY_TIME] = "reply-timeout",
    };
    return options[limit];
}

parapet_limit parapet_limit_named_in(const char *refusal) {
    parapet_limit limit = 0;
    while (limit < PARAPET_LIMIT_COUNT && !strstr(refusal, parapet_limit_option(limit)))
        limit++;
    return limit;
}

bool parapet_token_matches(const char *token, const char *offered, size_t offered_size) {
    size_t size = strlen(token);
    volatile size_t difference = size ^ offered_size;
    for (size_t i = 0; i < offered_size; i++)
        difference |= (unsigned char)(token[i % size] ^ offered[i]);
    return difference == 0;
}
