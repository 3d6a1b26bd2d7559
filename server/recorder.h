/* Writes one recording for each connection, on a thread of its own. Callers never wait for the
 * disk: when it cannot keep up, is full, or the folder reaches its cap, a recording ends with a
 * logged reason, and what follows is dropped. A file holds every exchange up to its end. */
#ifndef PARAPET_SERVER_RECORDER_H
#define PARAPET_SERVER_RECORDER_H

#include <stddef.h>
#include <stdint.h>

typedef struct recorder_config {
    const char *folder;     /* made, private, if it is missing */
    uint64_t bytes_max;     /* of all files in the folder, those already there included */
    size_t queue_bytes_max; /* waiting for the disk; one connection may have half */
    uint64_t lag_ms_max;    /* the longest that an exchange may wait for the disk */
    uint64_t flush_ms;
    void (*log)(void *context, const char *line); /* called on the recorder's thread; may be NULL */
    void *log_context;
} recorder_config;

typedef struct recorder recorder;

/* One connection's recording, for one thread at a time. */
typedef struct recorder_tape recorder_tape;

recorder_config recorder_config_default(void);

/* Returns 0, or an errno value with nothing to free. */
int recorder_create(const recorder_config *config, recorder **created);

/* After this long, a recording that still has exchanges waiting ends early instead of holding up
 * recorder_destroy. NULL does nothing. */
void recorder_set_deadline(recorder *writer, uint64_t from_now_ms);

/* Every tape must be closed first. Waits until all is written. NULL does nothing. */
void recorder_destroy(recorder *writer);

/* The file is made with the first exchange, so a connection that plays nothing leaves none. Gives
 * NULL when memory runs out, which the calls below take as a tape that records nothing. */
recorder_tape *recorder_open(recorder *writer);

/* Copies an accepted tick or leave, as received, and its reply with the newline. */
void recorder_append(recorder_tape *tape, const char *message, size_t message_bytes,
                     const char *reply, size_t reply_bytes, uint64_t now_us);

/* Ends the recording early, as when the caller could not keep a message. Reasons are
 * static text. */
void recorder_abandon(recorder_tape *tape, const char *reason);

/* Hands the tape back, to be finished and freed. */
void recorder_close(recorder_tape *tape, const char *reason);

/* How many recordings have ended early. */
uint64_t recorder_losses(const recorder *writer);

#endif
