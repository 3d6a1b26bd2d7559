/* What a shot does. A step's splashes are listed in a grid that wraps around, so that one pass over
 * the critters settles them all. */
#include "tools/game/state.h"

#include <string.h>

/* The dead lie for a moment, as they do in games, and towers must pass them over. */
enum { CORPSE_STEPS = STEPS_PER_SECOND / 4 };

/* The stronger slow holds, or of two alike the one that ends later. */
static void slow_down(walker *critter, const tower_kind *kind, uint32_t step) {
    uint32_t until_step = step + 1 + kind->slow_steps;
    if (step >= critter->until_step || kind->slow > critter->slow ||
        (kind->slow == critter->slow && until_step > critter->until_step)) {
        critter->until_step = until_step;
        critter->slow = kind->slow;
    }
}

static void wound(match *game, uint32_t tower, uint32_t row) {
    const turret *gun = &game->towers.turrets[tower];
    const tower_kind *kind = &game->stage->table.towers[gun->kind];
    walker *critter = &game->critters.walkers[row];
    if (critter->hp == 0)
        return;
    double damage = (double)kind->damage * gun->grade;
    damage = damage < critter->hp ? damage : critter->hp;
    critter->hp -= damage;
    game->score.damage[gun->kind] += damage;
    if (critter->hp == 0) {
        critter->until_step = game->score.steps + CORPSE_STEPS;
        game->score.gold += game->stage->table.critters[critter->kind].bounty;
        game->score.kills++;
    } else if (kind->slow > 0) {
        slow_down(critter, kind, game->score.steps);
    }
}

/* Cells are wider than any splash, which therefore touches at most two a side. */
static double cells_per_tile(const match *game) {
    return 1 / (2 * game->stage->widest_splash + 0.125);
}

static uint32_t cell_of(double coordinate, double scale) {
    const double above_any_cell = 0x1p40;
    return (uint32_t)((int64_t)(coordinate * scale + above_any_cell) & (BLAST_GRID_SIDE - 1));
}

static void list_blast(match *game, blast splash, uint32_t column, uint32_t row) {
    uint32_t *head = &game->blast_grid[row * BLAST_GRID_SIDE + column];
    splash.next = *head;
    game->blasts[game->blast_count] = splash;
    *head = ++game->blast_count;
}

static float splash_of(const match *game, uint32_t tower) {
    return game->stage->table.towers[game->towers.turrets[tower].kind].splash;
}

void combat_shoot(match *game, uint32_t tower, uint32_t critter) {
    wound(game, tower, critter);
    double reach = splash_of(game, tower), scale = cells_per_tile(game);
    if (reach == 0)
        return;
    blast splash = {game->critters.x[critter], game->critters.y[critter], tower, critter, 0};
    uint32_t west = cell_of(splash.x - reach, scale), east = cell_of(splash.x + reach, scale);
    uint32_t north = cell_of(splash.y - reach, scale), south = cell_of(splash.y + reach, scale);
    for (int down = 0; down <= (north != south); down++)
        for (int across = 0; across <= (west != east); across++)
            list_blast(game, splash, across ? east : west, down ? south : north);
}

static bool catches(const match *game, const blast *splash, uint32_t row) {
    const critter_columns *critters = &game->critters;
    point centre = {splash->x, splash->y}, spot = {critters->x[row], critters->y[row]};
    double reach = splash_of(game, splash->tower);
    return point_distance_sq(centre, spot) <= reach * reach && row != splash->target &&
           (critters->layers[row] & game->towers.mask[splash->tower]);
}

void combat_explode(match *game) {
    if (!game->blast_count)
        return;
    const critter_columns critters = game->critters;
    double scale = cells_per_tile(game);
    for (uint32_t row = 0; row < critters.count; row++) {
        uint32_t cell =
            cell_of(critters.y[row], scale) * BLAST_GRID_SIDE + cell_of(critters.x[row], scale);
        for (uint32_t link = game->blast_grid[cell]; link; link = game->blasts[link - 1].next)
            if (catches(game, &game->blasts[link - 1], row))
                wound(game, game->blasts[link - 1].tower, row);
    }
    memset(game->blast_grid, 0, sizeof game->blast_grid);
    game->blast_count = 0;
}
