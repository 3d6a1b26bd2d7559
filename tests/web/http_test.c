/* The HTTP port of a running server: its options, pages, tokens and limits. */
#include "tests/web/visitor.h"

#include <errno.h>

static void await_metric(process *server, const char *line) {
    for (unsigned rounds = 0;; keep_waiting(&rounds)) {
        client visitor = client_connect(http_port(server));
        bool is_there = http_get(&visitor, "/metrics", "") == 200 && strstr(visitor.line, line);
        client_close(&visitor);
        if (is_there)
            return;
    }
}

Test(http, is_announced_before_the_game_port_and_serves_on_one_connection) {
    process server;
    server_start(&server, "");
    cr_assert_lt(strstr(server.text, "listening on http"), strstr(server.text, "listening on tcp"));
    client visitor = client_connect(http_port(&server));
    cr_assert_eq(http_get(&visitor, "/healthz", "Host: balancer.example\r\n"), 200);
    cr_assert_str_eq(visitor.line, "ok\n");
    cr_assert_eq(http_get(&visitor, "/", ""), 200);
    assert_has(visitor.line, "<title>Parapet</title>");
    cr_assert_eq(http_get(&visitor, "/main.js?v=1", ""), 200);
    cr_assert_eq(http_get(&visitor, "/missing", ""), 404);
    cr_assert_eq(http_get(&visitor, "/ws", ""), 400);
    cr_assert_eq(http_get(&visitor, "/healthz", "Connection: Upgrade\r\nUpgrade: h2c\r\n"), 200);
    assert_has(client_ask(&visitor, "DELETE / HTTP/1.1\r\nHost: localhost\r\n\r\n"), "405");
    client_close(&visitor);
    server_stop(&server);
}

Test(http, can_be_off_and_says_what_to_do_when_its_port_is_taken) {
    process first, second;
    server_start(&first, "--http-port off");
    cr_assert_null(strstr(first.text, "http"));
    process_start(&second, "exec $SERVER --port 0 --http-port %u", first.port);
    cr_assert_eq(process_finish(&second, 0), 1);
    assert_has(second.text, "give --http-port N, or off");
    server_stop(&first);
}

Test(http, bad_settings_are_refused_with_the_reason) {
    static const char *const cases[][2] = {
        {"$SERVER --http-port 65536", "--http-port: expected"},
        {"$SERVER --allow-origin game.example", "such as https://example.com"},
        {"env PARAPET_TOKEN=same PARAPET_ADMIN_TOKEN=same $SERVER", "must differ"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        process server;
        process_start(&server, "exec %s --port 0", cases[i][0]);
        cr_assert_eq(process_finish(&server, 0), 2);
        assert_has(server.text, cases[i][1]);
    }
}

Test(http, metrics_count_ticks_and_errors_and_quote_no_client) {
    process server;
    server_start(&server, "--max-rooms 1");
    client player = client_connect(server.port), visitor = client_connect(http_port(&server));
    for (int i = 0; i < 3; i++)
        assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    assert_has(client_ask(&player, "{\"room\":\"mine\"," PLAIN_TOWERS "," PLAIN_CRITTERS "}"),
               "too_large");
    cr_assert_eq(http_get(&visitor, "/metrics", ""), 200);
    assert_has(visitor.line, "parapet_ticks_total{engine=\"cpu\"} 3\n");
    assert_has(visitor.line, "parapet_batch_ticks_bucket{le=\"+Inf\"} 3\n");
    assert_has(visitor.line, "parapet_errors_total{code=\"too_large\"} 1\n");
    assert_has(visitor.line, "parapet_limit_refusals_total{option=\"max-rooms\"} 1\n");
    assert_has(visitor.line, "\nparapet_connections 1\n");
    cr_assert_null(strstr(visitor.line, "mine"));
    client_close(&visitor);
    client_close(&player);
    server_stop(&server);
}

Test(http, other_peoples_data_needs_the_admin_token_and_is_shut_without_one) {
    static const char *const paths[] = {"/metrics", "/rooms", "/frame"};
    process guarded, shut;
    server_start_after(&guarded, ADMIN_AND_GAME_TOKENS, "");
    server_start_after(&shut, "PARAPET_TOKEN=pawn", "");
    client visitor = client_connect(http_port(&guarded)), other = client_connect(http_port(&shut));
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(http_get(&visitor, paths[i], ""), 401);
        cr_assert_eq(http_get(&visitor, paths[i], "Authorization: Bearer pawn\r\n"), 401);
        cr_assert_eq(http_get(&visitor, paths[i], "Authorization: Bearer crown\r\n"),
                     i < 2 ? 200 : 400);
        cr_assert_eq(http_get(&other, paths[i], "Authorization: Bearer pawn\r\n"), 403);
        assert_has(other.line, "PARAPET_ADMIN_TOKEN");
    }
    cr_assert_eq(http_get(&visitor, "/", ""), 200);
    cr_assert_eq(http_get(&other, "/healthz", ""), 200);
    client_close(&visitor);
    client_close(&other);
    server_stop(&guarded);
    server_stop(&shut);
}

Test(http, a_foreign_page_or_host_is_refused_unless_it_is_named) {
    process server;
    server_start(&server, "--allow-origin https://game.example");
    client visitor = client_connect(http_port(&server));
    char long_origin[1024];
    snprintf(long_origin, sizeof long_origin, "Origin: https://%0900d.example\r\n", 0);
    cr_assert_eq(http_get(&visitor, "/rooms", "Host: other.example\r\n"), 403);
    cr_assert_eq(websocket_offer(&visitor, "/ws", "Origin: https://other.example\r\n"), 403);
    assert_has(visitor.line, "--allow-origin");
    cr_assert_eq(websocket_offer(&visitor, "/ws", long_origin), 403);
    cr_assert_eq(
        websocket_offer(&visitor, "/ws", "Host: other.example\r\nOrigin: http://other.example\r\n"),
        403);
    cr_assert_eq(websocket_offer(&visitor, "/elsewhere", ""), 404);
    cr_assert_eq(websocket_offer(&visitor, "/ws", "Origin: https://game.example\r\n"), 101);
    client_close(&visitor);
    server_stop(&server);
}

Test(http, a_silent_or_unfinished_request_times_out_but_an_idle_game_stays) {
    process server;
    server_start(&server, "--http-timeout 0.5");
    client player = websocket_connect(&server);
    client silent = client_connect(http_port(&server)), slow = client_connect(http_port(&server));
    cr_assert_null(client_ask(&slow, "GET /healthz HTTP/1.1\r\nHost: loc"));
    cr_assert_null(client_read(&silent));
    await_metric(&server, "{option=\"http-timeout\"} 2\n");
    assert_has(websocket_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    client_close(&silent);
    client_close(&slow);
    client_close(&player);
    server_stop(&server);
}

Test(http, past_the_limit_the_quietest_connection_makes_way) {
    process server;
    server_start(&server, "--threads 1 --max-http-connections 2 --http-timeout 600");
    client first = client_connect(http_port(&server)), second = client_connect(http_port(&server));
    cr_assert_eq(http_get(&second, "/healthz", ""), 200);
    cr_assert_eq(http_get(&first, "/healthz", ""), 200);
    client third = client_connect(http_port(&server));
    cr_assert_null(client_read(&second));
    cr_assert_eq(http_get(&first, "/healthz", ""), 200);
    cr_assert_eq(http_get(&third, "/metrics", ""), 200);
    assert_has(third.line, "{option=\"max-http-connections\"} 1\n");
    client_close(&first);
    client_close(&second);
    client_close(&third);
    server_stop(&server);
}

Test(http, a_client_that_asks_on_without_reading_is_dropped) {
    static const char request[] = "GET /main.js HTTP/1.1\r\nHost: localhost\r\n\r\n";
    process server;
    server_start(&server, "--http-timeout 600");
    client deaf = client_connect(http_port(&server));
    for (unsigned sent = 0; sent < 1000000 && client_send(&deaf, request, strlen(request));)
        sent++;
    cr_assert(errno == ECONNRESET || errno == EPIPE, "%s", strerror(errno));
    client_close(&deaf);
    server_stop(&server);
}

Test(http, a_request_with_a_body_is_refused_and_its_loop_goes_on) {
    static const char *const requests[][2] = {
        {"GET /healthz HTTP/1.1\r\nContent-Length: 5\r\n\r\nhello", "400"},
        {"GET /rooms HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "400"},
        {"POST /ws HTTP/1.1\r\nContent-Length: 5\r\n\r\nhello", "405"},
    };
    process server;
    server_start(&server, "--threads 1");
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        client visitor = client_connect(http_port(&server));
        parapet_buffer both = {0};
        text_add(&both, "GET /healthz HTTP/1.1\r\nContent-Length: 0\r\n\r\n%s", requests[i][0]);
        client_send(&visitor, both.data, both.size);
        cr_assert_eq(http_read(&visitor, NULL), 200);
        assert_has(client_read(&visitor), requests[i][1]);
        parapet_buffer_release(&both);
        client_close(&visitor);
    }
    await_metric(&server, "\nparapet_connections 0\n");
    server_stop(&server);
}

Test(http, oversized_headers_and_ticks_sent_to_the_wrong_port_end_that_connection_only) {
    process server;
    server_start(&server, "--http-timeout 600");
    char cookie[20100];
    snprintf(cookie, sizeof cookie, "Cookie: a=%020000d\r\n", 0);
    client greedy = client_connect(http_port(&server)), lost = client_connect(http_port(&server));
    cr_assert_neq(http_get(&greedy, "/healthz", cookie), 200);
    client_send(&lost, PLAIN_TICK "\n", strlen(PLAIN_TICK) + 1);
    cr_assert_neq(http_read(&lost, NULL), 200);
    await_metric(&server, "\nparapet_connections 0\n");
    client_close(&greedy);
    client_close(&lost);
    server_stop(&server);
}
