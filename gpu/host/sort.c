/* Counting sorts by grid cell. */
#include "gpu/host/cells.h"
#include "gpu/host/kernels.h"

enum { PREFETCH_ROWS = 16 };

static void count_cells(const cpu_sort *sort, const grid *cells, const parapet_critters *points) {
    uint32_t *counts = sort->next_row;
    memset(counts, 0, grid_cells(cells) * sizeof *counts);
    for (size_t first = 0; first < points->count; first += BATCH_ROWS) {
        size_t rows = lesser(points->count - first, BATCH_ROWS);
        uint16_t *cell_of = sort->cell_of + first;
        find_cells(cell_of, cells, points, first, rows);
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            counts[cell_of[i]]++;
    }
}

ALWAYS_INLINE uint32_t cell_on_curve(const uint16_t *curve, uint32_t bits, size_t place) {
    return (uint32_t)curve[place] >> GRID_BITS_MAX << bits | (uint8_t)curve[place];
}

/* Leaves in next_row where each cell starts. */
static void find_starts(const cpu_sort *sort, const grid *cells, const parapet_critters *points) {
    count_cells(sort, cells, points);
    uint32_t bits = cells->bits, count = grid_cells(cells), row = 0, *next_row = sort->next_row;
    for (size_t place = 0; place < count; place++) {
        uint32_t *cell = &next_row[cell_on_curve(sort->curve, bits, place)], rows = *cell;
        *cell = row;
        row += rows;
    }
}

void KERNEL(order)(const cpu_sort *sort, const grid *cells, const parapet_critters *points,
                   uint32_t *restrict order) {
    find_starts(sort, cells, points);
    uint32_t *next_row = sort->next_row, count = points->count;
    const uint16_t *cell_of = sort->cell_of;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++)
        order[next_row[cell_of[row]]++] = row;
}

void KERNEL(deal)(const cpu_sort *sort, const crowd *from, const crowd *to,
                  uint32_t ends[CPU_DISTRICTS]) {
    const parapet_critters *critters = &from->critters;
    grid cells = parapet_grid_fit(critters, CPU_DISTRICTS);
    find_starts(sort, &cells, critters);
    uint32_t *next_row = sort->next_row;
    word *places = crowd_column(to, COLUMN_PLACE);
    for (size_t first = 0; first < critters->count; first += BATCH_ROWS) {
        size_t rows = lesser(critters->count - first, BATCH_ROWS);
        const uint16_t *cell_of = sort->cell_of + first;
        uint32_t row_of[BATCH_ROWS];
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++) {
            size_t row = row_of[i] = next_row[cell_of[i]]++;
            places[row] = crowd_place(from, first + i);
            __builtin_prefetch(places + row + PREFETCH_ROWS, 1);
        }
        for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
            const word *values = critters_column(critters, column);
            word *dealt = crowd_column(to, column);
            if (!values)
                continue;
#pragma GCC unroll 4
            for (size_t i = 0; i < rows; i++) {
                size_t row = row_of[i];
                dealt[row] = values[first + i];
                __builtin_prefetch(dealt + row + PREFETCH_ROWS, 1);
            }
        }
    }
    for (size_t place = 0; place < CPU_DISTRICTS; place++)
        ends[place] = next_row[cell_on_curve(sort->curve, cells.bits, place)];
}
