/* libFuzzer target: any bytes are safe to read, and read the same whole, in pieces and one at a
 * time. The last way never reaches the matcher or the skimmer, so it also holds them to the
 * tokenizer. */
#include "tests/protocol/transcript.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    reading how = reading_default();
    how.drops_guesses = true;
    if (size % 8 == 0)
        how.limits = (parapet_limits){.message_bytes_max = 900,
                                      .pairs_max = 60,
                                      .critters_max = 12,
                                      .towers_max = 8,
                                      .shots_max = 20,
                                      .depth_max = 4};
    how.read_bytes = 1;
    char *dripped = transcribe((const char *)data, size, how);
    for (how.simd_max = 0; how.simd_max <= PARAPET_SIMD_AVX512; how.simd_max++) {
        how.read_bytes = how.simd_max == size % 3 ? 100 + size % 101 : 0;
        how.starts_skimming = (size / 3 + how.simd_max) % 2;
        char *other = transcribe((const char *)data, size, how);
        if (strcmp(other, dripped) != 0) {
            fprintf(stderr, "matcher %d read\n%sand the tokenizer\n%s", how.simd_max, other,
                    dripped);
            abort();
        }
        free(other);
    }
    free(dripped);
    return 0;
}
