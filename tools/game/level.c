#include "tools/game/level.h"

#include "tools/game/assets.h"

#include <stdlib.h>

/* Bounds the length of a match, whatever the files say. */
enum { CROSSING_SECONDS_MAX = 4 * 3600 };

typedef struct rated_slot {
    double coverage;
    uint32_t slot;
} rated_slot;

static bool load_script(level *stage, const char *shipped, const level_choice *choice,
                        const char *map_file, problem *trouble) {
    const char *name = stage->terrain.waves[0] ? stage->terrain.waves : "classic";
    const char *referrer = stage->terrain.waves[0] && !choice->waves ? map_file : NULL;
    char waves_file[PATH_MAX], units_file[PATH_MAX];
    if (!asset_find(shipped, ASSET_WAVES, referrer, choice->waves ? choice->waves : name,
                    waves_file, trouble))
        return false;
    json_place root = json_open(waves_file, trouble);
    name = choice->units ? choice->units : json_text(&root, "units", "standard");
    referrer = choice->units ? NULL : waves_file;
    if (asset_find(shipped, ASSET_UNITS, referrer, name, units_file, trouble) &&
        units_load(&stage->table, units_file, trouble))
        waves_read(&stage->script, &root, &stage->table);
    json_close(&root);
    return !problem_found(trouble);
}

static void list_routes(level *stage) {
    const map *terrain = &stage->terrain;
    for (int flies = 0; flies < 2; flies++)
        for (uint32_t i = 0; i < terrain->path_count; i++)
            if (map_path_suits(terrain, &terrain->paths[i], flies))
                stage->routes[flies].paths[stage->routes[flies].count++] = &terrain->paths[i];
}

static bool check_crossing_times(const level *stage, const char *map_file, problem *trouble) {
    for (uint32_t k = 0; k < stage->table.critter_names.count; k++) {
        const critter_kind *kind = &stage->table.critters[k];
        const route_list *routes = level_routes(stage, kind);
        for (uint32_t i = 0; i < routes->count; i++) {
            double length = routes->paths[i]->legs[0].left;
            if (length / kind->speed > CROSSING_SECONDS_MAX * STEPS_PER_SECOND)
                return FAIL(trouble,
                            "%s: a path of %.0f tiles would take \"%s\" more than %d hours",
                            map_file, length, stage->table.critter_names.names[k],
                            CROSSING_SECONDS_MAX / 3600);
        }
    }
    return true;
}

static double coverage_of(const route_list *routes, const tower_kind *kind, point slot) {
    double covered = 0;
    for (uint32_t i = 0; i < routes->count; i++) {
        const map_path *path = routes->paths[i];
        for (const leg *stretch = path->legs; stretch < path->legs + path->leg_count; stretch++)
            covered += leg_length_within(stretch, slot, kind->range) -
                       leg_length_within(stretch, slot, kind->min_range);
    }
    return covered;
}

/* A tower that can hit anything on foot is placed for the walkers, who are the many. */
static const route_list *routes_to_guard(const level *stage, const tower_kind *kind) {
    for (uint32_t k = 0; k < stage->table.critter_names.count; k++) {
        const critter_kind *critter = &stage->table.critters[k];
        if ((critter->layers & kind->mask) && critter->altitude == 0)
            return &stage->routes[false];
    }
    return &stage->routes[true];
}

static int better_first(const void *left, const void *right) {
    const rated_slot *a = left, *b = right;
    if (a->coverage != b->coverage)
        return a->coverage > b->coverage ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static uint32_t *rank_slots(const level *stage, const tower_kind *kind) {
    uint32_t count = stage->terrain.slot_count;
    rated_slot *rated = calloc(count, sizeof *rated);
    uint32_t *order = rated ? calloc(count, sizeof *order) : NULL;
    if (order) {
        const route_list *routes = routes_to_guard(stage, kind);
        for (uint32_t i = 0; i < count; i++)
            rated[i] = (rated_slot){coverage_of(routes, kind, stage->terrain.slots[i]), i};
        qsort(rated, count, sizeof *rated, better_first);
        for (uint32_t i = 0; i < count; i++)
            order[i] = rated[i].slot;
    }
    free(rated);
    return order;
}

static bool survey(level *stage, problem *trouble) {
    for (uint32_t k = 0; k < stage->table.tower_names.count; k++) {
        stage->widest_splash = fmax(stage->widest_splash, stage->table.towers[k].splash);
        stage->best_slots[k] = rank_slots(stage, &stage->table.towers[k]);
        if (!stage->best_slots[k])
            return FAIL_MEMORY(trouble);
    }
    return true;
}

static bool load(level *stage, const char *shipped, const level_choice *choice, problem *trouble) {
    char map_file[PATH_MAX];
    if (!asset_find(shipped, ASSET_MAP, NULL, choice->map, map_file, trouble) ||
        !map_load(&stage->terrain, map_file, trouble) ||
        !load_script(stage, shipped, choice, map_file, trouble))
        return false;
    list_routes(stage);
    return check_crossing_times(stage, map_file, trouble) && survey(stage, trouble);
}

level *level_load(const char *shipped, const level_choice *choice, problem *trouble) {
    level *stage = calloc(1, sizeof *stage);
    if (stage ? load(stage, shipped, choice, trouble) : FAIL_MEMORY(trouble))
        return stage;
    level_destroy(stage);
    return NULL;
}

void level_destroy(level *stage) {
    if (!stage)
        return;
    for (uint32_t k = 0; k < UNIT_KINDS_MAX; k++)
        free(stage->best_slots[k]);
    waves_release(&stage->script);
    free(stage);
}

double level_steps_expected(const level *stage) {
    const wave *last = &stage->script.list[stage->script.count - 1];
    const critter_kind *kind = &stage->table.critters[last->groups[0].kind];
    return last->end_step + level_routes(stage, kind)->paths[0]->legs[0].left / kind->speed;
}
