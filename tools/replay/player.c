#include "tools/replay/player.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <uv.h>

/* Bare ticks carry no times, so --speed 1 takes them to be a game's frames. */
enum { BARE_TICKS_PER_SECOND = 60 };

parapet_terms player_terms(uint64_t message_bytes_max) {
    parapet_terms terms = parapet_terms_default();
    terms.message = (parapet_limits){.message_bytes_max = message_bytes_max,
                                     .pairs_max = INT64_MAX,
                                     .critters_max = PARAPET_CRITTERS_MAX,
                                     .towers_max = PARAPET_TOWERS_MAX,
                                     .shots_max = PARAPET_TOWERS_MAX * PARAPET_SHOTS_MAX,
                                     .depth_max = PARAPET_DEPTH_CEILING};
    terms.rooms_max = 1U << 20;
    return terms;
}

static void wait_until(const player *replay, uint64_t at_us) {
    if (replay->speed == 0)
        return;
    double due_s = (double)replay->start_ns / 1e9 + (double)at_us / 1e6 / replay->speed;
    struct timespec due = {(time_t)due_s, (long)((due_s - (double)(time_t)due_s) * 1e9)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR)
        continue;
}

/* Gives the session bytes from `rest` until it has replied or has them all. */
static bool feed(player *replay, span *rest, bool is_last) {
    parapet_session *session = replay->session;
    while (rest->size && !session->out.size) {
        size_t taken = parapet_session_feed(session, rest->text, rest->size);
        *rest = (span){rest->text + taken, rest->size - taken};
    }
    if (is_last && !rest->size)
        parapet_session_mark_end(session);
    size_t size = session->out.size;
    replay->reply.size = session->out.size = 0;
    return !size || parapet_buffer_append(&replay->reply, session->out.data, size) ||
           FAIL_MEMORY(replay->trouble);
}

static bool ask(player *replay, span message, uint64_t at_us) {
    wait_until(replay, at_us);
    if (replay->session)
        return feed(replay, &message, true);
    return endpoint_exchange(replay->server, replay->socket, message, &replay->reply,
                             replay->trouble);
}

static bool fail_with_reply(const player *replay, span line) {
    problem refusal = {0};
    reply_is_error(line, &refusal);
    return FAIL(replay->trouble, "%s: message %" PRIu64 " cannot be read: %s", replay->name,
                replay->exchanges, refusal.text);
}

static bool is_fatal(span line) {
    reply read;
    return !reply_is_targets(line) && reply_read(line, &read) && span_says(read.fatal, "true");
}

static bool check_exchange(player *replay, const parapet_exchange *exchange) {
    if (!ask(replay, (span){exchange->message, exchange->message_bytes}, exchange->at_us))
        return false;
    span recorded = {exchange->reply, exchange->reply_bytes};
    replay->exchanges++;
    replay->ticks += reply_is_targets(recorded);
    if (reply_compare(recorded, span_of(&replay->reply), &replay->differences))
        return true;
    return !is_fatal(span_of(&replay->reply)) || fail_with_reply(replay, span_of(&replay->reply));
}

static bool show_replies(player *replay) {
    for (size_t at = 0; at < replay->reply.size;) {
        const char *start = replay->reply.data + at;
        span line = {start, (size_t)((const char *)rawmemchr(start, '\n') - start)};
        at += line.size + 1;
        replay->exchanges++;
        bool is_tick = reply_is_targets(line);
        replay->ticks += is_tick;
        replay->errors += !is_tick && reply_is_error(line, &(problem){0});
        if (replay->show_reply)
            replay->show_reply(replay->context, line);
        if (is_fatal(line))
            return fail_with_reply(replay, line);
    }
    return true;
}

static bool send_one_by_one(player *replay, span piece) {
    if (!replay->scratch && !(replay->scratch = parapet_message_create()))
        return FAIL_MEMORY(replay->trouble);
    for (size_t done = 0; done < piece.size;) {
        const char *rest = piece.text + done;
        parapet_read_result read =
            parapet_read(&replay->splitter, replay->scratch, rest, piece.size - done);
        done += read.consumed;
        if (read.status == PARAPET_READ_IDLE)
            break;
        if (!parapet_buffer_append(&replay->message, rest + read.skipped,
                                   read.consumed - read.skipped))
            return FAIL_MEMORY(replay->trouble);
        if (read.status == PARAPET_READ_PARTIAL)
            break;
        if (replay->scratch->type == PARAPET_MESSAGE_REFUSED && replay->scratch->error.fatal)
            return FAIL(replay->trouble, "%s: %s", replay->name, replay->scratch->error.message);
        uint64_t at_us = replay->exchanges * 1000000 / BARE_TICKS_PER_SECOND;
        if (!ask(replay, span_of(&replay->message), at_us) || !show_replies(replay))
            return false;
        replay->message.size = 0;
    }
    return true;
}

/* An empty piece is the end of the input. */
static bool answer_bare(player *replay, span piece) {
    bool is_last = piece.size == 0;
    if (is_last && replay->message.size)
        return FAIL(replay->trouble, "%s: the last message is cut off", replay->name);
    if (!replay->session || replay->speed > 0)
        return send_one_by_one(replay, piece);
    do
        if (!feed(replay, &piece, is_last) || !show_replies(replay))
            return false;
    while (piece.size);
    return true;
}

static bool conclude(player *replay) {
    const parapet_recording_info *info = parapet_recording_describe(replay->input);
    if (replay->ending == PARAPET_RECORDING_UNREADABLE ||
        (replay->ending == PARAPET_RECORDING_CUT && !info->has_header))
        return FAIL(replay->trouble, "%s: %s", replay->name, info->note);
    return info->has_header || answer_bare(replay, (span){0});
}

/* What looks like a bad message may be damage, which the frame's checksum will then say. */
static void prefer_damage_as_the_cause(player *replay) {
    parapet_exchange unused;
    const parapet_recording_info *info = parapet_recording_describe(replay->input);
    if (!replay->session || !info->has_header)
        return;
    while ((replay->ending = parapet_recording_next(replay->input, &unused)) ==
           PARAPET_RECORDING_EXCHANGE)
        continue;
    if (replay->ending == PARAPET_RECORDING_UNREADABLE) {
        *replay->trouble = (problem){0};
        conclude(replay);
    }
}

bool player_run(player *replay, const parapet_limits *limits) {
    const parapet_recording_info *info = parapet_recording_describe(replay->input);
    replay->splitter.limits = *limits;
    replay->start_ns = uv_hrtime();
    progress bar = progress_begin();
    bool going = true;
    for (parapet_exchange next; going;) {
        replay->ending = parapet_recording_next(replay->input, &next);
        if (replay->ending == PARAPET_RECORDING_BARE)
            going = answer_bare(replay, (span){next.message, next.message_bytes});
        else if (replay->ending == PARAPET_RECORDING_EXCHANGE)
            going = check_exchange(replay, &next);
        else
            break;
        if (info->has_header && replay->input_bytes)
            progress_show(&bar, (double)info->bytes_used / (double)replay->input_bytes,
                          replay->ticks, "ticks");
    }
    progress_clear(&bar);
    if (going)
        going = conclude(replay);
    else
        prefer_damage_as_the_cause(replay);
    parapet_message_destroy(replay->scratch);
    parapet_buffer_release(&replay->message);
    parapet_buffer_release(&replay->reply);
    return going;
}
