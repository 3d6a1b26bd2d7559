/* Reads a whole recording from memory. */
#ifndef TESTS_PROTOCOL_RECORDING_TRANSCRIPT_H
#define TESTS_PROTOCOL_RECORDING_TRANSCRIPT_H

#include "protocol/recording.h"

#include <string.h>

typedef struct memory_source {
    const char *bytes;
    size_t left, read_bytes_max;
} memory_source;

static inline ssize_t read_memory(void *context, void *bytes, size_t size) {
    memory_source *source = context;
    size = size < source->read_bytes_max ? size : source->read_bytes_max;
    size = size < source->left ? size : source->left;
    memcpy(bytes, source->bytes, size);
    source->bytes += size;
    source->left -= size;
    return (ssize_t)size;
}

typedef struct transcript {
    parapet_recording_status ending;
    parapet_recording_info info;
    uint64_t exchanges, last_at_us;
    size_t size;
    char text[8192]; /* the start of all messages and replies, back to back */
} transcript;

static inline void transcribe_part(transcript *read, const char *bytes, size_t size) {
    if (size && read->size + size < sizeof read->text)
        memcpy(read->text + read->size, bytes, size);
    read->size += size;
}

static inline transcript transcribe(const char *bytes, size_t size, size_t read_bytes_max) {
    transcript read = {.ending = PARAPET_RECORDING_UNREADABLE};
    memory_source source = {bytes, size, read_bytes_max};
    parapet_recording *recording = parapet_recording_create(read_memory, &source, 4U << 20);
    if (!recording)
        return read;
    parapet_exchange next;
    while ((read.ending = parapet_recording_next(recording, &next)) < PARAPET_RECORDING_END) {
        read.exchanges += read.ending == PARAPET_RECORDING_EXCHANGE;
        read.last_at_us = next.at_us;
        transcribe_part(&read, next.message, next.message_bytes);
        transcribe_part(&read, next.reply, next.reply_bytes);
    }
    read.info = *parapet_recording_describe(recording);
    parapet_recording_destroy(recording);
    return read;
}

#endif
