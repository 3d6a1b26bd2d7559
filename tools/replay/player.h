/* Takes a recording, or bare ticks, through a session of the server's own or through a
 * live server. */
#ifndef TOOLS_REPLAY_PLAYER_H
#define TOOLS_REPLAY_PLAYER_H

#include "protocol/recording.h"
#include "server/session.h"
#include "tools/common/endpoint.h"
#include "tools/common/progress.h"

typedef struct player {
    /* The caller sets these, and leaves the rest zero. */
    const char *name; /* of the input */
    parapet_recording *input;
    uint64_t input_bytes;     /* 0 if unknown, which hides the progress bar */
    parapet_session *session; /* NULL if there is a server */
    const endpoint *server;
    int socket;
    double speed;                                 /* 0 is as fast as it goes */
    void (*show_reply)(void *context, span line); /* for bare ticks; may be NULL */
    void *context;
    problem *trouble;

    parapet_recording_status ending;
    uint64_t exchanges, ticks, errors;
    reply_differences differences;

    uint64_t start_ns;
    parapet_reader splitter; /* finds where bare messages end, if they go one by one */
    parapet_message *scratch;
    parapet_buffer message, reply;
} player;

/* The widest terms that any server could have recorded under. */
parapet_terms player_terms(uint64_t message_bytes_max);

/* Plays to the end of the input. False, with the trouble noted, if it could not. */
bool player_run(player *replay, const parapet_limits *limits);

#endif
