#include "protocol/recording_source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAGIC_BYTES = 4, PULL_BYTES = 1 << 17, LOOK_BACK_BYTES = 2 * ZSTD_BLOCKSIZE_MAX };

static const char frame_magic[] = "\x28\xB5\x2F\xFD";

static source_status fail(recording_source *source, const char *cause) {
    snprintf(source->problem, sizeof source->problem, "%s", cause);
    return SOURCE_FAILED;
}

static source_status fail_frame(recording_source *source, const char *cause) {
    snprintf(source->problem, sizeof source->problem,
             "damaged in the frame at byte %" PRIu64 ": %s", source->frame_offset, cause);
    return SOURCE_FAILED;
}

static source_status refill(recording_source *source) {
    if (source->size == sizeof source->window) {
        memmove(source->window, source->window + source->size - LOOK_BACK_BYTES, LOOK_BACK_BYTES);
        source->used = source->size = LOOK_BACK_BYTES;
    }
    ssize_t got = source->read(source->context, source->window + source->size,
                               sizeof source->window - source->size);
    if (got <= 0)
        return got ? fail(source, strerror(errno)) : SOURCE_END;
    source->size += (size_t)got;
    source->bytes_read += (size_t)got;
    return SOURCE_MORE;
}

/* JSON cannot begin as a frame does, or as the skippable frame that pzstd puts first. */
static source_status begin(recording_source *source) {
    source_status status = refill(source);
    if (status != SOURCE_MORE)
        return status;
    source->begun = true;
    if (source->window[0] != frame_magic[0] &&
        (source->size < MAGIC_BYTES || memcmp(source->window + 1, "\x2A\x4D\x18", 3) != 0))
        return SOURCE_MORE;
    source->decompressor = ZSTD_createDCtx();
    return source->decompressor ? SOURCE_MORE : fail(source, "out of memory");
}

/* A damaged block length can reach past the end of the file, which looks like a cut. But then whole
 * frames lie in what the block swallowed. */
static source_status judge_unfinished_frame(recording_source *source) {
    uint64_t frame_bytes = source->bytes_read - source->frame_offset;
    const char *end = source->window + source->size;
    const char *at = frame_bytes < source->size ? end - frame_bytes : source->window;
    while ((at = memmem(at + 1, (size_t)(end - at - 1), frame_magic, MAGIC_BYTES)))
        if (!ZSTD_isError(ZSTD_findFrameCompressedSize(at, (size_t)(end - at))))
            return fail_frame(source, "it runs over the frames after it");
    return SOURCE_CUT;
}

static source_status decompress(recording_source *source, parapet_buffer *text) {
    ZSTD_inBuffer in = {source->window, source->size, source->used};
    ZSTD_outBuffer out = {text->data + text->size, PULL_BYTES, 0};
    size_t wanted = ZSTD_decompressStream(source->decompressor, &out, &in);
    if (ZSTD_isError(wanted))
        return fail_frame(source, ZSTD_getErrorName(wanted));
    source->used = in.pos;
    text->size += out.pos;
    source->in_frame = wanted != 0;
    source->output_waits = source->in_frame && out.pos == out.size;
    if (!source->in_frame)
        source->frame_offset = recording_source_offset(source);
    return SOURCE_MORE;
}

static source_status copy(recording_source *source, parapet_buffer *text) {
    size_t left = source->size - source->used, size = left < PULL_BYTES ? left : PULL_BYTES;
    memcpy(text->data + text->size, source->window + source->used, size);
    text->size += size;
    source->used += size;
    return SOURCE_MORE;
}

source_status recording_source_pull(recording_source *source, parapet_buffer *text) {
    if (!parapet_buffer_reserve(text, PULL_BYTES))
        return fail(source, "out of memory");
    source_status status = source->begun ? SOURCE_MORE : begin(source);
    for (size_t before = text->size; status == SOURCE_MORE && text->size == before;) {
        if (source->used == source->size && !source->output_waits)
            status = refill(source);
        else
            status = source->decompressor ? decompress(source, text) : copy(source, text);
    }
    return status == SOURCE_END && source->in_frame ? judge_unfinished_frame(source) : status;
}

void recording_source_release(recording_source *source) {
    ZSTD_freeDCtx(source->decompressor);
}
