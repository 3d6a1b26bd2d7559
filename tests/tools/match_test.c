#include "tests/tools/workbench.h"
#include "tools/bot/oracle.h"
#include "tools/common/program.h"
#include "tools/common/reply.h"
#include "tools/game/match.h"

#include <stdio.h>

SCRATCH_SUITE(match);

#define GRUNT "{'name':'grunt','hp':10,'speed':1,'bounty':3}"
#define GUN "{'name':'gun','cost':10,'damage':4,'cooldown_s':1,'range':100"
#define UNITS(critters, towers)                                                                    \
    "{'layers':['ground','air'],'critters':[" critters "],'towers':[" towers "]}"
#define WAVES(groups)                                                                              \
    "{'units':'units.json','gold':10,'lives':9,'build':['gun'],'waves':[{'groups':[" groups "]}]}"
#define GRUNTS(count) "{'critter':'grunt','count':" #count "}"

/* A straight road of 10 tiles, with a slot on either side. */
static level *load(const char *units_json, const char *waves_json, problem *trouble) {
    write_json("units.json", units_json);
    write_json("waves.json", waves_json);
    write_json("map.tmj",
               "{'tilewidth':1,'properties':[{'name':'waves','value':'waves.json'}],"
               "'layers':[{'objects':[{'polyline':[{'x':-5,'y':0},{'x':5,'y':0}]},"
               "{'type':'tower_slot','x':0,'y':2},{'type':'tower_slot','x':0,'y':-2}]}]}");
    return level_load("nowhere", &(level_choice){.map = "map.tmj"}, trouble);
}

static level *load_shipped(const char *name) {
    problem trouble = {0};
    level *stage = level_load(source_file("assets").text, &(level_choice){.map = name}, &trouble);
    cr_assert(stage, "%s", trouble.text);
    return stage;
}

typedef bool watcher(void *context, const referee *judge, const client_tick *tick);

/* Takes the level. Plays until the match is over or `watch` returns false. */
static match_score play(level *stage, uint64_t seed, watcher *watch, void *context) {
    parapet_engine *engine = engine_named("cpu", &(problem){0});
    match *game = match_create(stage, seed);
    cr_assert(engine && game);
    referee judge = {0};
    parapet_buffer line = {0}, assignments = {0};
    client_tick tick = {.room = "test"};
    bool sound = true;
    while (sound && match_advance(game, &tick)) {
        line.size = 0;
        sound = oracle_answer(engine, &judge, &tick, &line) &&
                reply_assignments(span_of(&line), &assignments);
        if (sound && watch && !watch(context, &judge, &tick))
            break;
        sound = sound && match_fire(game, &assignments);
    }
    cr_assert(sound);
    match_score score = *match_result(game);
    parapet_buffer_release(&line);
    parapet_buffer_release(&assignments);
    referee_release(&judge);
    match_destroy(game);
    parapet_engine_destroy(engine);
    level_destroy(stage);
    return score;
}

static match_score play_small(const char *units_json, const char *waves_json) {
    problem trouble = {0};
    level *stage = load(units_json, waves_json, &trouble);
    cr_assert(stage, "%s", trouble.text);
    return play(stage, 1, NULL, NULL);
}

static void assert_refused(const char *units_json, const char *waves_json, const char *message) {
    problem trouble = {0};
    cr_assert_null(load(units_json, waves_json, &trouble));
    assert_has(trouble.text, message);
}

Test(match, a_tower_fires_once_a_cooldown_and_a_kill_pays) {
    match_score score = play_small(UNITS(GRUNT, GUN "}"), WAVES(GRUNTS(1)));
    cr_assert(score.won && score.lives == 9 && score.kills == 1 && score.gold == 3);
    cr_assert_eq(score.damage[0], 10, "the last shot counts only the hp that was left");
    cr_assert_eq(score.steps, 2 * STEPS_PER_SECOND + STEPS_PER_SECOND / 4);
}

Test(match, leaks_cost_lives_and_the_last_life_ends_it) {
    const char *unarmed = UNITS(GRUNT, GUN ",'shots':0}");
    match_score score = play_small(unarmed, WAVES(GRUNTS(8)));
    cr_assert(score.won && score.lives == 1 && score.leaks[0] == 8);
    score = play_small(unarmed, WAVES(GRUNTS(20)));
    cr_assert(score.over && !score.won && score.lives == 0);
}

Test(match, multi_shot_hits_several_at_once) {
    match_score score = play_small(UNITS(GRUNT, GUN ",'shots':3}"), WAVES(GRUNTS(3)));
    cr_assert(score.kills == 3 && score.steps < 3 * STEPS_PER_SECOND);
}

Test(match, splash_hits_each_critter_near_the_target_once_and_spares_other_layers) {
    match_score score = play_small(
        UNITS(GRUNT ",{'name':'bat','hp':10,'speed':1,'layers':['air']}",
              "{'name':'gun','cost':10,'damage':1,'cooldown_s':99,'range':100,'splash':0.75,"
              "'hits':['ground']}"),
        WAVES(GRUNTS(50) ",{'critter':'bat','count':50}"));
    cr_assert_eq(score.damage[0], 50);
}

Test(match, a_slowed_critter_takes_longer) {
#define FROST(slow)                                                                                \
    "{'name':'gun','cost':10,'damage':0,'cooldown_s':0.5,'range':100,'slow':" #slow "}"
    match_score brisk = play_small(UNITS(GRUNT, FROST(0)), WAVES(GRUNTS(1)));
    match_score slowed = play_small(UNITS(GRUNT, FROST(0.5)), WAVES(GRUNTS(1)));
    cr_assert_float_eq(slowed.steps, 2 * brisk.steps, 3);
}

Test(match, a_light_hit_on_a_great_hp_counts) {
    match_score score =
        play_small(UNITS("{'name':'grunt','hp':1e9,'speed':1}",
                         "{'name':'gun','cost':10,'damage':8,'cooldown_s':99,'range':100}"),
                   WAVES(GRUNTS(1)));
    cr_assert_eq(score.damage[0], 8);
}

Test(match, a_brief_slow_does_not_cut_short_a_long_one) {
#define CHILL(name, slow, seconds)                                                                 \
    "{'name':'" name "','cost':5,'damage':0,'cooldown_s':99,'range':100,'slow':" #slow             \
    ",'slow_s':" #seconds "}"
    const char *waves_json = "{'units':'units.json','gold':10,'lives':9,'build':['long','brief'],"
                             "'waves':[{'groups':[" GRUNTS(1) "]}]}";
    match_score alone =
        play_small(UNITS(GRUNT, CHILL("long", 0.5, 60) "," CHILL("brief", 0, 1)), waves_json);
    match_score both =
        play_small(UNITS(GRUNT, CHILL("long", 0.5, 60) "," CHILL("brief", 0.5, 1)), waves_json);
    cr_assert(both.towers == 2 && both.steps == alone.steps);
}

Test(match, closest_is_nearest_as_in_the_protocol) {
    match_score nearest = play_small(UNITS(GRUNT, GUN "}"), WAVES(GRUNTS(5)));
    match_score closest = play_small(UNITS(GRUNT, GUN ",'policy':'Closest'}"), WAVES(GRUNTS(5)));
    cr_assert_eq(closest.hash, nearest.hash);
}

Test(match, an_answer_that_no_server_could_give_is_refused) {
    static const assignment answers[][2] = {
        {{.tower = 1, .critter = 9}},
        {{.tower = 2, .critter = 1}},
        {{.tower = 1, .critter = 1}, {.tower = 1, .critter = 2}}};
    level *stage = load(UNITS(GRUNT, GUN "}"), WAVES(GRUNTS(2)), &(problem){0});
    for (size_t i = 0; i < 3; i++) {
        match *game = match_create(stage, 1);
        cr_assert(match_advance(game, &(client_tick){0}));
        size_t size = (answers[i][1].tower ? 2 : 1) * sizeof(assignment);
        cr_assert(!match_fire(game, &(parapet_buffer){(char *)answers[i], size, size}));
        match_destroy(game);
    }
    level_destroy(stage);
}

Test(match, a_broken_unit_or_wave_file_gets_its_name_the_place_and_the_cause) {
    const char *waves_json = WAVES(GRUNTS(1)), *units_json = UNITS(GRUNT, GUN "}");
    assert_refused(UNITS(GRUNT, GUN ",'rnage':1}"), waves_json,
                   "units.json: towers[0].rnage: unknown key");
    assert_refused(UNITS(GRUNT, GUN ",'range':1}"), waves_json,
                   "units.json: towers[0].range: given twice");
    assert_refused(UNITS(GRUNT, GUN ",'policy':'best'}"), waves_json,
                   "units.json: towers[0].policy: \"best\" is not one of: nearest, farthest");
    assert_refused(UNITS(GRUNT, GUN ",'shots':17}"), waves_json, "shots: 17 is not within 0 to 16");
    assert_refused(UNITS(GRUNT, GUN ",'shots':1.5}"), waves_json, "shots: expected a whole number");
    assert_refused(UNITS(GRUNT, GUN ",'min_range':101}"), waves_json,
                   "min_range: 101 is not within");
    assert_refused(UNITS(GRUNT, GUN ",'hits':['sea']}"), waves_json,
                   "hits[0]: \"sea\" is not one of");
    assert_refused(UNITS(GRUNT, GUN ",'hits':[]}"), waves_json, "towers[0].hits: is empty");
    assert_refused("{'critters':[" GRUNT "],'towers':[" GUN ",'hits':['air']}]}", waves_json,
                   "towers[0].hits: the file names no layers");
    assert_refused(UNITS(GRUNT, GUN "},{'name':'tour l\xE9g\xE8re'}"), waves_json,
                   "towers[1].name: not UTF-8");
    assert_refused(UNITS(GRUNT "," GRUNT, GUN "}"), waves_json,
                   "critters[1].name: \"grunt\" is given twice");
    assert_refused(UNITS("{'name':'grunt','speed':1}", GUN "}"), waves_json,
                   "units.json: critters[0].hp: expected a number, got nothing");
    assert_refused(UNITS(GRUNT, ""), waves_json,
                   "units.json: towers: expected a list of one kind or more");
    assert_refused("{\n'layers' []}", waves_json, "units.json: line 2, column");
    assert_refused(units_json, WAVES("{'critter':'orc','count':1}"),
                   "waves.json: waves[0].groups[0].critter: \"orc\" is not one of: grunt");
    assert_refused(units_json, WAVES(""), "waves.json: waves[0].groups: has 0 items");
    assert_refused(units_json, WAVES(GRUNTS(4000000) "," GRUNTS(4000000)),
                   "at most 4194304 critters");
    assert_refused(units_json, "{'units':'gone.json'}",
                   "waves.json: units: gone.json: No such file");
}

typedef struct rules_seen {
    unsigned policies, refusals;
    bool lock, several_shots, priority, edge, height;
} rules_seen;

static bool note_rules(void *context, const referee *judge, const client_tick *tick) {
    rules_seen *seen = context;
    for (uint32_t tower = 0; tick->tick % 16 == 0 && tower < tick->towers.count; tower++) {
        const parapet_hit *hit = judge->room.hits + (size_t)tower * judge->room.hits_per_tower;
        for (uint32_t critter = 0; critter < tick->critters.count; critter++)
            seen->refusals |= 1U << parapet_judge(&judge->room, tower, critter).eligibility;
        if (hit->critter == PARAPET_NO_CRITTER)
            continue;
        seen->policies |= 1U << tick->towers.policy[tower];
        seen->lock |= judge->kept && judge->kept[tower];
        seen->several_shots |=
            tick->towers.shots[tower] > 1 && hit[1].critter != PARAPET_NO_CRITTER;
        seen->priority |= tick->critters.priority[hit->critter] > 0;
        seen->edge |= hit->distance > tick->towers.range[tower];
        seen->height |= tick->critters.z[hit->critter] > 0;
    }
    return true;
}

Test(match, classic_brings_every_targeting_rule_into_play) {
    rules_seen seen = {0};
    play(load_shipped("classic"), 1, note_rules, &seen);
    cr_assert_eq(seen.policies, (2U << PARAPET_RANDOM) - 1);
    cr_assert_eq(seen.refusals, (2U << PARAPET_TOO_FAR) - 1);
    cr_assert(seen.lock && seen.several_shots && seen.priority && seen.edge && seen.height);
}

static bool is_under_100000(void *context, const referee *judge, const client_tick *tick) {
    (void)context, (void)judge;
    return tick->critters.count < 100000;
}

Test(match, horde_has_a_hundred_thousand_critters_on_the_map_at_once) {
    cr_assert_geq(play(load_shipped("horde"), 1, is_under_100000, NULL).most_critters, 100000);
}
