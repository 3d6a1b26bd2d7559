/* parapet-server as its operator meets it: options, access, signals and descriptors. */
#include "gpu/parapet.h"
#include "tests/server/support/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define HELLO "{\"type\":\"hello\",\"token\":\"sesame\"}"

static void assert_exits(const char *options, int status, const char *saying) {
    process server;
    process_start(&server, "exec \"$SERVER\" %s", options);
    cr_assert_eq(process_finish(&server, 0), status, "%s: %s", options, server.text);
    assert_has(server.text, saying);
}

Test(program, prints_its_help_and_version) {
    assert_exits("--help", 0, "--max-memory=SIZE");
    assert_exits("--version", 0, "parapet-server " PARAPET_VERSION);
}

Test(program, bad_usage_names_the_option_and_what_it_takes) {
    assert_exits("--engine gpu", 2, "auto, cuda or cpu");
    assert_exits("--port 65536", 2, "--port: expected a whole number from 0 to 65535");
    assert_exits("--threads 0", 2, "--threads");
    assert_exits("--threads 1.5", 2, "--threads");
    assert_exits("--max-rooms ''", 2, "--max-rooms");
    assert_exits("--max-memory 4X", 2, "such as 4096 or 512M");
    assert_exits("--reply-timeout nan", 2, "expected seconds");
    assert_exits("--token sesame", 2, "unknown option");
    assert_exits("7420", 2, "unexpected argument");
    assert_exits("--token-file /dev/null", 2, "holds no token");
    assert_exits("--token-file /dev/null/token", 2, "cannot take a token from /dev/null/token");
}

Test(program, says_why_it_cannot_start) {
    process first;
    server_start(&first, "");
    assert_has(first.text, "engine: cpu");
    char options[64];
    snprintf(options, sizeof options, "--engine cpu --port %u", first.port);
    assert_exits(options, 1, "Address already in use");
    assert_exits("--port 0 --engine cuda --device 999", 1, "no usable GPU: ");
    assert_exits("--port 0 --engine cpu --record /dev/null/folder", 1, "cannot record into");
    server_stop(&first);
}

Test(access, an_address_beyond_loopback_needs_a_token) {
    assert_exits("--port 0 --engine cpu --bind 0.0.0.0", 1, "set PARAPET_TOKEN");
    assert_exits("--port 0 --engine cpu --bind ::", 1, "set PARAPET_TOKEN");
}

static void assert_needs_token(const char *prelude, const char *options) {
    process server;
    server_start_after(&server, prelude, options);
    client stranger = client_connect(server.port), player = client_connect(server.port);
    assert_has(client_ask(&stranger, PLAIN_TICK), "unauthorized");
    cr_assert_null(client_read(&stranger));
    assert_has(client_ask(&player, HELLO PLAIN_TICK), "welcome");
    assert_has(client_read(&player), PLAIN_ANSWER);
    client_close(&stranger);
    client_close(&player);
    server_stop(&server);
    cr_assert_null(strstr(server.text, "sesame"));
}

Test(access, the_token_comes_from_the_environment_or_a_file_as_windows_saves_it) {
    assert_needs_token("PARAPET_TOKEN=sesame", "");
    assert_needs_token("PARAPET_TOKEN=other",
                       "--token-file /dev/stdin <<END\n\xEF\xBB\xBFsesame \r\nEND\n");
}

Test(shutdown, answers_what_was_received_and_exits_0) {
    enum { TICKS = 300 };
    static const int signals[] = {SIGTERM, SIGINT};
    for (size_t s = 0; s < 2; s++) {
        process server;
        server_start(&server, "");
        /* A stopped server has yet to accept this client, let alone read its ticks. */
        kill(server.id, SIGSTOP);
        client player = client_connect(server.port);
        parapet_buffer ticks = {0};
        for (int i = 0; i < TICKS; i++)
            text_add(&ticks, PLAIN_TICK);
        client_send(&player, ticks.data, ticks.size - 1);
        kill(server.id, signals[s]);
        cr_assert_eq(process_finish(&server, SIGCONT), 0, "%s", server.text);
        for (int i = 0; i < TICKS - 1; i++)
            assert_has(client_read(&player), PLAIN_ANSWER);
        assert_has(client_read(&player), "\"code\":\"shutting_down\"");
        cr_assert_null(client_read(&player));
        client_close(&player);
        parapet_buffer_release(&ticks);
    }
}

Test(shutdown, finishes_recordings_which_hold_no_token) {
    char folder[] = "/tmp/parapet-test-XXXXXX", options[64];
    cr_assert_not_null(mkdtemp(folder));
    snprintf(options, sizeof options, "--record %s", folder);
    process server, shown;
    server_start_after(&server, "PARAPET_TOKEN=sesame", options);
    client player = client_connect(server.port);
    client_ask(&player, HELLO);
    assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    server_stop(&server);
    client_close(&player);
    process_start(&shown, "zstdcat %s/*; status=$?; rm -r %s; exit $status", folder, folder);
    if (process_finish(&shown, 0) == 127)
        cr_skip_test("zstdcat is not installed");
    assert_has(shown.text, PLAIN_TICK);
    assert_has(shown.text, PLAIN_ANSWER);
    assert_has(shown.text, "the server shut down");
    cr_assert_null(strstr(shown.text, "sesame"));
}

Test(descriptors, running_out_is_logged_and_waiting_clients_are_served_later) {
    enum { CLIENTS = 100 };
    process server;
    server_start_after(&server, "ulimit -n 64;", "");
    client players[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++)
        players[i] = client_connect(server.port);
    process_await_output(&server, "Too many open files");
    for (size_t i = 0; i < CLIENTS; i++) {
        assert_has(client_ask(&players[i], PLAIN_TICK), PLAIN_ANSWER);
        client_close(&players[i]);
    }
    process_await_output(&server, "accepting connections again");
    server_stop(&server);
}

Test(connections, ten_thousand_are_held_at_under_16_kib_each) {
    enum { CLIENTS = 10000 };
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (files.rlim_max < CLIENTS + 100 || setrlimit(RLIMIT_NOFILE, &files) != 0)
        cr_skip_test("needs a hard limit of more than %d file descriptors", CLIENTS);
    process server;
    server_start(&server, "");
    uint64_t before_kb = process_kilobytes(&server, "VmRSS");
    static int sockets[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        sockets[i] = connect_to_loopback(server.port);
        if (write(sockets[i], PLAIN_TICK, strlen(PLAIN_TICK)) < 0)
            cr_assert_fail("client %zu cannot connect", i);
    }
    for (size_t i = 0; i < CLIENTS; i++) {
        char reply[256] = "";
        assert_has(read(sockets[i], reply, sizeof reply - 1) > 0 ? reply : NULL, PLAIN_ANSWER);
    }
    cr_assert_lt(process_kilobytes(&server, "VmRSS"), before_kb + 16 * CLIENTS);
    client one_more = client_connect(server.port);
    assert_has(client_read(&one_more), "--max-connections");
    client_close(&one_more);
    server_stop(&server);
    for (size_t i = 0; i < CLIENTS; i++)
        close(sockets[i]);
}

static void assert_script_passes(const char *needs, const char *name, const char *options) {
    enum { SKIPPED = 77 };
    process script;
    process_start(
        &script,
        "PATH=$PATH:/usr/sbin; for each in %s; do command -v $each || exit %d; done; "
        "exec python3 -B \"$PARAPET_SOURCE_DIR/tests/server/%s\" \"$PARAPET_BUILD_DIR\" %s",
        needs, SKIPPED, name, options);
    int status = process_finish(&script, 0);
    if (status == SKIPPED)
        cr_skip_test("needs %s", needs);
    cr_assert_eq(status, 0, "%s", script.text);
}

Test(haproxy, clients_of_a_killed_server_play_on_and_the_others_notice_nothing) {
    assert_script_passes("haproxy openssl python3", "failover.py", "");
}

Test(soak, bots_get_right_answers_beside_clients_that_misbehave) {
    assert_script_passes("python3", "soak.py", "--seconds 2");
}
