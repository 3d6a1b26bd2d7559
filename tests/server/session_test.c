/* A session's order, limits and token, and that no way of delivering ticks changes a reply. */
#include "tests/server/support/chat.h"

#include <inttypes.h>

#define STATS "{\"type\":\"stats\"}"

static parapet_terms terms_with_token(void) {
    parapet_terms terms = parapet_terms_default();
    terms.token = "sesame";
    return terms;
}

static void assert_same(parapet_buffer *got, const parapet_buffer *wanted, uint64_t seed) {
    cr_assert(strcmp(got->data, wanted->data) == 0, "replies differ with seed %" PRIu64, seed);
}

Test(session, shuffling_a_list_changes_no_reply) {
    for (uint64_t seed = 1; seed <= 5; seed++) {
        parapet_buffer tidy = varied_match((match_shape){seed, 0, 60, 9, 40});
        parapet_buffer shuffled = varied_match((match_shape){seed, seed, 60, 9, 40});
        cr_assert_str_neq(tidy.data, shuffled.data);
        parapet_buffer wanted = replies_to(&tidy), got = replies_to(&shuffled);
        cr_assert_eq(count_lines(&wanted), 60);
        assert_has(wanted.data, "\"locked\":true");
        assert_same(&got, &wanted, seed);
        parapet_buffer *all[] = {&tidy, &shuffled, &wanted, &got};
        for (size_t i = 0; i < 4; i++)
            parapet_buffer_release(all[i]);
    }
}

Test(session, splitting_the_bytes_anywhere_changes_no_reply) {
    parapet_buffer match = varied_match((match_shape){7, 7, 6, 3, 5}), wanted = replies_to(&match);
    for (size_t cut = 0; cut <= match.size; cut++) {
        chat talk;
        chat_open(&talk, parapet_terms_default());
        chat_feed(&talk, match.data, cut);
        chat_feed(&talk, match.data + cut, match.size - cut);
        assert_same(&talk.heard, &wanted, cut);
        chat_close(&talk);
    }
    parapet_buffer_release(&match);
    parapet_buffer_release(&wanted);
}

typedef struct holder {
    parapet_job *jobs[1024];
    uint32_t count;
} holder;

static bool hold(void *context, parapet_job *job) {
    holder *away = context;
    away->jobs[away->count++] = job;
    return true;
}

static void do_any_held_step(chat *talk, holder *away, uint64_t *state) {
    parapet_job **chosen = &away->jobs[draw_below(state, away->count)], *job = *chosen;
    *chosen = away->jobs[--away->count];
    if (job->step == PARAPET_STEP_SORT)
        parapet_message_sort(job->message);
    else if (job->step == PARAPET_STEP_WRITE)
        parapet_job_write_reply(job, &job->reply);
    else
        job->failed = parapet_target(talk->host.engine, &job->room, 1) != PARAPET_OK;
    parapet_session_take_back(&talk->session, job);
    parapet_session_answer(&talk->session);
    chat_listen(talk);
}

static void open_holding(chat *talk, holder *away) {
    chat_open(talk, parapet_terms_default());
    talk->session.hooks.send_away = hold;
    talk->session.context = away;
}

Test(session, steps_done_elsewhere_in_any_order_change_no_reply) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        parapet_buffer match = varied_match((match_shape){seed, seed, 400, 6, 12});
        parapet_buffer wanted = replies_to(&match);
        chat talk;
        holder away = {0};
        open_holding(&talk, &away);
        talk.session.reader.sort_rows_max = seed % 2 ? 14 : 0;
        uint64_t state = seed;
        for (size_t done = 0; done < match.size || away.count > 0;) {
            done += parapet_session_feed(&talk.session, match.data + done, match.size - done);
            chat_listen(&talk);
            if (away.count > 0)
                do_any_held_step(&talk, &away, &state);
        }
        assert_same(&talk.heard, &wanted, seed);
        chat_close(&talk);
        parapet_buffer_release(&match);
        parapet_buffer_release(&wanted);
    }
}

Test(session, fatal_error_waits_for_the_replies_before_it) {
    chat talk;
    holder away = {0};
    open_holding(&talk, &away);
    cr_assert_str_empty(chat_ask(&talk, PLAIN_TICK "nonsense" PLAIN_TICK));
    for (uint64_t state = 1; away.count > 0;)
        do_any_held_step(&talk, &away, &state);
    cr_assert_eq(count_lines(&talk.heard), 2);
    assert_has(talk.heard.data, PLAIN_ANSWER "}\n{\"type\":\"error\",\"code\":\"bad_json\"");
    cr_assert_eq(talk.session.phase, PARAPET_SESSION_ENDED);
    chat_close(&talk);
}

Test(session, abandoning_says_farewell_at_once_and_marks_the_work) {
    chat talk;
    holder away = {0};
    open_holding(&talk, &away);
    chat_ask(&talk, PLAIN_TICK PLAIN_TICK);
    parapet_session_abandon(&talk.session, parapet_shutting_down());
    cr_assert(away.count == 2 && away.jobs[0]->abandoned && away.jobs[1]->abandoned);
    for (uint64_t state = 1; away.count > 0;)
        do_any_held_step(&talk, &away, &state);
    cr_assert_eq(count_lines(&talk.heard), 1);
    assert_has(talk.heard.data, "shutting_down");
    chat_close(&talk);
}

Test(session, end_of_the_stream_inside_a_message_is_fatal) {
    chat talk;
    chat_open(&talk, parapet_terms_default());
    chat_ask(&talk, PLAIN_TICK);
    parapet_session_mark_end(&talk.session);
    cr_assert_str_empty(chat_ask(&talk, "{\"towers\":["));
    parapet_session_mark_end(&talk.session);
    chat_listen(&talk);
    assert_has(talk.heard.data, "bad_json");
    chat_close(&talk);
}

Test(session, stats_count_rooms_ticks_and_errors) {
    chat talk;
    chat_open(&talk, parapet_terms_default());
    chat_ask(&talk, PLAIN_TICK PLAIN_TICK "{\"room\":2," PLAIN_CRITTERS "}");
    const char *stats = chat_ask(&talk, STATS);
    cr_assert_eq(number_in(stats, "rooms"), 1);
    cr_assert_eq(number_in(stats, "ticks"), 2);
    cr_assert_eq(number_in(stats, "cpu_ticks"), 2);
    cr_assert_eq(number_in(stats, "errors"), 1);
    chat_close(&talk);
}

Test(session, leaving_a_room_frees_its_place_and_its_memory) {
    parapet_terms terms = parapet_terms_default();
    terms.rooms_max = 1;
    chat talk;
    chat_open(&talk, terms);
    assert_has(chat_ask(&talk, PLAIN_TICK), PLAIN_ANSWER);
    const char *other = "{\"room\":2," PLAIN_TOWERS "," PLAIN_CRITTERS "}";
    assert_has(chat_ask(&talk, other), "--max-rooms");
    assert_has(talk.heard.data, "\"fatal\":false");
    chat_ask(&talk, "{\"type\":\"leave\"}");
    cr_assert_eq(talk.session.rooms.bytes, 0);
    assert_has(chat_ask(&talk, other), PLAIN_ANSWER);
    chat_close(&talk);
}

static void keep_request(void *context, const parapet_job *job, const char *reply, size_t size) {
    text_add(context, "%.*s>%.*s", (int)job->request.size, job->request.data, (int)size, reply);
}

Test(session, shows_only_accepted_ticks_and_leaves_as_they_were_received) {
    chat talk;
    chat_open(&talk, terms_with_token());
    parapet_buffer shown = {0};
    talk.session.hooks.answered = keep_request;
    talk.session.context = &shown;
    talk.session.keeps_requests = true;
    chat_ask(&talk, "{\"type\":\"hello\",\"token\":\"sesame\"}{}" STATS " \n {" PLAIN_TOWERS);
    chat_ask(&talk, "," PLAIN_CRITTERS "}\n{\"type\": \"leave\"}");
    cr_assert_str_eq(shown.data, PLAIN_TICK
                     ">{\"type\":\"targets\",\"room\":\"default\",\"tick\":0," PLAIN_ANSWER "}\n"
                     "{\"type\": \"leave\"}>{\"type\":\"left\",\"room\":\"default\"}\n");
    parapet_buffer_release(&shown);
    chat_close(&talk);
}

Test(token, nothing_is_served_before_the_right_one) {
    static const char *const attempts[] = {PLAIN_TICK,
                                           STATS,
                                           "{\"type\":\"leave\"}",
                                           "{\"critters\":7}",
                                           "{\"type\":\"hello\"}",
                                           "{\"type\":\"hello\",\"token\":\"sesam\"}",
                                           "{\"type\":\"hello\",\"token\":\"sesamesesame\"}",
                                           "{\"type\":\"hello\",\"token\":\"sesame\\u0000\"}"};
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++) {
        chat talk;
        chat_open(&talk, terms_with_token());
        assert_has(chat_ask(&talk, attempts[i]), "\"code\":\"unauthorized\"");
        assert_has(talk.heard.data, "\"fatal\":true");
        cr_assert_null(strstr(talk.heard.data, "sesam"));
        cr_assert_str_empty(chat_ask(&talk, "{\"type\":\"hello\",\"token\":\"sesame\"}"));
        chat_close(&talk);
    }
}

Test(token, lifts_the_small_limit_on_messages) {
    parapet_buffer tick = stacked_tick(1, 1000, "nearest");
    for (int has_token = 0; has_token < 2; has_token++) {
        chat talk;
        chat_open(&talk, terms_with_token());
        if (has_token)
            assert_has(chat_ask(&talk, "{\"type\":\"hello\",\"token\":\"sesame\"}"), "welcome");
        chat_feed(&talk, tick.data, tick.size);
        assert_has(talk.heard.data, has_token ? "assignments" : "--max-hello-bytes");
        chat_close(&talk);
    }
    parapet_buffer_release(&tick);
}

Test(session, a_small_room_does_not_inherit_the_memory_of_another_clients_towers) {
    chat talk;
    chat_open(&talk, parapet_terms_default());
    parapet_buffer tick = stacked_tick(1500, 1, "nearest");
    for (int i = 0; i < 2; i++)
        chat_feed(&talk, tick.data, tick.size);
    parapet_session_release(&talk.session);
    talk.session = parapet_session_open(&talk.host);
    assert_has(chat_ask(&talk, PLAIN_TICK), PLAIN_ANSWER);
    cr_assert_lt(talk.session.rooms.bytes, 10000);
    parapet_buffer_release(&tick);
    chat_close(&talk);
}
