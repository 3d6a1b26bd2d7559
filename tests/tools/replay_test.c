#include "tests/tools/replay_in_memory.h"
#include "tests/tools/workbench.h"
#include "tools/common/program.h"

#include <stdio.h>

SCRATCH_SUITE(replay);

/* Made by release 0.1.0. It is never to be changed or made again. */
#define FIXTURE "tests/fixtures/version-1.parapet.zst"
#define SHELL_FIXTURE "\"$PARAPET_SOURCE_DIR/" FIXTURE "\""
#define UNPACK "zstdcat " SHELL_FIXTURE

enum { FIXTURE_TICKS = 6 };

#define TICKS                                                                                      \
    "{'tick':1,'towers':[{'id':1,'x':0,'y':0,'range':10}],'critters':[{'id':7,'x':3,'y':4}]}\n"    \
    "{\n 'critters':[]\n}"
#define REPLIES                                                                                    \
    "{\"type\":\"targets\",\"room\":\"default\",\"tick\":1,\"assignments\":[{\"tower\":1,"         \
    "\"critter\":7,\"distance\":5}]}\n"                                                            \
    "{\"type\":\"targets\",\"room\":\"default\",\"tick\":2,\"assignments\":[]}\n"

Test(replay, a_version_1_file_still_agrees_compressed_or_not) {
    static const char *const ways[] = {"parapet-replay --json " SHELL_FIXTURE,
                                       UNPACK " >plain && parapet-replay --json plain",
                                       UNPACK " | zstd -19 | parapet-replay --json -"};
    for (int i = 0; i < 3; i++) {
        run checked = run_expecting(0, "%s", ways[i]);
        cr_assert_eq(figure_in(&checked, "ticks"), FIXTURE_TICKS);
        cr_assert_eq(figure_in(&checked, "mismatches"), 0);
        cr_assert_str_eq(json_in(&checked, "complete").text, "true");
    }
}

Test(replay, one_altered_answer_is_found) {
    run found = run_expecting(
        1, UNPACK
        " | sed 's/\"critter\":\"imp\",\"distance\":13,/\"critter\":\"ogre\",\"distance\":13,/' | "
        "parapet-replay --json -");
    cr_assert_eq(figure_in(&found, "mismatches"), 1);
    cr_assert_str_eq(json_in(&found, "first_difference.room").text, "\"keep\"");
    cr_assert_eq(figure_in(&found, "first_difference.tick"), 12);
    cr_assert_eq(figure_in(&found, "first_difference.tower"), 2);

    found = run_expecting(1, UNPACK
                          " | sed 's/\"distance\":13,/\"distance\":13.25,/' | parapet-replay -");
    assert_has(found.out, "1 differ; largest distance error 0.25");
    assert_has(found.out, "room \"keep\", tick 12, tower 2");
}

Test(replay, cut_at_any_byte_it_never_passes_as_whole) {
    parapet_engine *engine = engine_named("cpu", &(problem){0});
    run_expecting(0, UNPACK " >plain");
    for (int compressed = 0; compressed < 2; compressed++) {
        parapet_buffer file = read_bytes(compressed ? source_file(FIXTURE).text : "plain");
        uint64_t ticks = 0;
        for (size_t size = 0; size < file.size; size++) {
            replayed cut = replay_in_memory(engine, file.data, size, NULL);
            cr_assert(cut.ending == PARAPET_RECORDING_CUT && !cut.complete, "at %zu", size);
            cr_assert(cut.played || (!cut.ticks && strstr(cut.trouble.text, "cut off")));
            cr_assert(cut.ticks >= ticks && !cut.mismatches);
            ticks = cut.ticks;
        }
        cr_assert_eq(ticks, FIXTURE_TICKS);
        parapet_buffer_release(&file);
    }
    parapet_engine_destroy(engine);
}

Test(replay, a_cut_tail_is_reported_and_the_rest_is_checked) {
    run_expecting(0, "head -c -2 " SHELL_FIXTURE " >cut");
    assert_has(run_expecting(0, "parapet-replay cut").out, "cut off");
    run checked = run_expecting(0, "parapet-replay cut --json");
    cr_assert_str_eq(json_in(&checked, "cut_off").text, "true");
    cr_assert_eq(figure_in(&checked, "ticks"), FIXTURE_TICKS);
}

Test(replay, damage_and_newer_versions_are_status_2) {
    parapet_buffer file = read_bytes(source_file(FIXTURE).text);
    file.data[file.size / 2] ^= 0x10;
    write_bytes("damaged", file.data, file.size);
    parapet_buffer_release(&file);
    assert_has(run_expecting(2, "parapet-replay damaged").err, "damaged: damaged");
    run newer =
        run_expecting(2, UNPACK " | sed '1s/\"version\":1/\"version\":2/' | parapet-replay -");
    assert_has(newer.err, "version 2 needs a newer Parapet");
    assert_has(run_expecting(2, "parapet-replay nowhere").err, "nowhere: No such file");
}

Test(replay, bare_ticks_get_their_replies) {
    write_json("ticks", TICKS);
    cr_assert_str_eq(run_expecting(0, "parapet-replay ticks").out, REPLIES);
    cr_assert_str_eq(run_expecting(0, "zstd <ticks | parapet-replay - --speed 100").out, REPLIES);
    run as_json = run_expecting(0, "parapet-replay --json ticks");
    cr_assert_eq(figure_in(&as_json, "replies.0.assignments.0.critter"), 7);
    write_json("refused", "{'critters':[]}" TICKS);
    assert_has(run_expecting(1, "parapet-replay refused").out, "no_towers");
    write_json("broken", TICKS "{'critters':[");
    run stopped = run_expecting(2, "parapet-replay broken");
    assert_has(stopped.out, REPLIES);
    assert_has(stopped.err, "broken: message 3 cannot be read");
}

Test(replay, bare_ticks_go_through_a_live_server_too) {
    write_json("ticks", TICKS);
    process server;
    server_start(&server, "");
    run answered = run_expecting(0, "parapet-replay ticks --connect localhost:%d", server.port);
    cr_assert_str_eq(answered.out, REPLIES);
    server_stop(&server);
}

Test(replay, explain_says_why_each_critter_won_lost_or_was_not_eligible) {
    write_json(
        "ticks",
        "{'tick':4,'towers':[{'id':'keep','x':0,'y':0,'range':10,'min_range':1,'mask':1,"
        "'policy':'strongest','lock':true}],'critters':[{'id':1,'x':3,'y':0,'hp':9},"
        "{'id':2,'x':0,'y':3,'hp':9},{'id':3,'x':4,'y':0,'hp':9},{'id':4,'x':2,'y':0,'hp':5},"
        "{'id':5,'x':2,'y':0,'hp':99,'priority':-1},{'id':6,'x':0.5,'y':0,'hp':9},"
        "{'id':7,'x':2,'y':0,'hp':0},{'id':8,'x':3,'y':0,'hp':9,'layers':2},"
        "{'id':9,'x':11,'y':0,'hp':9}]}"
        "{'critters':[{'id':1,'x':3,'y':0,'hp':1},{'id':2,'x':0,'y':3,'hp':9}]}");
    static const char *const reasons[] = {"beats 2 on id",
                                          "loses to 1 on id",
                                          "on distance: 4 against 3",
                                          "on hp: 5 against 9",
                                          "on priority: -1 against 0",
                                          "too close",
                                          "dead",
                                          "wrong layer",
                                          "out of range"};
    run told = run_expecting(0, "parapet-replay ticks --explain 4:keep --json");
    for (int i = 0; i < 9; i++) {
        char keys[64];
        snprintf(keys, sizeof keys, "explanations.0.candidates.%d.reason", i);
        assert_has(json_in(&told, keys).text, reasons[i]);
    }
    told = run_expecting(0, "parapet-replay ticks --explain 5:keep");
    assert_has(told.out, "kept by its lock");
    assert_has(told.out, "a lock holds every shot");
    assert_has(run_expecting(2, "parapet-replay ticks --explain 6:keep").err, "no tick 6");
    assert_has(run_expecting(2, "parapet-replay ticks --explain 4:1").err, "no tower 1");
    assert_has(run_expecting(2, "parapet-replay ticks --explain 4").err, "TICK:TOWER");
}
