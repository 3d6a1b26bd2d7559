/* Where towers reach only a small part of the map, drops the critters elsewhere in one cheap pass.
 *
 * Each tower paints the cells of the square around its reach. A greater coordinate never has an
 * earlier cell, so a critter in an unpainted cell is out of every tower's reach. */
#include "gpu/host/cells.h"
#include "gpu/host/kernels.h"

static float greatest_radius(const parapet_critters *critters) {
    extent all = extent_of(COLUMN_RADIUS, 0, 0);
    const word *radii = critters_column(critters, COLUMN_RADIUS);
    for (size_t row = 0; radii && row < critters->count; row++)
        all = extent_join(COLUMN_RADIUS, all, extent_of(COLUMN_RADIUS, radii[row], radii[row]));
    float least, greatest;
    extent_store(COLUMN_RADIUS, all, (word *)&least, (word *)&greatest);
    return greatest;
}

typedef struct stripe {
    size_t first, count;
} stripe;

static stripe lines_in_reach(const grid_axis *axis, const rule_tower *tower, double reach) {
    float centre = (float[]){tower->x, tower->y, tower->z}[axis->column];
    size_t first = grid_line(axis, (float)(centre - reach));
    size_t last = grid_line(axis, (float)(centre + reach));
    return (stripe){first, last < first ? 0 : last - first + 1};
}

/* Gives up once the squares are on course to add up to the whole grid, since little would then be
 * dropped. An eighth of the towers must have had their say. */
static bool paint_reach(uint8_t *painted, const grid *cells, const parapet_room *room) {
    size_t area = 0;
    float radius = greatest_radius(&room->critters);
    memset(painted, 0, grid_cells(cells));
    for (uint32_t row = 0; row < room->towers.count; row++) {
        rule_tower tower = rule_tower_at(room, row, false);
        /* The rule's rounding lets a tower hit what is a hair beyond its range. */
        double reach = ((double)tower.range + radius) * (1 + 0x1p-20);
        stripe across = lines_in_reach(&cells->axis[0], &tower, reach);
        stripe down = lines_in_reach(&cells->axis[1], &tower, reach);
        area += across.count * down.count;
        if (area * lesser(room->towers.count, 8 * (row + 1ULL)) >= grid_cells(cells) * (row + 1ULL))
            return false;
        for (size_t line = down.first; line < down.first + down.count; line++)
            memset(&painted[line << cells->bits | across.first], 1, across.count);
    }
    return true;
}

static size_t list_painted(uint32_t *restrict places, const uint8_t *painted, const grid *cells,
                           const parapet_critters *critters) {
    size_t count = 0;
    for (size_t first = 0; first < critters->count; first += BATCH_ROWS) {
        size_t rows = lesser(critters->count - first, BATCH_ROWS);
        uint16_t cell_of[BATCH_ROWS];
        find_cells(cell_of, cells, critters, first, rows);
#pragma GCC unroll 8
        for (size_t i = 0; i < rows; i++) {
            places[count] = first + i;
            count += painted[cell_of[i]];
        }
    }
    return count;
}

void KERNEL(cull)(const parapet_room *room, void *memory, crowd *kept) {
    const parapet_critters *critters = &room->critters;
    grid cells = parapet_grid_fit(critters, critters->count / 2);
    uint8_t *painted = memory;
    word *column_memory = (word *)(painted + GRID_CELLS_MAX);
    if (!paint_reach(painted, &cells, room))
        return;
    *kept = (crowd){.critters.count = list_painted(column_memory, painted, &cells, critters),
                    .place = column_memory};
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        const word *values = critters_column(critters, column);
        if (!values)
            continue;
        column_memory += round_up(kept->critters.count, TREE_LEAF_CRITTERS);
        gather(column_memory, values, kept->place, kept->critters.count);
        critters_set_column(&kept->critters, column, column_memory);
    }
}
