/* A connection on a transport that is only memory, and with the time passed in. */
#include "server/connection.h"
#include "tests/server/support/client.h"

typedef struct rig {
    parapet_commons commons;
    parapet_loop *loop;
    parapet_connection *connection;
    parapet_buffer heard;
    size_t appetite; /* the bytes that the client will still take */
    bool is_paused, is_finished, is_closed;
} rig;

static ssize_t take(void *link, const char *bytes, size_t size) {
    rig *r = link;
    size_t taken = size < r->appetite ? size : r->appetite;
    r->appetite -= taken;
    bool was_kept = parapet_buffer_append(&r->heard, bytes, taken);
    text_add(&r->heard, "%s", "");
    return was_kept ? (ssize_t)taken : -1;
}

static void note_reading(void *link, bool is_reading) {
    ((rig *)link)->is_paused = !is_reading;
}

static void note_finish(void *link) {
    ((rig *)link)->is_finished = true;
}

static void note_close(void *link) {
    ((rig *)link)->is_closed = true;
}

static void run_turns(rig *r) {
    while (r->loop->scheduled)
        uv_run(&r->loop->uv, UV_RUN_NOWAIT);
}

static void set_up(rig *r, const char *token) {
    static const parapet_transport transport = {
        .send = take, .set_reading = note_reading, .finish = note_finish, .close = note_close};
    *r = (rig){.appetite = SIZE_MAX, .commons.terms = parapet_terms_default()};
    r->commons.terms.token = token;
    r->commons.ledger =
        (parapet_ledger){.terms = &r->commons.terms, .mutex = PTHREAD_MUTEX_INITIALIZER};
    parapet_engine_config engine = parapet_engine_config_default();
    r->loop = parapet_loop_create(&r->commons, &engine);
    cr_assert_not_null(r->loop);
    r->connection = parapet_connection_open(r->loop, &transport, r);
    run_turns(r);
}

static void tear_down(rig *r) {
    if (!r->is_closed)
        parapet_connection_close(r->connection);
    run_turns(r);
    cr_assert_null(r->loop->connections);
    cr_assert_eq(r->commons.ledger.bytes, 0);
    parapet_loop_destroy(r->loop);
    parapet_buffer_release(&r->heard);
}

static void say(rig *r, const char *text) {
    parapet_connection_receive(r->connection, text, strlen(text));
    run_turns(r);
}

static uint64_t times_reached(const rig *r, parapet_limit limit) {
    return parapet_counters_sum(r->commons.counters, PARAPET_COUNT_LIMITS + limit, 1);
}

/* Returns how many ticks it took to make the connection stop reading. */
static size_t flood(rig *r) {
    size_t ticks = 0;
    for (r->appetite = 0; !r->is_paused && ticks < PARAPET_UNSENT_BYTES_MAX; ticks++)
        say(r, PLAIN_TICK);
    cr_assert(r->is_paused);
    return ticks;
}

Test(connection, an_idle_one_may_stay_and_holds_little) {
    rig r;
    set_up(&r, NULL);
    say(&r, PLAIN_TICK "\n");
    cr_assert_not(parapet_connection_check(r.connection, uv_now(&r.loop->uv) + 86400000));
    cr_assert_not(r.is_finished || r.is_closed);
    cr_assert_lt(sizeof *r.connection + r.commons.ledger.bytes, 4096);
    tear_down(&r);
}

Test(connection, dripping_bytes_does_not_extend_the_time_for_a_message) {
    rig r;
    set_up(&r, NULL);
    say(&r, PLAIN_TICK "{\"room\":\"slow\",");
    uint64_t deadline_ms = r.connection->message_since_ms + 60000;
    uv_sleep(5);
    uv_update_time(&r.loop->uv);
    say(&r, " ");
    cr_assert(parapet_connection_check(r.connection, deadline_ms - 1));
    cr_assert_eq(count_lines(&r.heard), 1);
    parapet_connection_check(r.connection, deadline_ms);
    assert_has(r.heard.data, "\"code\":\"timeout\"");
    assert_has(r.heard.data, "\"room\":\"slow\"");
    cr_assert(r.is_finished);
    cr_assert_eq(times_reached(&r, PARAPET_LIMIT_MESSAGE_TIME), 1);
    tear_down(&r);
}

Test(connection, each_message_has_its_own_time) {
    rig r;
    set_up(&r, NULL);
    say(&r, "{" PLAIN_TOWERS);
    uint64_t first_deadline_ms = r.connection->message_since_ms + 60000;
    uv_sleep(5);
    uv_update_time(&r.loop->uv);
    say(&r, "," PLAIN_CRITTERS "}{");
    parapet_connection_check(r.connection, first_deadline_ms);
    cr_assert_not(r.is_finished);
    tear_down(&r);
}

Test(connection, a_stranger_has_five_seconds_for_the_token) {
    for (int has_token = 0; has_token < 2; has_token++) {
        rig r;
        set_up(&r, "sesame");
        say(&r, has_token ? "{\"type\":\"hello\",\"token\":\"sesame\"}" : " ");
        parapet_connection_check(r.connection, r.connection->opened_ms + 4999);
        cr_assert_not(r.is_finished);
        parapet_connection_check(r.connection, r.connection->opened_ms + 5000);
        cr_assert_eq(r.is_finished, !has_token);
        cr_assert_eq(times_reached(&r, PARAPET_LIMIT_HELLO_TIME), !has_token);
        tear_down(&r);
    }
}

Test(connection, a_slow_reader_is_slowed_and_loses_nothing) {
    rig r;
    set_up(&r, NULL);
    size_t ticks = flood(&r);
    cr_assert_leq(r.commons.ledger.bytes, 3 * PARAPET_UNSENT_BYTES_MAX);
    parapet_connection_end_input(r.connection);
    while (!r.is_closed) {
        r.appetite = 9973;
        parapet_connection_resume(r.connection);
        run_turns(&r);
    }
    cr_assert_eq(count_lines(&r.heard), ticks);
    cr_assert_eq(number_in(r.heard.data + r.heard.size - 90, "tick"), ticks - 1);
    tear_down(&r);
}

Test(connection, a_client_that_never_reads_is_dropped) {
    rig r;
    set_up(&r, NULL);
    flood(&r);
    uint64_t deadline_ms = r.connection->reply_since_ms + 30000;
    parapet_connection_check(r.connection, deadline_ms - 1);
    cr_assert_not(r.is_closed);
    parapet_connection_check(r.connection, deadline_ms);
    cr_assert(r.is_closed);
    cr_assert_eq(times_reached(&r, PARAPET_LIMIT_REPLY_TIME), 1);
    tear_down(&r);
}

Test(connection, after_a_fatal_error_it_reads_on_until_the_client_is_quiet) {
    rig r;
    set_up(&r, NULL);
    say(&r, "nonsense");
    say(&r, PLAIN_TICK);
    cr_assert(r.is_finished && !r.is_paused && count_lines(&r.heard) == 1);
    parapet_connection_check(r.connection, r.connection->heard_ms + 1000);
    cr_assert_not(r.is_closed);
    parapet_connection_check(r.connection, r.connection->heard_ms + 2000);
    cr_assert(r.is_closed);
    tear_down(&r);
}

Test(connection, a_message_holds_memory_only_for_the_bytes_that_came) {
    rig r;
    set_up(&r, NULL);
    say(&r, "{\"towers\":[],\"packed\":{\"count\":100000,\"columns\":[\"x\",\"y\"]}}\n");
    cr_assert_lt(r.commons.ledger.bytes, 20000, "a declared size reserves nothing");
    static const char zeros[8000];
    for (int i = 0; i < 99; i++)
        parapet_connection_receive(r.connection, zeros, sizeof zeros);
    cr_assert_gt(r.commons.ledger.bytes, 99 * sizeof zeros);
    parapet_connection_check(r.connection, r.connection->message_since_ms + 60000);
    cr_assert_lt(r.commons.ledger.bytes, 20000);
    tear_down(&r);
}

Test(connection, a_mark_ends_a_message_as_the_end_of_the_stream_does) {
    rig r;
    set_up(&r, NULL);
    say(&r, PLAIN_TICK);
    parapet_connection_mark_end(r.connection);
    say(&r, "{\"towers\":");
    cr_assert_not(r.is_finished);
    parapet_connection_mark_end(r.connection);
    assert_has(r.heard.data, "bad_json");
    cr_assert(r.is_finished);
    tear_down(&r);
}

Test(connection, closing_between_a_sort_and_its_turn_strands_no_job) {
    rig r;
    set_up(&r, NULL);
    parapet_engine_config engine = parapet_engine_config_default();
    engine.kind = PARAPET_ENGINE_CPU;
    cr_assert_eq(parapet_dispatch_start(&r.commons.dispatch, &engine, 1, &r.commons.counters),
                 PARAPET_OK);
    r.connection->session.reader.sort_rows_max = 1;
    parapet_buffer tick = varied_match((match_shape){3, 3, 1, 9000, 10000});
    parapet_connection_receive(r.connection, tick.data, tick.size);
    cr_assert(r.connection->session.is_sorting);
    while (r.connection->session.is_sorting)
        uv_run(&r.loop->uv, UV_RUN_ONCE);
    cr_assert(r.connection->session.jobs && r.connection->session.jobs->away);
    parapet_connection_close(r.connection);
    for (unsigned rounds = 0; r.loop->connections; keep_waiting(&rounds))
        uv_run(&r.loop->uv, UV_RUN_NOWAIT);
    parapet_dispatch_stop(&r.commons.dispatch);
    parapet_buffer_release(&tick);
    tear_down(&r);
}
