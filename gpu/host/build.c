/* Builds the tree: a counting sort by cell, then each level from the one below. */
#include "gpu/host/kernels.h"

enum { BATCH_CRITTERS = 256 };

static void add_rises(float *restrict sums, const grid_axis *axis, const parapet_critters *critters,
                      uint32_t first, uint32_t rows) {
    const float *coordinates = (const float *)critters_column(critters, axis->column) + first;
    for (uint32_t r = 0; r < axis->ramp_count; r++) {
        grid_ramp ramp = axis->ramp[r];
        for (uint32_t i = 0; i < rows; i++)
            sums[i] = (r ? sums[i] : 0) + grid_rise(ramp, coordinates[i]);
    }
}

static void count_cells(const cpu_sort *sort, const parapet_critters *critters) {
    uint32_t bits = sort->cells.bits, *counts = sort->next_row;
    memset(counts, 0, grid_cells(&sort->cells) * sizeof *counts);
    for (uint32_t first = 0; first < critters->count; first += BATCH_CRITTERS) {
        uint32_t rows = lesser(critters->count - first, BATCH_CRITTERS);
        uint16_t *cell_of = sort->cell_of + first;
        _Alignas(64) float across[BATCH_CRITTERS], down[BATCH_CRITTERS];
        add_rises(across, &sort->cells.axis[0], critters, first, rows);
        add_rises(down, &sort->cells.axis[1], critters, first, rows);
        for (uint32_t i = 0; i < rows; i++)
            cell_of[i] = (uint16_t)((int32_t)down[i] << bits | (int32_t)across[i]);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < rows; i++)
            counts[cell_of[i]]++;
    }
}

static void counts_to_rows(const cpu_sort *sort) {
    uint32_t bits = sort->cells.bits, cells = grid_cells(&sort->cells), row = 0;
    for (uint32_t i = 0; i < cells; i++) {
        uint32_t cell = sort->curve[i] >> GRID_BITS_MAX << bits | (uint8_t)sort->curve[i];
        uint32_t count = sort->next_row[cell];
        sort->next_row[cell] = row;
        row += count;
    }
}

static void sort_places(uint32_t *restrict places, const cpu_sort *sort, uint32_t count) {
    uint32_t *next_row = sort->next_row;
    const uint16_t *cell_of = sort->cell_of;
#pragma GCC unroll 4
    for (uint32_t place = 0; place < count; place++)
        places[next_row[cell_of[place]]++] = place;
}

static void gather(word *restrict sorted, const word *values, const uint32_t *places,
                   uint32_t count) {
#pragma GCC unroll 8
    for (uint32_t row = 0; row < count; row++)
        sorted[row] = values[places[row]];
}

static void pad(const crowd *rows, uint32_t column) {
    word *values = crowd_column(rows, column);
    for (uint32_t row = rows->critters.count; row % TREE_LEAF_CRITTERS; row++)
        values[row] = PADDING;
}

ALWAYS_INLINE extent summarise(uint32_t column, const word *low, const word *high, uint32_t rows) {
    extent summary = extent_empty(column);
#pragma GCC unroll 1
    for (uint32_t row = 0; row < rows; row++)
        summary = extent_join(column, summary, extent_of(column, low[row], high[row]));
    return summary;
}

/* `kind` is a constant: any column whose values are of this one's type. */
ALWAYS_INLINE void summarise_levels(const tree *index, uint32_t column, uint32_t kind) {
    for (uint32_t level = 1; level <= index->top; level++) {
        const tree_level *children = &index->level[level - 1], *nodes = &index->level[level];
        const word *low = crowd_column(&children->low, column);
        const word *high = crowd_column(&children->high, column);
        word *node_low = crowd_column(&nodes->low, column);
        word *node_high = crowd_column(&nodes->high, column);
        uint32_t fan = level == 1 ? TREE_LEAF_CRITTERS : CPU_TREE_FAN;
        uint32_t rows = tree_rows(index, level - 1);
        for (uint32_t row = 0; row < rows; row += fan) {
            extent summary = summarise(kind, low + row, high + row, lesser(rows - row, fan));
            extent_store(kind, summary, node_low++, node_high++);
        }
        pad(&nodes->low, column);
        pad(&nodes->high, column);
    }
}

void KERNEL(build)(const tree *index, const parapet_critters *critters, const cpu_sort *sort) {
    const crowd *sorted = &index->level[0].low;
    count_cells(sort, critters);
    counts_to_rows(sort);
    sort_places(crowd_column(sorted, COLUMN_PLACE), sort, critters->count);
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        word *values = crowd_column(sorted, column);
        if (!values)
            continue;
        if (column != COLUMN_PLACE)
            gather(values, critters_column(critters, column), sorted->place, critters->count);
        pad(sorted, column);
        if (column < COLUMN_LAYERS)
            summarise_levels(index, column, COLUMN_X);
        else if (column == COLUMN_LAYERS)
            summarise_levels(index, column, COLUMN_LAYERS);
        else
            summarise_levels(index, column, COLUMN_PLACE);
    }
}
