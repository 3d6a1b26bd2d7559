/* The server, the bot, the simulator and replay, together. */
#include "gpu/parapet.h"
#include "tests/tools/faulty_server.h"
#include "tests/tools/workbench.h"

#include <signal.h>

SCRATCH_SUITE(agreement);

static void assert_replays_whole(const char *file, const char *options, double ticks) {
    run checked = run_expecting(0, "parapet-replay %s --json %s", file, options);
    cr_assert_eq(figure_in(&checked, "ticks"), ticks);
    cr_assert_eq(figure_in(&checked, "mismatches"), 0);
    cr_assert_str_eq(json_in(&checked, "complete").text, "true");
}

static void assert_all_agree(const char *server_options, const char *bot_options) {
    process server;
    server_start(&server, server_options);
    run live = run_expecting(0,
                             "parapet-bot --connect 127.0.0.1:%d --map classic --seed 3 --once "
                             "--rate 0 --json %s",
                             server.port, bot_options);
    server_stop(&server);
    run simulated =
        run_expecting(0, "parapet-sim --map classic --seed 3 --engine cpu --json --record sim.zst");
    cr_assert_str_eq(json_in(&live, "hash").text, json_in(&simulated, "hash").text);
    double ticks = figure_in(&simulated, "ticks");
    cr_assert(ticks > 1000 && figure_in(&live, "ticks") == ticks);
    assert_replays_whole(only_file_in("tapes").text, "--engine cpu", ticks);
    assert_replays_whole("sim.zst", "--engine cpu", ticks);
}

Test(agreement, a_match_through_a_server_in_the_simulator_and_in_replay_is_the_same) {
    assert_all_agree("--engine cpu --record tapes", "--verify");
}

Test(agreement, packed_critters_change_nothing) {
    assert_all_agree("--engine cpu --record tapes", "--packed");
}

Test(agreement, many_clients_play_the_matches_that_the_simulator_does) {
    process server;
    server_start(&server, "");
    run live = run_expecting(0,
                             "parapet-bot --connect 127.0.0.1:%d --map crossing --clients 3 "
                             "--threads 2 --once --rate 0 --json",
                             server.port);
    server_stop(&server);
    run simulated = run_expecting(0, "parapet-sim --map crossing --matches 3 --json");
    cr_assert_str_eq(json_in(&live, "hash").text, json_in(&simulated, "hash").text);
}

Test(agreement, a_recording_made_with_cuda_verifies_with_cpu) {
    if (parapet_gpu_problem(0))
        cr_skip_test("%s", parapet_gpu_problem(0));
    assert_all_agree("--engine cuda --record tapes", "--verify");
    run_expecting(0, "parapet-replay sim.zst --engine cuda");
}

Test(agreement, replay_through_a_server_finds_its_one_wrong_answer) {
    run_expecting(0, "parapet-sim --map classic --matches 2 --record sim.zst");
    faulty_server server = {.kind = FAULT_WRONG_ANSWER, .replies_before = 500};
    faulty_server_start(&server);
    run checked =
        run_expecting(1, "parapet-replay sim.zst --json --connect 127.0.0.1:%d", server.port);
    faulty_server_finish(&server);
    cr_assert_eq(figure_in(&checked, "mismatches"), 1);
}

Test(agreement, bot_and_replay_present_the_token_and_no_recording_has_it) {
    write_json("token", "\xEF\xBB\xBFopen-sesame-0123456789\r\n");
    write_json("ticks",
               "{'type':'stats'}{'token':'open-sesame-0123456789','towers':[],'critters':[]}");
    process server;
    server_start(&server, "--record tapes --token-file token");
    run_expecting(
        0, "PARAPET_TOKEN=open-sesame-0123456789 parapet-replay ticks --connect 127.0.0.1:%d",
        server.port);

    run_expecting(0, "parapet-bot --connect 127.0.0.1:%d --duration 0.05 --token-file token",
                  server.port);
    run stranger = run_expecting(1, "parapet-bot --connect 127.0.0.1:%d", server.port);
    assert_has(stranger.err, "PARAPET_TOKEN or with --token-file");
    server_stop(&server);
    run_expecting(0,
                  "zstdcat tapes/* >all && grep -q '\"token\":\"\"' all && ! grep -q sesame all");
    run_expecting(0, "for tape in tapes/*; do parapet-replay \"$tape\" || exit; done");
}

Test(agreement, exchanges_recorded_off_the_loop_keep_their_places) {
    run_expecting(0, "tick='\"towers\":[{\"x\":0,\"y\":0}],\"critters\":[{\"x\":3,\"y\":4}]'; "
                     "for keys in \"$tick\" '\"type\":\"leave\"' \"$tick\"; do "
                     "printf '{%%s%%2000000s}{%%s}' \"$keys\" '' \"$tick\"; done >ticks");
    process server;
    server_start(&server, "--record tapes");
    run live = run_expecting(0, "parapet-replay ticks --connect 127.0.0.1:%d", server.port);
    server_stop(&server);
    cr_assert_str_eq(live.out, run_expecting(0, "parapet-replay ticks").out);
    assert_replays_whole(only_file_in("tapes").text, "", 5);
}

Test(agreement, a_killed_server_leaves_a_recording_that_replays) {
    process server;
    server_start(&server, "--record tapes");
    run_expecting(1,
                  "parapet-bot --connect 127.0.0.1:%d --map classic --duration 200 & "
                  "until zstdcat tapes/* | grep -q '\"exchange\":9,'; do sleep 0.05; done; kill -9 "
                  "%d; wait $!",
                  server.port, server.id);
    cr_assert_eq(process_finish(&server, 0), 128 + SIGKILL);
    run checked = run_expecting(0, "parapet-replay tapes/* --json");
    cr_assert_geq(figure_in(&checked, "ticks"), 10);
    cr_assert_str_eq(json_in(&checked, "cut_off").text, "true");
}

Test(agreement, play_goes_on_when_the_folder_is_full) {
    process server;
    server_start(&server, "--record tapes --record-max-bytes 5000");
    run_expecting(0, "parapet-bot --connect 127.0.0.1:%d --rate 200 --duration 0.4 --verify",
                  server.port);
    server_stop(&server);
    assert_has(server.text, "size cap");
    assert_has(run_expecting(0, "parapet-replay tapes/*").out, "ended early");
}
