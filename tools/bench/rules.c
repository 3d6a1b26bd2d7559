/* What the other rules, and layouts that are hard to prune, cost beside the plain scene. */
#include "tools/bench/trial.h"

#include "gpu/sizes.h"

#include <stdio.h>

/* Nothing can prune `random` at unlimited range, so past this it would take minutes. */
#define UNPRUNED_PAIRS_MAX (1ULL << 28)

static const variation variations[] = {
    {.name = "plain"},
    {.name = "nearest, with hp", .with_hp = true},
    {.name = "farthest", .policy = PARAPET_FARTHEST},
    {.name = "first", .policy = PARAPET_FIRST},
    {.name = "last", .policy = PARAPET_LAST},
    {.name = "strongest", .policy = PARAPET_STRONGEST},
    {.name = "weakest", .policy = PARAPET_WEAKEST},
    {.name = "weakest, a tenth dead", .policy = PARAPET_WEAKEST, .some_dead = true},
    {.name = "random", .policy = PARAPET_RANDOM},
    {.name = "16 shots", .shots = 16},
    {.name = "an outlier", .crowd = CROWD_OUTLIER},
    {.name = "two arenas", .crowd = CROWD_TWO_ARENAS},
    {.name = "a giant radius", .giant_radius = true},
    {.name = "unlimited", .unlimited = true},
    {.name = "unlimited, farthest", .unlimited = true, .policy = PARAPET_FARTHEST},
    {.name = "unlimited, first", .unlimited = true, .policy = PARAPET_FIRST},
    {.name = "unlimited, strongest", .unlimited = true, .policy = PARAPET_STRONGEST},
    {.name = "unlimited, weakest, a tenth dead",
     .unlimited = true,
     .policy = PARAPET_WEAKEST,
     .some_dead = true},
    {.name = "unlimited, random", .unlimited = true, .policy = PARAPET_RANDOM},
    {.name = "unlimited, 16 shots", .unlimited = true, .shots = 16},
    {.name = "unlimited, a stack", .unlimited = true, .crowd = CROWD_STACK},
    {.name = "unlimited, a line", .unlimited = true, .crowd = CROWD_LINE},
    {.name = "unlimited, far towers", .unlimited = true, .far_towers = true},
};

static bool run_variation(const table *results, const scene *shape, const variation *change) {
    const contender *engines[] = {&cuda_contender, &cpu_contender};
    workload work;
    bool good = workload_make(&work, shape, SCENE_LANES, change, results->owner->seed) ||
                FAIL_MEMORY(results->owner->trouble);
    for (size_t i = 0; good && i < sizeof engines / sizeof *engines; i++) {
        if (engines[i] == &cpu_contender && change->policy == PARAPET_RANDOM && change->unlimited &&
            room_pairs(work.rooms) > UNPRUNED_PAIRS_MAX)
            continue;
        const char *name = engines[i]->name;
        char ratio[32];
        snprintf(ratio, sizeof ratio, "%s / plain", name);
        good = trial_run(results, change->name, name, engines[i], &work);
        table_put_number(results, change->name, ratio,
                         table_get(results, change->name, name) /
                             table_get(results, variations[0].name, name));
    }
    workload_release(&work);
    return good;
}

bool bench_rules(bench *self) {
    for (const scene *shape = self->shapes; shape < self->shapes + self->shape_count; shape++) {
        /* Of the stock scenes, the lobby is only many skirmishes. */
        if (self->shape_count > 1 && shape->rooms > 1)
            continue;
        char title[64];
        snprintf(title, sizeof title, "other rules, %s", shape->name);
        table results = table_begin(self, title);
        for (size_t i = 0; i < sizeof variations / sizeof *variations; i++) {
            if (!run_variation(&results, shape, &variations[i]))
                return false;
        }
        table_print(&results);
    }
    return true;
}
