/* parapet-bench as a user runs it. Nothing here depends on how long anything takes. */
#include "tests/tools/workbench.h"
#include "tools/bench/marks.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

SCRATCH_SUITE(bench);

Test(bench, every_part_checks_its_answers_and_reports) {
    run all = run_expecting(0, "parapet-bench --towers 150 --critters 900 --range 9 --seconds 0 "
                               "--no-peers --json");
    cr_assert_gt(figure_in(&all, "nearest target, field.cpu.custom.p99_us"), 0);
    cr_assert_gt(figure_in(&all, "other rules, custom.16 shots.cpu.median_us"), 0);
    cr_assert_gt(figure_in(&all, "stages of one tick.read.custom.median_us"), 0);
    cr_assert_gt(figure_in(&all, "reading, megabytes a second.string ids.custom"), 0);
    cr_assert_gt(figure_in(&all, "server, wall time a tick.custom, packed.cpu"), 0);
}

Test(bench, many_rooms_with_long_replies_do_not_stall_the_server_part) {
    run race = run_expecting(0, "parapet-bench --only server --rooms 2 --towers 4000 --critters 9 "
                                "--seconds 0 --no-peers --json");
    cr_assert_gt(figure_in(&race, "server, wall time a tick.custom, tidy.cpu"), 0);
}

static bool passes(const char *assignments, bool exact) {
    parapet_hit hits[] = {{7, 5}, {PARAPET_NO_CRITTER, 0}};
    char line[256];
    snprintf(line, sizeof line, "{\"type\":\"targets\",\"assignments\":[%s]}\n", assignments);
    marks tally = {.exact = exact};
    cr_assert(marks_add(&tally, &(parapet_room){.towers.count = 2, .hits = hits},
                        (span){line, strlen(line)}));
    return marks_pass(&tally);
}

Test(bench, a_reply_passes_only_with_the_right_assignments) {
#define HIT(tower, critter, distance)                                                              \
    "{\"tower\":" #tower ",\"critter\":" #critter ",\"distance\":" #distance "}"
    cr_assert(passes(HIT(0, 7, 5), true) && passes(HIT(0, 8, 5.0001), false));
    cr_assert(!passes(HIT(0, 8, 5), true) && !passes(HIT(0, 7, 5.0001), true));
    cr_assert(!passes("", false) && !passes(HIT(0, 7, 5.1), false) && !passes(HIT(1, 7, 0), false));
    cr_assert(!passes(HIT(0, 7, 5) "," HIT(2, 7, 5), false));
}

Test(bench, bad_usage_names_the_choices) {
    run scene = run_expecting(2, "parapet-bench --scene war");
    cr_assert(strstr(scene.err, "skirmish, lobby"), "%s", scene.err);
    run part = run_expecting(2, "parapet-bench --only all");
    cr_assert(strstr(part.err, "scenes, rules"), "%s", part.err);
    run size = run_expecting(2, "parapet-bench --towers 0");
    cr_assert(strstr(size.err, "--towers"), "%s", size.err);
}
