#include "gpu/parapet.h"
#include "tests/tools/workbench.h"

SCRATCH_SUITE(sim);

/* These change only if the game's rules, the shipped assets or the targeting rule do. */
#define CLASSIC_HASH "\"4ab7b07aaba24467\""
#define CROSSING_HASH "\"62fbe5485e7a3855\""

static void assert_pinned_hashes(const char *options) {
    run classic = run_expecting(0, "parapet-sim --map classic --matches 3 --json %s", options);
    cr_assert_str_eq(json_in(&classic, "hash").text, CLASSIC_HASH);
    run crossing = run_expecting(0, "parapet-sim --map crossing --seed 5 --json %s", options);
    cr_assert_str_eq(json_in(&crossing, "hash").text, CROSSING_HASH);
}

Test(sim, the_hash_is_pinned_on_any_number_of_threads) {
    assert_pinned_hashes("--engine cpu");
    assert_pinned_hashes("--engine auto --threads 2");
}

Test(sim, the_hash_is_the_same_on_cuda) {
    if (parapet_gpu_problem(0))
        cr_skip_test("%s", parapet_gpu_problem(0));
    assert_pinned_hashes("--engine cuda");
    assert_pinned_hashes("--engine cuda --threads 3");
}

Test(sim, classic_is_won_on_most_seeds_and_not_all) {
    run many = run_expecting(0, "parapet-sim --map classic --matches 12 --threads 2 --json");
    cr_assert(figure_in(&many, "wins") > 6 && figure_in(&many, "wins") < 12, "%s", many.out);
    cr_assert(figure_in(&many, "damage.sniper") > 0 && figure_in(&many, "leaks.9") > 0);
    run alone = run_expecting(0, "parapet-sim --map classic --seed 8 --json");
    cr_assert_str_eq(json_in(&alone, "hash").text, json_in(&many, "results.7.hash").text);
    cr_assert_str_neq(json_in(&alone, "hash").text, json_in(&many, "results.6.hash").text);
}

Test(sim, a_map_that_names_no_waves_or_slots_plays_as_it_is) {
    write_json("my level.tmj", "{'tilewidth':16,'layers':[{'objects':[{'x':0,'y':0,'polyline':"
                               "[{'x':0,'y':0},{'x':200,'y':0},{'x':200,'y':200}]}]}]}");
    run played = run_expecting(0, "parapet-sim --map 'my level.tmj'");
    assert_has(played.out, "put beside the paths");
    assert_has(played.out, "times real time");
}

Test(sim, installed_it_finds_the_shipped_maps_beside_itself) {
    run_expecting(0,
                  "mkdir -p usr/bin usr/share && cp \"$PARAPET_BUILD_DIR/parapet-sim\" usr/bin && "
                  "cp -r \"$PARAPET_SOURCE_DIR/assets\" usr/share/parapet && "
                  "mv usr/share/parapet/maps/classic.tmj usr/share/parapet/maps/moved.tmj && "
                  "usr/bin/parapet-sim --map moved");
}

Test(sim, a_recording_overwrites_nothing) {
    write_bytes("notes", "mine", 4);
    assert_has(run_expecting(2, "parapet-sim --map classic --record notes").err, "exists");
    cr_assert_str_eq(run_expecting(0, "cat notes").out, "mine");
}

Test(sim, bad_usage_and_unreadable_input_are_status_2_with_the_cause) {
    write_json("level.tmx", "<?xml version='1.0'?><map/>");
    write_json("units.json", "{'critters':[{'name':'a','hp':'9'}],'towers':[{'name':'b'}]}");
    write_json("vast.json", "{'gold':0,'lives':1,'build':['archer'],'waves':[{'groups':[{'critter':"
                            "'mite','count':4000000}]}]}");
    static const char *const cases[][2] = {
        {"", "which map?"},
        {"--map nowhere", "classic, crossing, horde"},
        {"--map level.tmx", "Export As"},
        {"--map classic --units units.json", "units.json: critters[0].hp: expected a number"},
        {"--map classic --matches 0", "--matches: 0 is not within"},
        {"--map horde --waves vast.json --matches 65536", "GiB of memory"},
        {"--map classic --seed x", "x: invalid numeric value"},
        {"--map classic --engine gpu", "auto, cuda, cpu"},
        {"--map classic --record no/such/folder", "No such file"},
        {"--map classic extra", "unexpected argument extra"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run refused = run_expecting(2, "parapet-sim --json %s", cases[i][0]);
        assert_has(refused.err, cases[i][1]);
        assert_has(json_in(&refused, "error").text, cases[i][1]);
    }
}

Test(sim, every_program_has_help_with_examples) {
    static const char *const names[] = {"sim", "replay", "bot"};
    for (int i = 0; i < 3; i++)
        assert_has(run_expecting(0, "parapet-%s --help", names[i]).out, "Examples:");
}
