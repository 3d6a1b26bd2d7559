/* The text of a recording, whether its bytes are zstd frames or bare. */
#ifndef PARAPET_PROTOCOL_RECORDING_SOURCE_H
#define PARAPET_PROTOCOL_RECORDING_SOURCE_H

#include "protocol/recording.h"

enum { SOURCE_WINDOW_BYTES = 1 << 20 };

typedef enum source_status { SOURCE_MORE, SOURCE_END, SOURCE_CUT, SOURCE_FAILED } source_status;

/* Start from zeros, with `read` and `context` set. */
typedef struct recording_source {
    parapet_read_bytes *read;
    void *context;
    ZSTD_DCtx *decompressor; /* NULL for bare text */
    uint64_t bytes_read, frame_offset;
    bool begun, in_frame, output_waits;
    size_t used, size; /* of the window, which ends with the last byte read */
    char problem[160];
    char window[SOURCE_WINDOW_BYTES];
} recording_source;

static inline uint64_t recording_source_offset(const recording_source *source) {
    return source->bytes_read - (source->size - source->used);
}

/* With SOURCE_MORE, it has added at least a byte to `text`. */
source_status recording_source_pull(recording_source *source, parapet_buffer *text);
void recording_source_release(recording_source *source);

#endif
