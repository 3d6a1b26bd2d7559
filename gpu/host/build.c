/* Builds the tree: sorts the critters by cell, then fills each level from the one below. */
#include "gpu/host/cells.h"
#include "gpu/host/kernels.h"

ALWAYS_INLINE extent summarise(uint32_t kind, const word *low, const word *high, size_t rows) {
    extent summary = extent_empty(kind);
#pragma GCC unroll 1
    for (size_t row = 0; row < rows; row++)
        summary = extent_join(kind, summary, extent_of(kind, low[row], high[row]));
    return summary;
}

/* `kind` is a constant: any column that is summarised as this one is. */
ALWAYS_INLINE void fill_nodes_of_kind(const tree *index, uint32_t level, uint32_t column,
                                      uint32_t kind, size_t first, size_t end) {
    const tree_level *children = &index->level[level - 1], *nodes = &index->level[level];
    const word *low = crowd_column(&children->low, column);
    const word *high = crowd_column(&children->high, column);
    word *node_low = crowd_column(&nodes->low, column);
    word *node_high = crowd_column(&nodes->high, column);
    size_t fan = level == 1 ? TREE_LEAF_CRITTERS : index->fan, rows = tree_rows(index, level - 1);
    for (size_t node = first, row = first * fan; node < end; node++, row += fan) {
        extent summary = level == 1 && row + fan <= rows
                             ? summarise(kind, low + row, low + row, TREE_LEAF_CRITTERS)
                             : summarise(kind, low + row, high + row, lesser(rows - row, fan));
        extent_store(kind, summary, &node_low[node], &node_high[node]);
    }
}

static void fill_nodes(const tree *index, uint32_t level, uint32_t column, size_t first,
                       size_t end) {
    if (column == COLUMN_HP)
        fill_nodes_of_kind(index, level, column, COLUMN_HP, first, end);
    else if (column < COLUMN_LAYERS)
        fill_nodes_of_kind(index, level, column, COLUMN_X, first, end);
    else if (column == COLUMN_LAYERS)
        fill_nodes_of_kind(index, level, column, COLUMN_LAYERS, first, end);
    else
        fill_nodes_of_kind(index, level, column, COLUMN_PLACE, first, end);
}

/* Fills the leaves that hold these sorted rows, while they are in the cache. */
static void fill_leaves(const tree *index, uint32_t column, size_t first_row, size_t end_row) {
    fill_nodes(index, 1, column, first_row / TREE_LEAF_CRITTERS,
               groups_of(TREE_LEAF_CRITTERS, end_row));
}

static void order_critters(const cpu_sort *sort, const parapet_critters *critters,
                           uint32_t *order) {
    grid cells = parapet_grid_fit(critters, critters->count / sort->critters_per_cell);
    KERNEL(order)(sort, &cells, critters, order);
}

/* Sorts rows of the tree where they lie, with a grid of their own. */
static void sort_district(const tree *index, const cpu_sort *sort, size_t first, size_t end) {
    const crowd *sorted = &index->level[0].low;
    parapet_critters district = {.count = end - first};
    for (uint32_t column = COLUMN_X; column <= COLUMN_Z; column++) {
        const word *values = crowd_column(sorted, column);
        critters_set_column(&district, column, values ? values + first : NULL);
    }
    uint32_t *order = sort->spare;
    word *unsorted = sort->spare + district.count;
    order_critters(sort, &district, order);
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        word *values = crowd_column(sorted, column);
        if (!values)
            continue;
        memcpy(unsorted, values + first, district.count * sizeof(word));
        gather(values + first, unsorted, order, district.count);
        fill_leaves(index, column, first, end);
    }
}

typedef struct throng {
    uint32_t first, end;
} throng;

enum { THRONG_ROWS_MIN = 512 };

/* Finds the cells that a sort has left far too full, as when there are more arenas than ramps. A
 * stack gains nothing by another sort, and is left out. */
static size_t find_throngs(throng *found, const crowd *sorted, const cpu_sort *sort) {
    const parapet_critters *critters = &sorted->critters;
    size_t count = 0;
    for (uint32_t row = 0; row + THRONG_ROWS_MIN < critters->count; row += THRONG_ROWS_MIN) {
        uint16_t cell = sort->cell_of[sorted->place[row]];
        uint32_t first = row, end = sort->next_row[cell];
        if (end < row + THRONG_ROWS_MIN)
            continue;
        while (first > 0 && sort->cell_of[sorted->place[first - 1]] == cell)
            first--;
        if (critters->x[first] != critters->x[end - 1] ||
            critters->y[first] != critters->y[end - 1])
            found[count++] = (throng){first, end};
        row = end - THRONG_ROWS_MIN;
    }
    return count;
}

static void sort_whole(const tree *index, const parapet_critters *from, const cpu_sort *sort) {
    const crowd *sorted = &index->level[0].low;
    order_critters(sort, from, crowd_column(sorted, COLUMN_PLACE));
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        word *values = crowd_column(sorted, column);
        if (values && column != COLUMN_PLACE)
            gather(values, critters_column(from, column), sorted->place, from->count);
        if (values)
            fill_leaves(index, column, 0, from->count);
    }
    throng throngs[CPU_WHOLE_CRITTERS_MAX / THRONG_ROWS_MIN];
    for (size_t i = find_throngs(throngs, sorted, sort); i-- > 0;)
        sort_district(index, sort, throngs[i].first, throngs[i].end);
}

/* Sorting reads and writes at random, so a crowd too large for the cache is dealt into districts
 * first. */
static void sort_by_district(const tree *index, const parapet_critters *from,
                             const cpu_sort *sort) {
    uint32_t ends[CPU_DISTRICTS];
    KERNEL(deal)(sort, from, &index->level[0].low, ends);
    for (size_t i = 0, first = 0; i < CPU_DISTRICTS; first = ends[i++]) {
        if (first < ends[i])
            sort_district(index, sort, first, ends[i]);
    }
}

static void pad(const crowd *rows, uint32_t column) {
    word *values = crowd_column(rows, column);
    for (uint32_t row = rows->critters.count; row % TREE_LEAF_CRITTERS; row++)
        values[row] = PADDING;
}

void KERNEL(build)(const tree *index, const parapet_critters *from, const cpu_sort *sort) {
    if (from->count <= CPU_WHOLE_CRITTERS_MAX)
        sort_whole(index, from, sort);
    else
        sort_by_district(index, from, sort);
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        for (uint32_t level = 0; level <= index->top; level++) {
            if (!crowd_column(&index->level[level].low, column))
                break;
            if (level > 1)
                fill_nodes(index, level, column, 0, tree_rows(index, level));
            pad(&index->level[level].low, column);
            pad(&index->level[level].high, column);
        }
    }
}
