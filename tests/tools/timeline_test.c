#include "tools/bot/timeline.h"

#include <criterion/criterion.h>

static const uint64_t second_ns = 1000000000;

static void assert_worst_at(const timeline *run, uint64_t at_ns, uint64_t ns) {
    unsigned worst = timeline_worst(run);
    cr_assert_eq(worst, at_ns / timeline_stretch_ns(run));
    cr_assert_eq(run->worst_ns[worst], ns);
}

Test(timeline, a_stall_keeps_its_place_however_long_the_run) {
    timeline run = {0};
    timeline_add(&run, 3 * second_ns, 99);
    for (uint64_t at_ns = 1; at_ns < 86400 * second_ns; at_ns *= 3) {
        timeline_add(&run, at_ns, 7);
        assert_worst_at(&run, 3 * second_ns, 99);
        cr_assert_leq(run.count, TIMELINE_STRETCHES);
    }
}

Test(timeline, runs_of_different_lengths_merge_either_way) {
    timeline runs[2] = {0};
    timeline_add(&runs[0], second_ns / 2, 99);
    timeline_add(&runs[1], 10 * second_ns, 7);
    for (int i = 0; i < 2; i++) {
        timeline both = runs[i];
        timeline_merge(&both, &runs[!i]);
        assert_worst_at(&both, second_ns / 2, 99);
        cr_assert_eq(both.count, runs[1].count);
        cr_assert_eq(both.worst_ns[both.count - 1], 7);
    }
}
