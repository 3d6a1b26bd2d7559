/* Replays bytes as parapet-replay would a file, with no process to start. */
#ifndef TESTS_TOOLS_REPLAY_IN_MEMORY_H
#define TESTS_TOOLS_REPLAY_IN_MEMORY_H

#include "tests/protocol/recording_transcript.h"
#include "tools/replay/explain.h"
#include "tools/replay/player.h"

typedef struct replayed {
    bool played, complete;
    parapet_recording_status ending;
    uint64_t ticks, mismatches;
    problem trouble;
} replayed;

/* `asked` may be NULL. */
static inline replayed replay_in_memory(parapet_engine *engine, const char *bytes, size_t size,
                                        question *asked) {
    enum { MESSAGE_BYTES_MAX = 1 << 16 };
    replayed result = {0};
    memory_source source = {bytes, size, SIZE_MAX};
    parapet_host host = {.terms = player_terms(MESSAGE_BYTES_MAX), .engine = engine};
    parapet_session session = parapet_session_open(&host);
    session.hooks.answered = asked ? question_consider : NULL;
    session.context = asked;
    player replay = {.name = "memory",
                     .input = parapet_recording_create(read_memory, &source, MESSAGE_BYTES_MAX),
                     .session = &session,
                     .trouble = &result.trouble};
    result.played = replay.input && player_run(&replay, &host.terms.message);
    result.complete = result.played && parapet_recording_describe(replay.input)->complete;
    result.ending = replay.ending;
    result.ticks = replay.ticks;
    result.mismatches = replay.differences.count;
    parapet_recording_destroy(replay.input);
    parapet_session_release(&session);
    parapet_host_release(&host);
    return result;
}

#endif
