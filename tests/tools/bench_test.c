/* parapet-bench as a user runs it. Nothing here depends on how long anything takes. */
#include "tests/tools/workbench.h"

#include <criterion/criterion.h>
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

Test(bench, bad_usage_names_the_choices) {
    run scene = run_expecting(2, "parapet-bench --scene war");
    cr_assert(strstr(scene.err, "skirmish, lobby"), "%s", scene.err);
    run part = run_expecting(2, "parapet-bench --only all");
    cr_assert(strstr(part.err, "scenes, rules"), "%s", part.err);
    run size = run_expecting(2, "parapet-bench --towers=-1");
    cr_assert(strstr(size.err, "--towers"), "%s", size.err);
}
