/* Games over WebSocket get what games over TCP get. */
#include "tests/server/support/chat.h"
#include "tests/web/visitor.h"

#include <pthread.h>
#include <signal.h>

typedef struct flood {
    client *player;
    parapet_buffer frames;
} flood;

static void *pour(void *argument) {
    const flood *all = argument;
    client_send(all->player, all->frames.data, all->frames.size);
    return NULL;
}

/* Sends each line as a message without waiting, and demands the replies of a socketless session. */
static void assert_same_replies(process *server, const parapet_buffer *messages) {
    client player = websocket_connect(server);
    flood all = {.player = &player};
    for (const char *line = messages->data, *end; (end = strchr(line, '\n')); line = end + 1)
        websocket_add_frame(&all.frames, WS_TEXT | WS_FINAL, line, (size_t)(end - line));
    pthread_t sender;
    cr_assert_eq(pthread_create(&sender, NULL, pour, &all), 0);
    parapet_buffer replies = replies_to(messages);
    cr_assert_eq(count_lines(&replies), count_lines(messages));
    for (char *line = replies.data, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        const char *heard = websocket_read(&player);
        if (!heard || strcmp(heard, line) != 0)
            cr_assert_fail("expected %.200s, heard %.200s", line, heard ? heard : "nothing");
    }
    pthread_join(sender, NULL);
    parapet_buffer_release(&all.frames);
    parapet_buffer_release(&replies);
    client_close(&player);
}

/* One tick with many towers, and then short ones whose replies are as long. */
static parapet_buffer ticks_with_long_replies(unsigned towers, unsigned ticks) {
    parapet_buffer messages = {0};
    text_add(&messages, "{" PLAIN_CRITTERS ",\"towers\":[");
    for (unsigned i = 0; i < towers; i++)
        text_add(&messages, "{\"x\":%u,\"y\":0}%s", i, i + 1 < towers ? "," : "]}\n");
    while (--ticks > 0)
        text_add(&messages, "{" PLAIN_CRITTERS "}\n");
    return messages;
}

Test(websocket, pipelined_matches_get_the_same_replies_in_order) {
    process server;
    server_start(&server, "");
    parapet_buffer cases[] = {
        varied_match((match_shape){.seed = 1, .messages = 3000, .towers = 6, .critters = 20}),
        varied_match((match_shape){.seed = 2, .messages = 12, .towers = 900, .critters = 9000}),
        ticks_with_long_replies(4000, 150),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_same_replies(&server, &cases[i]);
        parapet_buffer_release(&cases[i]);
    }
    server_stop(&server);
}

Test(websocket, a_message_may_come_in_fragments_with_pings_between) {
    process server;
    server_start(&server, "");
    client player = websocket_connect(&server);
    parapet_buffer frames = {0};
    for (size_t cut = 0, size = strlen(PLAIN_TICK); cut <= size; cut++) {
        frames.size = 0;
        websocket_add_frame(&frames, WS_TEXT, PLAIN_TICK, cut);
        websocket_add_frame(&frames, WS_PING | WS_FINAL, "}", 1);
        websocket_add_frame(&frames, WS_MORE | WS_FINAL, &PLAIN_TICK[cut], size - cut);
        client_send(&player, frames.data, frames.size);
        assert_has(websocket_read(&player), PLAIN_ANSWER);
    }
    parapet_buffer_release(&frames);
    client_close(&player);
    server_stop(&server);
}

Test(websocket, a_packed_tick_is_one_binary_message) {
    process server;
    server_start(&server, "");
    client player = websocket_connect(&server);
    parapet_buffer tick = stacked_tick(2, 300000, "nearest"), reply = replies_to(&tick);
    reply.data[reply.size - 1] = '\0';
    websocket_send(&player, WS_BINARY | WS_FINAL, tick.data, tick.size);
    cr_assert_str_eq(websocket_read(&player), reply.data);
    websocket_send(&player, WS_BINARY | WS_FINAL, tick.data, tick.size - 1);
    assert_has(websocket_read(&player), "\"fatal\":true");
    parapet_buffer_release(&tick);
    parapet_buffer_release(&reply);
    client_close(&player);
    server_stop(&server);
}

Test(websocket, a_fatal_error_is_read_before_the_close) {
    static const char *const cases[][4] = {
        {"", "", "{\"critters\":[", "bad_json"},
        {"", "--max-message-bytes 50", PLAIN_TICK, "--max-message-bytes"},
        {"PARAPET_TOKEN=pawn", "", PLAIN_TICK, "unauthorized"},
        {ADMIN_AND_GAME_TOKENS, "", "{\"type\":\"hello\",\"token\":\"crown\"}", "unauthorized"},
        {"PARAPET_TOKEN=pawn", "--hello-timeout 0.2", "", "--hello-timeout"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        process server;
        server_start_after(&server, cases[i][0], cases[i][1]);
        client player = websocket_connect(&server);
        assert_has(websocket_ask(&player, cases[i][2]), cases[i][3]);
        assert_has(websocket_read(&player), "close 1008");
        client_close(&player);
        server_stop(&server);
    }
}

Test(websocket, a_client_that_is_still_sending_can_read_why_it_was_refused) {
    process server;
    server_start(&server, "--max-message-bytes 100K");
    client player = websocket_connect(&server);
    parapet_buffer tick = stacked_tick(1, 3000000, "nearest"), frame = {0};
    websocket_add_frame(&frame, WS_BINARY | WS_FINAL, tick.data, tick.size);
    cr_assert(client_send(&player, frame.data, frame.size));
    assert_has(websocket_read(&player), "--max-message-bytes");
    assert_has(websocket_read(&player), "close 1008");
    parapet_buffer_release(&tick);
    parapet_buffer_release(&frame);
    client_close(&player);
    server_stop(&server);
}

Test(websocket, shares_the_token_and_the_limit_on_connections_with_tcp) {
    process server;
    server_start_after(&server, "PARAPET_TOKEN=pawn", "--max-connections 1");
    client player = websocket_connect(&server);
    assert_has(websocket_ask(&player, "{\"type\":\"hello\",\"token\":\"pawn\"}"), "welcome");
    client by_tcp = client_connect(server.port), late = websocket_connect(&server);
    assert_has(client_read(&by_tcp), "--max-connections");
    assert_has(websocket_read(&late), "--max-connections");
    assert_has(websocket_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    client_close(&by_tcp);
    client_close(&late);
    client_close(&player);
    server_stop(&server);
}

Test(websocket, a_client_that_never_reads_is_dropped_and_one_that_vanishes_is_forgotten) {
    process server;
    server_start(&server, "--reply-timeout 0.3");
    client observer = client_connect(server.port);
    client deaf = websocket_connect(&server), fleeting = websocket_connect(&server);
    parapet_buffer ticks = ticks_with_long_replies(20000, 100);
    parapet_buffer costly = stacked_tick(8192, 1000000, "random");
    assert_has(websocket_ask(&deaf, PLAIN_TICK), PLAIN_ANSWER);
    assert_has(websocket_ask(&fleeting, PLAIN_TICK), PLAIN_ANSWER);
    websocket_send(&deaf, WS_TEXT | WS_FINAL, ticks.data, ticks.size);
    websocket_send(&fleeting, WS_BINARY | WS_FINAL, costly.data, costly.size);
    client_close(&fleeting);
    await_stat(&observer, "connections", 1);
    await_stat(&observer, "rooms", 0);
    parapet_buffer_release(&ticks);
    parapet_buffer_release(&costly);
    client_close(&deaf);
    client_close(&observer);
    server_stop(&server);
}

Test(websocket, a_clients_close_is_answered_once) {
    process server;
    server_start(&server, "");
    client leaving = websocket_connect(&server), refused = websocket_connect(&server);
    websocket_send(&leaving, WS_CLOSE | WS_FINAL, "\x03\xE8", 2);
    assert_has(websocket_read(&leaving), "close 1000");
    assert_has(websocket_ask(&refused, "nonsense"), "bad_json");
    assert_has(websocket_read(&refused), "close 1008");
    websocket_send(&refused, WS_CLOSE | WS_FINAL, "\x03\xF0", 2);
    cr_assert_null(websocket_read(&refused));
    client_close(&leaving);
    client_close(&refused);
    server_stop(&server);
}

Test(websocket, a_stopping_server_answers_all_that_had_arrived) {
    enum { TICKS = 400 };
    process server;
    server_start(&server, "");
    client player = websocket_connect(&server);
    assert_has(websocket_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    /* The long replies back up, so most of these are left in the socket or with libwebsockets. */
    parapet_buffer ticks = ticks_with_long_replies(1000, TICKS), frames = {0};
    const char *rest = strchr(ticks.data, '\n') + 1;
    websocket_send(&player, WS_TEXT | WS_FINAL, ticks.data, (size_t)(rest - ticks.data));
    assert_has(websocket_read(&player), "assignments");
    for (const char *end; (end = strchr(rest, '\n')); rest = end + 1)
        websocket_add_frame(&frames, WS_TEXT | WS_FINAL, rest, (size_t)(end - rest));
    websocket_add_frame(&frames, WS_TEXT, "{", 1);
    cr_assert(client_send(&player, frames.data, frames.size));
    kill(server.id, SIGTERM);
    process_await_output(&server, "shutting down");
    for (int i = 1; i < TICKS; i++)
        assert_has(websocket_read(&player), "assignments");
    assert_has(websocket_read(&player), "shutting_down");
    assert_has(websocket_read(&player), "close 1001");
    cr_assert_eq(process_finish(&server, 0), 0, "%s", server.text);
    parapet_buffer_release(&ticks);
    parapet_buffer_release(&frames);
    client_close(&player);
}

Test(websocket, a_stopping_server_says_so_and_goes_away) {
    process server;
    server_start(&server, "");
    client player = websocket_connect(&server);
    assert_has(websocket_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    kill(server.id, SIGTERM);
    assert_has(websocket_read(&player), "shutting_down");
    assert_has(websocket_read(&player), "close 1001");
    cr_assert_eq(process_finish(&server, 0), 0, "%s", server.text);
    client_close(&player);
}
