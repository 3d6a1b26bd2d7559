/* A tick is checked whole, and its memory is found, before its room changes. */
#include "server/admission.h"

#include <inttypes.h>

static bool admit_hello(parapet_session *session, parapet_message *hello) {
    const parapet_terms *terms = &session->host->terms;
    if (terms->token &&
        !parapet_token_matches(terms->token, hello->token.data, hello->token.size)) {
        parapet_error_set(&hello->error, PARAPET_ERROR_UNAUTHORIZED, true, "token: %s",
                          hello->token.size ? "not this server's token" : "this server needs one");
        return false;
    }
    session->authorized = true;
    session->reader.limits = terms->message;
    return true;
}

static bool turn_stranger_away(const parapet_session *session, parapet_message *message) {
    static const char advice[] = "first send {\"type\":\"hello\",\"token\":\"...\"}";
    parapet_error *error = &message->error;
    bool refused = message->type == PARAPET_MESSAGE_REFUSED;
    if (refused && error->code == PARAPET_ERROR_TOO_LARGE)
        parapet_error_set(error, PARAPET_ERROR_TOO_LARGE, true,
                          "before the token, a message is limited to %" PRIu64
                          " bytes (--max-hello-bytes): %s",
                          session->host->terms.hello_bytes_max, advice);
    else if (!refused || !error->fatal)
        parapet_error_set(error, PARAPET_ERROR_UNAUTHORIZED, true, "this server needs a token: %s",
                          advice);
    return false;
}

static bool may_open_room(const parapet_session *session, parapet_message *tick) {
    uint64_t rooms_max = session->host->terms.rooms_max;
    if (!tick->has_towers) {
        parapet_error_set(&tick->error, PARAPET_ERROR_NO_TOWERS, false,
                          "towers: a room's first tick needs them; rooms end with their "
                          "connection, so send the towers again after a reconnect");
        return false;
    }
    if (session->rooms.count >= rooms_max) {
        parapet_error_set(&tick->error, PARAPET_ERROR_TOO_LARGE, false,
                          "room: a connection may have %" PRIu64
                          " rooms (--max-rooms); `leave` those whose match is over",
                          rooms_max);
        return false;
    }
    return true;
}

static parapet_room_state *open_room(parapet_session *session, const parapet_label *label) {
    parapet_room_state *room = parapet_rooms_add(&session->rooms, label);
    if (room)
        parapet_count(&session->host->counters, PARAPET_COUNT_ROOMS, 1);
    return room;
}

static void enter_room(parapet_session *session, parapet_job *job, parapet_room_state *room) {
    parapet_message *tick = job->message;
    uint64_t number = parapet_rooms_advance(&session->rooms, room, tick);
    parapet_reader_claim_ignored(&session->reader, tick);
    job->state = room;
    job->towers = room->towers;
    job->room = (parapet_room){.towers = room->towers.columns,
                               .critters = tick->critters.columns,
                               .seed = tick->seed,
                               .tick = number,
                               .hits_per_tower = room->towers.shots_max,
                               .hits = (parapet_hit *)job->hits.data};
}

static bool admit_tick(parapet_session *session, parapet_job *job) {
    parapet_message *tick = job->message;
    parapet_room_state *room = parapet_rooms_find(&session->rooms, &tick->room);
    if (!room && !may_open_room(session, tick))
        return false;
    const parapet_tower_list *towers = room && !tick->has_towers ? &room->towers : &tick->towers;
    if (!parapet_check_tick(towers, &tick->critters, &session->reader.limits, &tick->error))
        return false;
    size_t hit_bytes = sizeof(parapet_hit) * towers->columns.count * towers->shots_max;
    bool has_memory = parapet_buffer_reserve(&job->hits, hit_bytes);
    if (has_memory && !room)
        room = open_room(session, &tick->room);
    if (!has_memory || !room) {
        parapet_error_set(&tick->error, PARAPET_ERROR_OVERLOADED, false,
                          "the server is out of memory; this tick changed nothing");
        return false;
    }
    enter_room(session, job, room);
    return true;
}

/* The room is only detached, since earlier ticks may still need it. */
static bool admit_leave(parapet_session *session, parapet_job *job) {
    job->state = parapet_rooms_find(&session->rooms, &job->message->room);
    if (job->state) {
        parapet_rooms_detach(&session->rooms, job->state);
        parapet_count(&session->host->counters, PARAPET_COUNT_ROOMS, -1);
    }
    return true;
}

static bool is_accepted(parapet_session *session, parapet_job *job) {
    parapet_message_type type = job->message->type;
    if (type == PARAPET_MESSAGE_HELLO)
        return admit_hello(session, job->message);
    if (!session->authorized)
        return turn_stranger_away(session, job->message);
    if (type == PARAPET_MESSAGE_TICK)
        return admit_tick(session, job);
    if (type == PARAPET_MESSAGE_LEAVE)
        return admit_leave(session, job);
    return type == PARAPET_MESSAGE_STATS;
}

void parapet_admit(parapet_session *session, parapet_job *job) {
    if (!is_accepted(session, job))
        job->message->type = PARAPET_MESSAGE_REFUSED;
}
