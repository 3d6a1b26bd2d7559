/* Picks the matcher and the skimmer at run time. */
#ifndef PARAPET_PROTOCOL_READ_DISPATCH_H
#define PARAPET_PROTOCOL_READ_DISPATCH_H

#include "protocol/read/match.h"
#include "protocol/read/skim.h"

typedef struct parapet_quick_ways {
    parapet_matcher *matcher;
    parapet_skimmer *skimmer;
} parapet_quick_ways;

/* The widest that this processor runs, up to `simd_max`. */
parapet_quick_ways parapet_choose_quick_ways(parapet_simd simd_max);

#endif
