/* What one client says, and what it makes of the replies: a reel's frames in turn, or a real match
 * played from the server's answers. It knows no sockets and no clock. */
#ifndef TOOLS_BOT_ACTOR_H
#define TOOLS_BOT_ACTOR_H

#include "tools/bot/plan.h"
#include "tools/common/referee.h"

/* What one thread's actors share. */
typedef struct troupe {
    const plan *load;
    parapet_engine *oracle; /* for matches that are verified */
    parapet_buffer assignments, expected;
    tally totals;
} troupe;

/* Start from zeros, with `number` set. */
typedef struct actor {
    uint32_t number;
    uint64_t frames_sent, frames_answered;
    bool finished;       /* it has nothing more to say */
    uint64_t first_hash; /* of its first match, once that is over */

    uint32_t replies_in_frame;
    size_t expected_offset;

    match *game;
    uint64_t matches;
    client_tick tick;
    referee judge;
    parapet_buffer message;
    bool is_prepared, must_leave, awaits_left;
} actor;

/* Gets ready for the first frame. These return false when the client cannot go on. */
bool actor_begin(actor *self, troupe *shared, problem *trouble);

/* Encodes a match's next tick, if it is known, so that this is done before the tick is due. The
 * last frame must no longer be in use. */
bool actor_prepare(actor *self, const plan *load);

/* The next frame, once prepared. */
span actor_speak(actor *self, const plan *load);

/* Whether the next line answers a tick. */
static inline bool actor_awaits_targets(const actor *self) {
    return !self->awaits_left;
}

bool actor_hear(actor *self, troupe *shared, span line, problem *trouble);
void actor_release(actor *self);

#endif
