/* The CPU engine's inner loops. Their sources are compiled once for each instruction set. */
#ifndef PARAPET_HOST_KERNELS_H
#define PARAPET_HOST_KERNELS_H

#include "gpu/grid.h"
#include "gpu/tree.h"

enum {
    CPU_CRITTERS_PER_CELL = 6,
    CPU_WHOLE_CRITTERS_MAX = 1 << 19, /* more are sorted a district at a time */
    CPU_DISTRICTS = 64,
};

/* Fills columns up to whole leaves. As a coordinate it is infinity. */
#define PADDING 0x7F800000U

/* The rows may lie past the column's end. */
ALWAYS_INLINE void prefetch(const void *column, size_t first, size_t rows) {
    for (size_t row = first; row < first + rows; row += 64 / sizeof(word))
        __builtin_prefetch((const word *)column + row);
}

/* Scratch memory for sorting by cell. */
typedef struct cpu_sort {
    const uint16_t *curve; /* the cells in the curve's order, as down << GRID_BITS_MAX | across */
    uint32_t *next_row;    /* one for each cell */
    uint32_t *spare;       /* two for each critter */
    uint16_t *cell_of;     /* one for each critter or tower */
} cpu_sort;

/* Copies to `memory` the critters that a tower may reach, in their order, and points `kept` at
 * them; or does nothing, if few would be dropped. It takes GRID_CELLS_MAX bytes, and whole leaves
 * of each column and of the places. */
typedef void cpu_cull(const parapet_room *room, void *memory, crowd *kept);

/* Lists the rows of `points` in the order of their cells. */
typedef void cpu_order(const cpu_sort *sort, const grid *cells, const parapet_critters *points,
                       uint32_t *order);

/* Copies more than CPU_WHOLE_CRITTERS_MAX critters to `to`, district by district, and says where
 * each district ends. */
typedef void cpu_deal(const cpu_sort *sort, const crowd *from, const crowd *to,
                      uint32_t ends[CPU_DISTRICTS]);

/* Fills in a tree that has been laid out with a child for each lane. */
typedef void cpu_build(const tree *index, const crowd *from, const cpu_sort *sort);

/* These two answer some of the room's towers. */
typedef void cpu_search(const parapet_room *room, const tree *index, const uint32_t *towers,
                        uint32_t count);
typedef void cpu_scan(const parapet_room *room, const crowd *all, uint32_t first, uint32_t end);

cpu_cull parapet_cull_baseline, parapet_cull_avx2, parapet_cull_avx512;
cpu_order parapet_order_baseline, parapet_order_avx2, parapet_order_avx512;
cpu_deal parapet_deal_baseline, parapet_deal_avx2, parapet_deal_avx512;
cpu_build parapet_build_baseline, parapet_build_avx2, parapet_build_avx512;
cpu_search parapet_search_baseline, parapet_search_avx2, parapet_search_avx512;
cpu_scan parapet_scan_baseline, parapet_scan_avx2, parapet_scan_avx512;

#if defined(KERNELS_AVX512)
#define KERNEL(name) parapet_##name##_avx512
#elif defined(KERNELS_AVX2)
#define KERNEL(name) parapet_##name##_avx2
#else
#define KERNEL(name) parapet_##name##_baseline
#endif

#endif
