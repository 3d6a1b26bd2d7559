/* Recordings, version 1. Every later release reads it; docs/tools.md has the rules for changing it.
 *
 * A file is a run of checksummed zstd frames, each of whole records, or that same text bare:
 *
 *     {"format":"parapet-recording","version":1,"writer":"...","started":"2027-01-02T03:04:05Z"}
 *     {"exchange":0,"at_us":0,"bytes":97}       numbered, so that a hole shows
 *     <97 bytes: the message as received>       may span lines, or end in packed columns
 *     <its reply, one line>
 *     ...
 *     {"end":"the connection closed","exchanges":1,"complete":true}
 *
 * Each of these ends with a newline. */
#ifndef PARAPET_PROTOCOL_RECORDING_H
#define PARAPET_PROTOCOL_RECORDING_H

#include "protocol/buffer.h"

#include <stdint.h>
#include <sys/types.h>
#include <time.h>
#include <zstd.h>

#define PARAPET_RECORDING_FORMAT "parapet-recording"
#define PARAPET_RECORDING_VERSION 1

/* Writers seal a frame once it has this much text, so that a cut loses little. */
#define PARAPET_RECORDING_FRAME_BYTES (1U << 20)

typedef struct parapet_exchange {
    uint64_t number; /* from 0 */
    uint64_t at_us;  /* since the first */
    const char *message, *reply;
    size_t message_bytes, reply_bytes; /* the reply's newline counts */
} parapet_exchange;

/* These add a record to `text`, and return false when memory runs out. The string value of any key
 * that ends in "token" is blanked. `complete` is false if play went on unrecorded. */
bool parapet_recording_put_header(parapet_buffer *text, const char *writer, time_t started);
bool parapet_recording_put_exchange(parapet_buffer *text, const parapet_exchange *exchange);
bool parapet_recording_put_end(parapet_buffer *text, uint64_t exchanges, bool complete,
                               const char *reason);

/* Appends `text` to `frames` as one frame, and empties it. */
bool parapet_recording_seal(ZSTD_CCtx *compressor, parapet_buffer *text, parapet_buffer *frames);

/* As read(2): the bytes given, 0 at the end, or -1 with errno set. */
typedef ssize_t parapet_read_bytes(void *source, void *bytes, size_t size);

typedef enum parapet_recording_status {
    PARAPET_RECORDING_EXCHANGE,
    PARAPET_RECORDING_BARE, /* no header: `message` is the next piece of the input, cut anywhere */
    PARAPET_RECORDING_END,  /* this and the rest are final */
    PARAPET_RECORDING_CUT,  /* the input stops short, and was sound up to there */
    PARAPET_RECORDING_UNREADABLE,
} parapet_recording_status;

typedef struct parapet_recording_info {
    bool has_header, complete;
    uint64_t bytes_used; /* of the source's */
    char note[256];      /* the end record's reason, or what is wrong; may hold any bytes */
} parapet_recording_info;

/* Holds one exchange at a time, of which the message and the reply may each have
 * `message_bytes_max`. A frame's checksum comes last, so trust nothing before a final status. */
typedef struct parapet_recording parapet_recording;

parapet_recording *parapet_recording_create(parapet_read_bytes *read, void *source,
                                            size_t message_bytes_max);
void parapet_recording_destroy(parapet_recording *recording);

/* What `exchange` points to lasts until the next call. */
parapet_recording_status parapet_recording_next(parapet_recording *recording,
                                                parapet_exchange *exchange);
const parapet_recording_info *parapet_recording_describe(const parapet_recording *recording);

#endif
