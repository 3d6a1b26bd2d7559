#include "tools/game/waves.h"

#include <stdlib.h>

static wave_group read_group(const json_place *place, const units *table, uint32_t wave_step,
                             double toughness) {
    json_check_keys(place, "critter, count, delay_s, over_s");
    json_place critter = json_at(place, "critter");
    wave_group group = {.kind = unit_named(&table->critter_names, &critter)};
    group.count = (uint32_t)json_integer(place, "count", 1, MATCH_CRITTERS_MAX, JSON_REQUIRED);
    group.first_step = wave_step + read_steps(place, "delay_s", 0);
    group.steps = read_steps(place, "over_s", 0);
    group.steps += group.steps == 0;
    group.hp = (float)(table->critters[group.kind].hp * toughness);
    return group;
}

static void read_wave(waves *script, const json_place *place, const units *table) {
    json_check_keys(place, "pause_s, toughness, groups");
    wave *current = &script->list[place->index];
    uint32_t start = (place->index ? current[-1].end_step : 0) + read_steps(place, "pause_s", 0);
    double toughness = json_number(place, "toughness", 0.01, 1e6, 1);
    json_place groups = json_at(place, "groups");
    current->groups =
        json_allocate_items(&groups, sizeof(wave_group), WAVE_GROUPS_MAX, &current->group_count);
    JSON_EACH (item, &groups) {
        wave_group group = read_group(&item, table, start, toughness);
        current->groups[item.index] = group;
        if (current->end_step < group.first_step + group.steps)
            current->end_step = group.first_step + group.steps;
        script->critter_count += group.count;
        if (script->critter_count > MATCH_CRITTERS_MAX)
            json_complain(&item, "a match may have at most %d critters", MATCH_CRITTERS_MAX);
    }
}

void waves_read(waves *script, const json_place *root, const units *table) {
    json_check_keys(root, "about, units, gold, lives, build, waves");
    script->gold = json_integer(root, "gold", 0, 1e12, JSON_REQUIRED);
    script->lives = json_integer(root, "lives", 1, 1e12, JSON_REQUIRED);

    json_place build = json_at(root, "build");
    script->build_order =
        json_allocate_items(&build, sizeof(uint32_t), BUILD_ORDER_MAX, &script->build_order_count);
    JSON_EACH (item, &build)
        script->build_order[item.index] = unit_named(&table->tower_names, &item);

    json_place list = json_at(root, "waves");
    script->list = json_allocate_items(&list, sizeof(wave), WAVES_MAX, &script->count);
    JSON_EACH (item, &list)
        read_wave(script, &item, table);
}

void waves_release(waves *script) {
    for (uint32_t i = 0; i < script->count; i++)
        free(script->list[i].groups);
    free(script->list);
    free(script->build_order);
}
