#include "tests/tools/faulty_server.h"
#include "tests/tools/workbench.h"

SCRATCH_SUITE(bot);

static run against_fault(fault kind, int status, const char *options) {
    faulty_server server = {.kind = kind, .replies_before = 10};
    faulty_server_start(&server);
    run finished =
        run_expecting(status, "parapet-bot --connect 127.0.0.1:%d %s", server.port, options);
    faulty_server_finish(&server);
    return finished;
}

Test(bot, one_altered_answer_is_found_in_a_scene_and_in_a_match) {
    run scene = against_fault(FAULT_WRONG_ANSWER, 1, "--verify --rate 100 --duration 0.3 --json");
    cr_assert_eq(figure_in(&scene, "mismatches"), 1);
    cr_assert_eq(figure_in(&scene, "first_difference.tick"), 10);
    run match = against_fault(FAULT_WRONG_ANSWER, 1, "--map classic --once --verify --rate 0");
    assert_has(match.out, "0 errors, 0 lost connections, 1 mismatches");
    assert_has(match.out, "first difference: room \"classic\", tick");
}

/* The bounds here are the stall's own, so a slow machine can only make them truer. */
Test(bot, a_stall_shows_in_every_tick_that_it_held_up) {
    run stalled = against_fault(FAULT_STALL, 1,
                                "--rate 200 --duration 0.5 --pipeline 1 --max-p99-ms 100 --json");
    cr_assert_eq(figure_in(&stalled, "ticks") + figure_in(&stalled, "unsent"), 100);
    cr_assert_geq(figure_in(&stalled, "max_ms"), STALL_MS);
    cr_assert_leq(figure_in(&stalled, "timeline.worst_at_s"), 0.5, "by when a tick was due");
    cr_assert_geq(figure_in(&stalled, "p50_ms"), STALL_MS / 4.0);
    cr_assert_eq(figure_in(&stalled, "errors") + figure_in(&stalled, "lost_connections"), 0);
}

Test(bot, errors_and_lost_connections_are_status_1) {
    run refused = against_fault(FAULT_ERROR, 1, "--rate 100 --duration 0.3 --json");
    cr_assert(figure_in(&refused, "errors") == 1 && figure_in(&refused, "ticks") > 10);
    assert_has(json_in(&refused, "first_error").text, "overloaded");
    run dropped = against_fault(FAULT_HANG_UP, 1, "--rate 0 --duration 60 --json");
    cr_assert_eq(figure_in(&dropped, "lost_connections"), 1);
    run ignored = against_fault(FAULT_SILENCE, 1, "--rate 0 --duration 60 --timeout 1");
    assert_has(ignored.out, "no reply within --timeout");
}

Test(bot, scenes_verify_as_json_and_packed) {
    process server;
    server_start(&server, "");
    for (int packed = 0; packed < 2; packed++) {
        const char *form = packed ? "--packed" : "";
        run small =
            run_expecting(0,
                          "parapet-bot --connect 127.0.0.1:%d --clients 7 --threads 3 --rate 50 "
                          "--duration 0.2 --verify --json %s",
                          server.port, form);
        cr_assert_eq(figure_in(&small, "ticks") + figure_in(&small, "unsent"), 70);
        run large = run_expecting(0,
                                  "parapet-bot --connect 127.0.0.1:%d --scene %s --rate 1 "
                                  "--duration 0.1 --verify --json %s",
                                  server.port, packed ? "outpost" : "lobby", form);
        cr_assert_eq(figure_in(&large, "ticks"), packed ? 1 : 2048);
    }
    server_stop(&server);
}

Test(bot, one_match_follows_another_on_the_same_connection) {
    write_json("short.json", "{'gold':900,'lives':1,'build':['sniper'],'waves':[{'groups':[{'"
                             "critter':'grunt','count':3}]}]}");
    process server;
    server_start(&server, "");
    run played =
        run_expecting(0,
                      "parapet-bot --connect 127.0.0.1:%d --map classic --waves short.json "
                      "--rate 2000 --duration 0.5 --verify --packed --json",
                      server.port);
    cr_assert_gt(figure_in(&played, "matches"), 1);
    server_stop(&server);
}

Test(bot, it_says_when_it_could_not_keep_the_rate_itself) {
    process server;
    server_start(&server, "");
    run swamped = run_expecting(0,
                                "parapet-bot --connect 127.0.0.1:%d --clients 200 --rate 1000000 "
                                "--pipeline 1 --duration 0.1",
                                server.port);
    assert_has(swamped.out, "The bot itself could not keep the rate");
    assert_has(swamped.out, "never got their turn");
    server_stop(&server);
}

Test(bot, bad_usage_is_status_2) {
    static const char *const cases[][2] = {{"--scene swamp", "skirmish, lobby"},
                                           {"--scene siege --map classic", "not both"},
                                           {"--rate -1", "--rate: -1 is not within"},
                                           {"--clients 0", "--clients"},
                                           {"--token-file nowhere", "nowhere: No such file"},
                                           {"--map nowhere.tmj", "nowhere.tmj: No such file"}};
    process server;
    server_start(&server, "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_has(
            run_expecting(2, "parapet-bot --connect 127.0.0.1:%d %s", server.port, cases[i][0]).err,
            cases[i][1]);
    server_stop(&server);
    assert_has(run_expecting(2, "parapet-bot --connect 127.0.0.1").err, "expected HOST:PORT");
}
