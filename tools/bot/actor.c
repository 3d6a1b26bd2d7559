#include "tools/bot/actor.h"

#include "tools/bot/oracle.h"

#include <string.h>

/* Clients start at different frames, so that a reply sent to the wrong one shows. */
static const reel_frame *frame_of(const actor *self, const reel *film, uint64_t frame) {
    return &film->frames[(self->number + frame) % film->frame_count];
}

static bool start_match(actor *self, const plan *load, problem *trouble) {
    match_destroy(self->game);
    referee_release(&self->judge);
    uint64_t seed = load->seed + self->number + self->matches * load->clients;
    self->game = match_create(load->stage, seed % MATCH_SEED_MAX);
    if (!self->game)
        return FAIL_MEMORY(trouble);
    self->tick.room = load->room;
    return match_advance(self->game, &self->tick) ||
           FAIL(trouble, "the match is lost before its first tick");
}

bool actor_begin(actor *self, troupe *shared, problem *trouble) {
    return shared->load->film || start_match(self, shared->load, trouble);
}

bool actor_prepare(actor *self, const plan *load) {
    if (!load->stage || self->is_prepared || self->frames_answered < self->frames_sent)
        return true;
    self->is_prepared = true;
    self->message.size = 0;
    /* Leaving makes the server forget the last match's locks. */
    return (!self->must_leave || client_room_encode("leave", load->room, &self->message)) &&
           client_tick_encode(&self->tick, load->packed, &self->message);
}

span actor_speak(actor *self, const plan *load) {
    uint64_t number = self->frames_sent++;
    if (load->film) {
        const reel_frame *next = frame_of(self, load->film, number);
        return span_of(number ? &next->ticks : &next->opening);
    }
    self->awaits_left = self->must_leave;
    self->is_prepared = self->must_leave = false;
    return span_of(&self->message);
}

static bool count_reply(tally *totals, span line) {
    if (reply_is_targets(line)) {
        totals->ticks++;
        return true;
    }
    totals->errors++;
    if (!reply_is_error(line, &totals->first_error))
        problem_note(&totals->first_error, "expected targets, got %.*s", SPAN(line));
    return false;
}

static void hear_scene(actor *self, troupe *shared, span line) {
    const plan *load = shared->load;
    bool is_targets = count_reply(&shared->totals, line);
    if (load->verify) {
        const parapet_buffer *replies = &frame_of(self, load->film, self->frames_answered)->replies;
        const char *start = replies->data + self->expected_offset;
        span expected = {start, (size_t)((const char *)rawmemchr(start, '\n') - start)};
        self->expected_offset += expected.size + 1;
        if (is_targets)
            reply_compare(expected, line, &shared->totals.differences);
    }
    if (++self->replies_in_frame == load->ticks_per_frame) {
        self->frames_answered++;
        self->expected_offset = self->replies_in_frame = 0;
    }
}

static bool end_match(actor *self, troupe *shared, problem *trouble) {
    const match_score *score = match_result(self->game);
    shared->totals.matches++;
    shared->totals.wins += score->won;
    if (self->matches++ == 0)
        self->first_hash = score->hash;
    self->finished = shared->load->once;
    self->must_leave = true;
    return self->finished || start_match(self, shared->load, trouble);
}

static bool hear_match(actor *self, troupe *shared, span line, problem *trouble) {
    self->frames_answered++;
    if (!count_reply(&shared->totals, line))
        return FAIL(trouble, "the match cannot go on after an error");
    bool agrees = true;
    if (shared->load->verify) {
        shared->expected.size = 0;
        if (!oracle_answer(shared->oracle, &self->judge, &self->tick, &shared->expected))
            return FAIL_MEMORY(trouble);
        agrees = reply_compare(span_of(&shared->expected), line, &shared->totals.differences);
    }
    /* Play goes on from the right answer, so that one wrong one is counted once. */
    if (!reply_assignments(agrees ? line : span_of(&shared->expected), &shared->assignments) ||
        !match_fire(self->game, &shared->assignments)) {
        shared->totals.errors++;
        problem_note(&shared->totals.first_error, "an impossible answer: %.*s", SPAN(line));
        return FAIL(trouble, "the match cannot go on after an impossible answer");
    }
    return match_advance(self->game, &self->tick) || end_match(self, shared, trouble);
}

bool actor_hear(actor *self, troupe *shared, span line, problem *trouble) {
    if (self->frames_answered == self->frames_sent || self->awaits_left) {
        bool was_awaited = self->awaits_left;
        self->awaits_left = false;
        bool is_error = reply_is_error(line, &shared->totals.first_error);
        shared->totals.errors += is_error;
        return (was_awaited && !is_error) ||
               FAIL(trouble, "the server said, unasked: %.*s", SPAN(line));
    }
    if (shared->load->stage)
        return hear_match(self, shared, line, trouble);
    hear_scene(self, shared, line);
    return true;
}

void actor_release(actor *self) {
    match_destroy(self->game);
    referee_release(&self->judge);
    parapet_buffer_release(&self->message);
}
