/* Counting sorts by grid cell. They are stable, so critters on one spot stay in order of place. */
#include "gpu/host/cells.h"

static void count_cells(uint32_t *counts, uint16_t *cell_of, mesh cells,
                        const parapet_critters *points, size_t first, size_t end) {
    memset(counts, 0, mesh_cell_count(&cells) * sizeof *counts);
    plane flat = plane_of(cells.axis, points);
    for (; first < end; first += BATCH_ROWS) {
        size_t rows = lesser(end - first, BATCH_ROWS);
        _Alignas(64) uint32_t found[BATCH_ROWS];
        prefetch_points(flat, first + 2 * BATCH_ROWS, BATCH_ROWS);
        find_cells(found, cells, flat, first, rows);
        for (size_t i = 0; i < rows; i++)
            cell_of[first + i] = found[i];
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            counts[found[i]]++;
    }
}

ALWAYS_INLINE uint32_t cell_on_curve(const uint16_t *curve, uint32_t bits, size_t place) {
    return (uint32_t)curve[place] >> GRID_BITS_MAX << bits | (uint8_t)curve[place];
}

/* The two arrays may be one. */
static void find_starts(uint32_t *starts, const uint32_t *counts, const uint16_t *curve,
                        const grid *cells) {
    uint32_t bits = cells->bits, count = grid_cells(cells), row = 0;
    for (size_t place = 0; place < count; place++) {
        uint32_t cell = cell_on_curve(curve, bits, place), rows = counts[cell];
        starts[cell] = row;
        row += rows;
    }
}

/* On Intel's cores stores that miss the cache wait their turn, and a prefetch nearly halves the
 * wait. On AMD's it only adds to the work. */
static bool stores_want_a_prefetch(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

/* Moves each cell's next row from its start to its end. */
static void list_rows(uint32_t *restrict order, uint32_t *next_row, const uint16_t *cell_of,
                      size_t first, size_t end) {
    enum { AHEAD_ROWS = 16 };
    size_t row = first;
    if (stores_want_a_prefetch()) {
#pragma GCC unroll 4
        for (; row + AHEAD_ROWS < end; row++) {
            __builtin_prefetch(order + next_row[cell_of[row + AHEAD_ROWS]]);
            order[next_row[cell_of[row]]++] = row;
        }
    }
#pragma GCC unroll 4
    for (; row < end; row++)
        order[next_row[cell_of[row]]++] = row;
}

void KERNEL(order)(const cpu_sort *sort, const grid *cells, const parapet_critters *points,
                   uint32_t *order) {
    count_cells(sort->next_row, sort->cell_of, mesh_of(cells), points, 0, points->count);
    find_starts(sort->next_row, sort->next_row, sort->curve, cells);
    list_rows(order, sort->next_row, sort->cell_of, 0, points->count);
}

void KERNEL(sort_bands)(cpu_bands *bands, const parapet_critters *from, uint16_t *cell_of) {
    size_t count = from->count, cells = mesh_cell_count(&bands->plan.cells);
    uint32_t *next_row = bands->starts + 1, *order = crowd_column(&bands->sorted, COLUMN_PLACE);
    count_cells(next_row, cell_of, bands->plan.cells, from, 0, count);
    bands->starts[0] = 0;
    for (size_t cell = 0, row = 0; cell < cells; cell++) {
        uint32_t rows = next_row[cell];
        next_row[cell] = row;
        row += rows;
    }
    list_rows(order, next_row, cell_of, 0, count);
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        word *values = crowd_column(&bands->sorted, column);
        if (values && column != COLUMN_PLACE)
            gather(values, critters_column(from, column), order, count);
        for (size_t row = count; values && row < count + TREE_LEAF_CRITTERS; row++)
            values[row] = PADDING;
    }
}

/* A deal orders a block of rows in the cache, and then writes each district's share in one run. */
enum { BLOCK_ROWS = 1 << 15, SHARE_ROWS = BLOCK_ROWS / CPU_DISTRICTS };
typedef uint32_t by_district[CPU_DISTRICTS];

/* Where a deal reads after this column of a block: the next column, or else the next block. */
static const word *read_next(const parapet_critters *from, uint32_t column, size_t first) {
    while (++column < CRITTER_COLUMNS) {
        if (critters_column(from, column))
            return critters_column(from, column) + first;
    }
    return critters_column(from, COLUMN_X) + lesser(first + BLOCK_ROWS, from->count);
}

static void deal_block(const cpu_sort *sort, const grid *cells, const parapet_critters *from,
                       const crowd *to, size_t first, const by_district counts) {
    uint32_t *order = sort->spare;
    by_district ends;
    find_starts(ends, counts, sort->curve, cells);
    list_rows(order, ends, sort->cell_of, first, lesser(first + BLOCK_ROWS, from->count));
    for (uint32_t column = 0; column < CROWD_COLUMNS; column++) {
        const word *next = read_next(from, column, first);
        word *dealt = crowd_column(to, column);
        for (size_t i = 0; dealt && i < CPU_DISTRICTS; i++) {
            const uint32_t *rows = order + ends[i] - counts[i];
            prefetch(next, i * SHARE_ROWS, SHARE_ROWS);
            if (column != COLUMN_PLACE)
                gather(dealt + sort->next_row[i], critters_column(from, column), rows, counts[i]);
            else /* the rows are the places */
                memcpy(dealt + sort->next_row[i], rows, counts[i] * sizeof *rows);
        }
    }
}

static void add_counts(uint32_t *sums, const by_district counts) {
    for (size_t i = 0; i < CPU_DISTRICTS; i++)
        sums[i] += counts[i];
}

void KERNEL(deal)(const cpu_sort *sort, const parapet_critters *critters, const crowd *to,
                  uint32_t ends[CPU_DISTRICTS]) {
    grid cells = parapet_grid_fit(critters, CPU_DISTRICTS);
    by_district totals = {0}, *counts = (by_district *)(sort->spare + BLOCK_ROWS);
    for (size_t block = 0, first = 0; first < critters->count; block++, first += BLOCK_ROWS) {
        count_cells(counts[block], sort->cell_of, mesh_of(&cells), critters, first,
                    lesser(first + BLOCK_ROWS, critters->count));
        add_counts(totals, counts[block]);
    }
    find_starts(sort->next_row, totals, sort->curve, &cells);
    for (size_t block = 0, first = 0; first < critters->count; block++, first += BLOCK_ROWS) {
        deal_block(sort, &cells, critters, to, first, counts[block]);
        add_counts(sort->next_row, counts[block]);
    }
    for (size_t place = 0; place < CPU_DISTRICTS; place++)
        ends[place] = sort->next_row[cell_on_curve(sort->curve, cells.bits, place)];
}
