/* What players report in real games. */
#include "tests/server/support/chat.h"

static void play(const char *const *script, size_t count) {
    chat talk;
    chat_open(&talk, parapet_terms_default());
    for (size_t i = 0; i < count; i += 2)
        assert_has(chat_ask(&talk, script[i]), script[i + 1]);
    chat_close(&talk);
}

/* Each tick is followed by the assignments that it must get. */
#define PLAY(...)                                                                                  \
    play((const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

// clang-format off
Test(situations, locked_tower_does_not_flicker_when_two_critters_trade_places) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"lock":true},{"id":2,"x":0,"y":0}],
               "critters":[{"id":7,"x":3,"y":0},{"id":8,"x":4,"y":0}]}),
         JSON([{"tower":1,"critter":7,"distance":3},{"tower":2,"critter":7,"distance":3}]),
         JSON({"critters":[{"id":7,"x":4,"y":0},{"id":8,"x":3,"y":0}]}),
         JSON([{"tower":1,"critter":7,"distance":4,"locked":true},{"tower":2,"critter":8,"distance":3}]),
         JSON({"critters":[{"id":8,"x":4,"y":0},{"id":7,"x":3,"y":0}]}),
         JSON([{"tower":1,"critter":7,"distance":3,"locked":true},{"tower":2,"critter":7,"distance":3}]));
}

Test(situations, tower_switches_in_the_tick_in_which_its_locked_target_dies_or_leaves) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"range":9,"lock":true}],
               "critters":[{"id":5,"x":1,"y":0},{"id":6,"x":2,"y":0}]}),
         JSON([{"tower":1,"critter":5,"distance":1}]),
         JSON({"critters":[{"id":5,"x":1,"y":0,"hp":0},{"id":6,"x":2,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":2}]),
         JSON({"critters":[{"id":6,"x":10,"y":0},{"id":7,"x":8,"y":0}]}),
         JSON([{"tower":1,"critter":7,"distance":8}]),
         JSON({"critters":[{"id":6,"x":9,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":9}]));
}

Test(situations, equal_hp_goes_to_the_nearer) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"policy":"strongest"},{"id":2,"x":9,"y":0,"policy":"weakest"}],
               "critters":[{"id":5,"x":7,"y":0,"hp":40},{"id":6,"x":3,"y":0,"hp":40}]}),
         JSON([{"tower":1,"critter":6,"distance":3},{"tower":2,"critter":5,"distance":2}]));
}

Test(situations, big_critter_is_hit_while_only_its_edge_is_in_range) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"range":10}],
               "critters":[{"id":5,"x":11,"y":0},{"id":6,"x":13,"y":0,"radius":3}]}),
         JSON([{"tower":1,"critter":6,"distance":13}]),
         JSON({"critters":[{"id":6,"x":13.5,"y":0,"radius":3}]}),
         JSON("assignments":[]));
}

Test(situations, progress_tells_apart_two_critters_where_paths_cross) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"policy":"first"},{"id":2,"x":0,"y":0,"policy":"last"}],
               "critters":[{"id":5,"x":3,"y":4,"progress":20},{"id":6,"x":3,"y":4,"progress":80}]}),
         JSON([{"tower":1,"critter":6,"distance":5},{"tower":2,"critter":5,"distance":5}]));
}

Test(locks, outrank_priority_and_follow_the_id_into_new_towers) {
    PLAY(JSON({"towers":[{"id":"b","x":0,"y":0,"lock":true}],"critters":[{"id":"orc","x":5,"y":0}]}),
         JSON([{"tower":"b","critter":"orc","distance":5}]),
         JSON({"towers":[{"id":"a","x":0,"y":0,"lock":true},{"id":"b","x":1,"y":0,"lock":true}],
               "critters":[{"id":"boss","x":2,"y":0,"priority":9},{"id":"orc","x":5,"y":0}]}),
         JSON([{"tower":"a","critter":"boss","distance":2},{"tower":"b","critter":"orc","distance":4,"locked":true}]));
}

Test(locks, keep_their_order_fill_by_rank_and_keep_the_first_when_shots_fall) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"shots":2,"lock":true}],
               "critters":[{"id":5,"x":2,"y":0},{"id":6,"x":1,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":1},{"tower":1,"critter":5,"distance":2}]),
         JSON({"towers":[{"id":1,"x":0,"y":0,"shots":3,"lock":true}],
               "critters":[{"id":5,"x":1,"y":0},{"id":6,"x":9,"y":0},{"id":7,"x":3,"y":0},{"id":8,"x":2,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":9,"locked":true},{"tower":1,"critter":5,"distance":1,"locked":true},{"tower":1,"critter":8,"distance":2}]),
         JSON({"towers":[{"id":1,"x":0,"y":0,"lock":true}],"critters":[{"id":5,"x":1,"y":0},{"id":6,"x":9,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":9,"locked":true}]));
}

Test(locks, are_forgotten_by_a_tick_without_them) {
    PLAY(JSON({"towers":[{"id":1,"x":0,"y":0,"lock":true}],"critters":[{"id":5,"x":2,"y":0}]}),
         JSON([{"tower":1,"critter":5,"distance":2}]),
         JSON({"towers":[{"id":1,"x":0,"y":0}],"critters":[{"id":5,"x":2,"y":0}]}),
         JSON([{"tower":1,"critter":5,"distance":2}]),
         JSON({"towers":[{"id":1,"x":0,"y":0,"lock":true}],"critters":[{"id":5,"x":2,"y":0},{"id":6,"x":1,"y":0}]}),
         JSON([{"tower":1,"critter":6,"distance":1}]));
}

Test(rooms, keep_towers_and_count_ticks_until_they_are_left) {
    PLAY("{\"room\":1,\"tick\":41," PLAIN_TOWERS "," PLAIN_CRITTERS "}", JSON("room":1,"tick":41),
         "{\"room\":1," PLAIN_CRITTERS "}", JSON("tick":42,) PLAIN_ANSWER,
         "{\"room\":\"1\"," PLAIN_CRITTERS "}", "no_towers",
         JSON({"type":"leave","room":1}), JSON({"type":"left","room":1}),
         JSON({"type":"leave","room":1}), JSON({"type":"left","room":1}),
         "{\"room\":1," PLAIN_CRITTERS "}", "no_towers",
         "{\"room\":1," PLAIN_TOWERS "," PLAIN_CRITTERS "}", JSON("tick":0,) PLAIN_ANSWER);
}

Test(rooms, are_not_changed_by_a_refused_tick) {
    PLAY(JSON({"tick":5,"towers":[{"id":1,"x":0,"y":0,"lock":true}],"critters":[{"id":7,"x":3,"y":4}]}),
         PLAIN_ANSWER,
         JSON({"tick":9,"towers":[{"id":2,"x":0,"y":0,"policy":"weakest"}],"critters":[{"x":0,"y":0}]}),
         "bad_request",
         JSON({"critters":[{"id":7,"x":3,"y":4},{"id":8,"x":0,"y":0}]}),
         JSON("tick":6,"assignments":[{"tower":1,"critter":7,"distance":5,"locked":true}]));
}
// clang-format on
