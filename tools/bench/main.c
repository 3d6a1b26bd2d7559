/* parapet-bench: times the engines, the stages of a tick and the server, beside their peers. */
#include "tools/bench/bench.h"
#include "tools/common/program.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

typedef struct settings {
    char *only, *scene;
    int rooms, towers, critters, no_peers;
    float range;
    double seconds;
    long long seed;
} settings;

static const struct {
    const char *name;
    bool (*run)(bench *);
} parts[] = {{"scenes", bench_scenes},
             {"rules", bench_rules},
             {"stages", bench_stages},
             {"server", bench_server}};

/* A count that was not asked for. */
#define STOCK INT_MIN

static bool resize(uint32_t *count, int asked, const char *option, uint32_t most,
                   problem *trouble) {
    if (asked == STOCK)
        return true;
    *count = (uint32_t)asked;
    return option_within(trouble, option, asked, 1, most);
}

static bool choose_shapes(bench *self, const settings *asked) {
    memcpy(self->shapes, scenes, sizeof scenes);
    self->shape_count = SCENE_COUNT;
    bool resized = asked->rooms != STOCK || asked->towers != STOCK || asked->critters != STOCK ||
                   !isnan(asked->range);
    if (!asked->scene && !resized)
        return true;
    const scene *stock = scene_named(asked->scene ? asked->scene : "siege");
    if (!stock)
        return FAIL(self->trouble,
                    "--scene: \"%s\" is not one of: skirmish, lobby, siege, horde, outpost",
                    asked->scene);
    self->shape_count = 1;
    scene *shape = &self->shapes[0];
    *shape = *stock;
    shape->name = resized ? "custom" : stock->name;
    shape->range = isnan(asked->range) ? stock->range : asked->range;
    return resize(&shape->rooms, asked->rooms, "--rooms", 1 << 20, self->trouble) &&
           resize(&shape->towers, asked->towers, "--towers", PARAPET_TOWERS_MAX, self->trouble) &&
           resize(&shape->critters, asked->critters, "--critters", PARAPET_CRITTERS_MAX,
                  self->trouble) &&
           option_within(self->trouble, "--range", shape->range, 0, INFINITY);
}

static bool describe_machine(bench *self) {
    parapet_engine *engine = engine_named("auto", self->trouble);
    if (!engine)
        return false;
    const parapet_engine_info *info = parapet_engine_describe(engine);
    self->has_gpu = info->has_cuda;
    report_text(&self->summary, self->summary.root, "engine", info->description);
    if (!self->json)
        printf("%s\nTimes are in microseconds: median (99th percentile).\n", info->description);
    parapet_engine_destroy(engine);
    return true;
}

static bool run_parts(bench *self, const char *only) {
    bool known = !only;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        known = known || strcmp(only, parts[i].name) == 0;
    if (!known)
        return FAIL(self->trouble, "--only: \"%s\" is not one of: scenes, rules, stages, server",
                    only);
    bool good = describe_machine(self);
    for (size_t i = 0; good && i < sizeof parts / sizeof *parts; i++) {
        if (!only || strcmp(only, parts[i].name) == 0)
            good = parts[i].run(self);
    }
    return good;
}

static int run(program *called, void *context) {
    const settings *asked = context;
    char path[PATH_MAX] = "";
    uv_exepath(path, &(size_t){sizeof path});
    bench self = {.seconds = asked->seconds,
                  .seed = asked->seed,
                  .folder = dirname(path),
                  .json = called->json,
                  .with_peers = !asked->no_peers,
                  .summary = report_begin(),
                  .trouble = &called->trouble};
    bool good = option_within(self.trouble, "--seconds", self.seconds, 0, 600) &&
                choose_shapes(&self, asked) && run_parts(&self, asked->only);
    if (good && self.json)
        report_print(&self.summary, self.trouble);
    else
        cJSON_Delete(self.summary.root);
    return self.wrong_answer ? EXIT_CHECK_FAILED : EXIT_GOOD;
}

int main(int argc, const char **argv) {
    settings asked = {.rooms = STOCK,
                      .towers = STOCK,
                      .critters = STOCK,
                      .range = NAN,
                      .seconds = 0.2,
                      .seed = 1};
    struct poptOption options[] = {
        {"only", 0, POPT_ARG_STRING, &asked.only, 0, "one part: scenes, rules, stages or server",
         "PART"},
        {"scene", 0, POPT_ARG_STRING, &asked.scene, 0,
         "one scene: skirmish, lobby, siege, horde or outpost", "NAME"},
        {"rooms", 0, POPT_ARG_INT, &asked.rooms, 0,
         "change the scene's rooms (default scene: siege)", "N"},
        {"towers", 0, POPT_ARG_INT, &asked.towers, 0, "change its towers in a room", "N"},
        {"critters", 0, POPT_ARG_INT, &asked.critters, 0, "change its critters in a room", "N"},
        {"range", 0, POPT_ARG_FLOAT, &asked.range, 0, "change its towers' range", "X"},
        {"seconds", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &asked.seconds, 0,
         "time spent on each figure", "S"},
        {"seed", 0, POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT, &asked.seed, 0, "of the scenes",
         "N"},
        {"no-peers", 0, POPT_ARG_NONE, &asked.no_peers, 0, "time Parapet alone", NULL},
        POPT_TABLEEND};
    program self = {
        .name = "parapet-bench",
        .usage = "[OPTION...]",
        .about = "Checks and times Parapet's engines, the stages of a tick and the whole server,\n"
                 "beside the peers that `tools/dev bench` has built.",
        .examples = "  parapet-bench --only scenes\n"
                    "  parapet-bench --only rules --scene siege --json\n"
                    "  parapet-bench --rooms 50 --towers 200 --critters 3000\n",
        .options = options};
    return program_main(&self, argc, argv, run, &asked);
}
