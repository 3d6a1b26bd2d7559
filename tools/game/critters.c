/* Critters enter, walk, and leave by the exit or as corpses. */
#include "tools/game/state.h"

static const double speed_spread = 0.2;

static point roll_within_circle(match *game, double diameter) {
    point spot;
    do {
        spot.x = match_roll(game) - 0.5;
        spot.y = match_roll(game) - 0.5;
    } while (point_dot(spot, spot) > 0.25);
    return (point){spot.x * diameter, spot.y * diameter};
}

static void enter(match *game, const wave_group *group) {
    const critter_kind *kind = &game->stage->table.critters[group->kind];
    const route_list *routes = level_routes(game->stage, kind);
    const map_path *path = routes->paths[(uint32_t)(match_roll(game) * routes->count)];
    point aside = roll_within_circle(game, path->width);
    double speed = kind->speed * (1 + (match_roll(game) - 0.5) * speed_spread);

    critter_columns *critters = &game->critters;
    uint32_t row = critters->count++;
    critters->walkers[row] = (walker){.stretch = path->legs,
                                      .left = path->legs->left,
                                      .hp = group->hp,
                                      .speed = (float)speed,
                                      .aside_x = (float)aside.x,
                                      .aside_y = (float)aside.y,
                                      .kind = (uint8_t)group->kind,
                                      .wave = (uint8_t)game->wave};
    critters->ids[row] = ++game->entered;
}

static uint32_t entered_before(const wave_group *group, uint32_t step) {
    if (step <= group->first_step)
        return 0;
    uint64_t elapsed = step - group->first_step;
    return elapsed >= group->steps
               ? group->count
               : (uint32_t)((elapsed * group->count + group->steps - 1) / group->steps);
}

void critters_enter(match *game) {
    if (game->wave == game->stage->script.count)
        return;
    const wave *current = &game->stage->script.list[game->wave];
    uint32_t step = game->score.steps;
    for (uint32_t i = 0; i < current->group_count; i++) {
        const wave_group *group = &current->groups[i];
        for (uint32_t due = entered_before(group, step + 1) - entered_before(group, step); due;
             due--)
            enter(game, group);
    }
    game->wave += step + 1 == current->end_step;
}

/* False once the critter is off the map. */
static bool walk(match *game, walker *critter) {
    bool waiting = game->score.steps < critter->until_step;
    if (critter->hp == 0)
        return waiting;
    critter->left -= waiting ? critter->speed * (1 - critter->slow) : critter->speed;
    if (critter->left <= 0) {
        game->score.lives -= game->stage->table.critters[critter->kind].lives;
        game->score.leaks[critter->wave]++;
        return false;
    }
    /* The last leg's `left` is its length, so this stops there. */
    while (critter->left < critter->stretch->left - critter->stretch->length)
        critter->stretch++;
    return true;
}

static void publish(const critter_columns *critters, uint32_t row, const walker *critter,
                    const critter_kind *kind) {
    const leg *stretch = critter->stretch;
    point middle = point_along(stretch->start, stretch->direction, stretch->left - critter->left);
    critters->x[row] = coarse(middle.x + critter->aside_x);
    critters->y[row] = coarse(middle.y + critter->aside_y);
    critters->z[row] = kind->altitude;
    critters->hp[row] = (float)critter->hp;
    critters->progress[row] = coarse(-critter->left);
    critters->radius[row] = kind->radius;
    critters->layers[row] = kind->layers;
    critters->priority[row] = kind->priority;
}

void critters_move(match *game) {
    const critter_columns critters = game->critters;
    uint32_t kept = 0;
    for (uint32_t row = 0; row < critters.count; row++) {
        walker *critter = &critters.walkers[row];
        if (!walk(game, critter))
            continue;
        publish(&critters, kept, critter, &game->stage->table.critters[critter->kind]);
        if (kept != row) {
            critters.walkers[kept] = *critter;
            critters.ids[kept] = critters.ids[row];
        }
        kept++;
    }
    game->critters.count = kept;
}
