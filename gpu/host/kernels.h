/* The CPU engine's inner loops. Their sources are compiled once for each instruction set. */
#ifndef PARAPET_HOST_KERNELS_H
#define PARAPET_HOST_KERNELS_H

#include "gpu/grid.h"
#include "gpu/tree.h"

enum { CPU_TREE_FAN = 16 };

/* Fills columns up to whole vectors. As a coordinate it is 2^60: far away, with a finite square. */
#define PADDING 0x5D800000U

/* Scratch memory for sorting critters by cell. */
typedef struct cpu_sort {
    grid cells;
    const uint16_t *curve; /* the cells in the curve's order, as down << GRID_BITS_MAX | across */
    uint32_t *next_row;    /* one for each cell */
    uint16_t *cell_of;     /* one for each critter */
} cpu_sort;

/* These two answer the room's towers from `first` up to `end`. */
typedef void cpu_scan(const parapet_room *room, uint32_t first, uint32_t end);
typedef void cpu_search(const parapet_room *room, const tree *index, uint32_t first, uint32_t end);

/* Fills in a tree that has been laid out. */
typedef void cpu_build(const tree *index, const parapet_critters *critters, const cpu_sort *sort);

cpu_scan parapet_scan_baseline, parapet_scan_avx2, parapet_scan_avx512;
cpu_search parapet_search_baseline, parapet_search_avx2, parapet_search_avx512;
cpu_build parapet_build_baseline, parapet_build_avx2, parapet_build_avx512;

#if defined(KERNELS_AVX512)
#define KERNEL(name) parapet_##name##_avx512
#elif defined(KERNELS_AVX2)
#define KERNEL(name) parapet_##name##_avx2
#else
#define KERNEL(name) parapet_##name##_baseline
#endif

#endif
