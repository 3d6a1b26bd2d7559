/* How much one message may ask for. An error names the server option in each comment. */
#ifndef PARAPET_PROTOCOL_LIMITS_H
#define PARAPET_PROTOCOL_LIMITS_H

#include <stdint.h>

#define PARAPET_PROTOCOL_VERSION 1

/* The most that depth_max may be; critters and towers have their ceilings in gpu/parapet.h. */
#define PARAPET_DEPTH_CEILING 1024U

typedef struct parapet_limits {
    uint64_t message_bytes_max; /* --max-message-bytes; packed columns count */
    uint64_t pairs_max;         /* --max-pairs: towers times critters */
    uint32_t critters_max;      /* --max-critters */
    uint32_t towers_max;        /* --max-towers */
    uint32_t shots_max;         /* --max-shots: of all of a tick's towers together */
    uint32_t depth_max;         /* --max-depth; the message's own braces are the first level */
} parapet_limits;

static inline parapet_limits parapet_limits_default(void) {
    return (parapet_limits){.message_bytes_max = 256U << 20,
                            .pairs_max = 1ULL << 35,
                            .critters_max = 1U << 22,
                            .towers_max = 1U << 18,
                            .shots_max = 1U << 18,
                            .depth_max = 64};
}

#endif
