/* The automatic player. Once a second it follows the build order while gold and slots last, and
 * then upgrades its towers in turn. */
#include "tools/game/state.h"

enum { SLOT_CHOICES = 3, GRADE_MAX = 100 };

static bool pay(match *game, int64_t cost) {
    bool affordable = game->score.gold >= cost;
    game->score.gold -= affordable ? cost : 0;
    return affordable;
}

/* One of the best few free slots, so that matches differ. There must be a free one. */
static uint32_t choose_slot(match *game, uint32_t kind) {
    const uint32_t *best = game->stage->best_slots[kind];
    while (game->slot_taken[best[game->slots_passed[kind]]])
        game->slots_passed[kind]++;
    uint32_t skips = (uint32_t)(match_roll(game) * SLOT_CHOICES), chosen = game->slots_passed[kind];
    for (uint32_t i = chosen + 1; skips && i < game->stage->terrain.slot_count; i++)
        if (!game->slot_taken[best[i]]) {
            chosen = i;
            skips--;
        }
    game->slot_taken[best[chosen]] = true;
    return best[chosen];
}

static bool build(match *game) {
    const waves *script = &game->stage->script;
    tower_columns *towers = &game->towers;
    uint32_t row = towers->count, number = script->build_order[row % script->build_order_count];
    const tower_kind *kind = &game->stage->table.towers[number];
    if (!pay(game, kind->cost))
        return false;
    point slot = game->stage->terrain.slots[choose_slot(game, number)];
    towers->turrets[row] = (turret){.kind = number, .grade = 1};
    towers->ids[row] = ++towers->count;
    towers->x[row] = coarse(slot.x);
    towers->y[row] = coarse(slot.y);
    towers->z[row] = kind->height;
    towers->range[row] = kind->range;
    towers->min_range[row] = kind->min_range;
    towers->mask[row] = kind->mask;
    towers->policy[row] = kind->policy;
    towers->shots[row] = kind->shots;
    towers->lock[row] = kind->lock;
    return true;
}

static bool upgrade(match *game) {
    turret *gun = &game->towers.turrets[game->upgrades % game->towers.count];
    if (gun->grade == GRADE_MAX || !pay(game, game->stage->table.towers[gun->kind].cost))
        return false;
    gun->grade++;
    game->upgrades++;
    return true;
}

bool player_spend(match *game) {
    uint32_t before = game->towers.count;
    bool buying = game->score.steps % STEPS_PER_SECOND == 0;
    while (buying)
        buying = game->towers.count < game->stage->terrain.slot_count ? build(game) : upgrade(game);
    return game->towers.count > before;
}
