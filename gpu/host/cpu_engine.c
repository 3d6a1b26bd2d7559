/* The CPU engine's choices and memory. */
#include "gpu/host/cpu_engine.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20 };

void parapet_cpu_init(cpu_engine *engine, parapet_simd simd_max) {
#define ENGINE_FOR(level, suffix)                                                                  \
    (cpu_engine){.simd = (level),                                                                  \
                 .scan = parapet_scan_##suffix,                                                    \
                 .order = parapet_order_##suffix,                                                  \
                 .build = parapet_build_##suffix,                                                  \
                 .search = parapet_search_##suffix}
    *engine = ENGINE_FOR(PARAPET_SIMD_BASELINE, baseline);
#ifdef __x86_64__
    if (simd_max < PARAPET_SIMD_AVX2 || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return;
    *engine = ENGINE_FOR(PARAPET_SIMD_AVX2, avx2);
    if (simd_max >= PARAPET_SIMD_AVX512 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        *engine = ENGINE_FOR(PARAPET_SIMD_AVX512, avx512);
#else
    (void)simd_max;
#endif
}

void parapet_cpu_trim(cpu_engine *engine) {
    free(engine->memory);
    free(engine->curve);
    engine->memory = engine->curve = NULL;
    engine->memory_bytes = engine->curve_bits = 0;
}

/* The two cost models are fitted to parapet-bench, with AVX-512. */
static uint64_t scan_ns(const parapet_room *room) {
    return room_pairs(room) / (rule_room_is_plain(room) ? 10 : 4) + room->towers.count * 15ULL;
}

static uint64_t index_ns(const parapet_room *room) {
    uint64_t per_critter = 2 + critters_column_count(&room->critters);
    uint64_t per_tower = rule_room_is_plain(room) ? 150 : 250 + 50 * room->hits_per_tower;
    return 3000 + room->critters.count * per_critter + room->towers.count * per_tower;
}

uint64_t parapet_estimate_cpu_ns(const parapet_room *room) {
    uint64_t scan = scan_ns(room), index = index_ns(room);
    return scan < index ? scan : index;
}

static bool reserve_memory(cpu_engine *engine, size_t bytes) {
    if (bytes <= engine->memory_bytes)
        return true;
    /* The sort writes all over the tree, and huge pages spare it most of its TLB misses. */
    size_t alignment = bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    bytes = round_up(bytes + bytes / 4, alignment);
    free(engine->memory);
    engine->memory = aligned_alloc(alignment, bytes);
    engine->memory_bytes = engine->memory ? bytes : 0;
    if (engine->memory && alignment == HUGE_PAGE_BYTES)
        madvise(engine->memory, bytes, MADV_HUGEPAGE);
    return engine->memory;
}

static bool reserve_curve(cpu_engine *engine, uint32_t bits) {
    if (bits <= engine->curve_bits)
        return true;
    uint32_t side = 1U << bits;
    uint16_t *curve = realloc(engine->curve, side * side * sizeof *curve);
    if (!curve)
        return false;
    for (uint32_t down = 0; down < side; down++) {
        for (uint32_t across = 0; across < side; across++)
            curve[grid_curve(across, down)] = (uint16_t)(down << GRID_BITS_MAX | across);
    }
    engine->curve = curve;
    engine->curve_bits = bits;
    return true;
}

static void order_towers(cpu_engine *engine, const parapet_towers *towers, const cpu_sort *sort) {
    parapet_critters points = {towers->count, towers->x, towers->y, .z = towers->z};
    grid cells = parapet_grid_fit(&points, towers->count / 4);
    engine->order(sort, &cells, &points, engine->tower_order);
}

static bool build_index(cpu_engine *engine, const parapet_room *room) {
    const parapet_critters *critters = &room->critters;
    size_t towers = room->towers.count, rows = towers > critters->count ? towers : critters->count;
    uint32_t lanes = 4U << engine->simd, bits = parapet_grid_bits(rows / 4);
    size_t tree_bytes = parapet_tree_lay_out(&engine->index, critters, lanes, NULL);
    size_t cells = (size_t)1 << 2 * bits, words = towers + cells + 2 * (size_t)critters->count;
    if (!reserve_memory(engine, tree_bytes + words * sizeof(word) + rows * sizeof(uint16_t)) ||
        !reserve_curve(engine, bits))
        return false;
    parapet_tree_lay_out(&engine->index, critters, lanes, engine->memory);
    engine->tower_order = (uint32_t *)((char *)engine->memory + tree_bytes);
    cpu_sort sort = {.curve = engine->curve, .next_row = engine->tower_order + towers};
    sort.spare = sort.next_row + cells;
    sort.cell_of = (uint16_t *)(engine->tower_order + words);
    engine->build(&engine->index, critters, &sort);
    order_towers(engine, &room->towers, &sort);
    return true;
}

void parapet_cpu_prepare(cpu_engine *engine, const parapet_room *room) {
    engine->indexed = index_ns(room) < scan_ns(room) && build_index(engine, room);
}

void parapet_cpu_answer(const cpu_engine *engine, const parapet_room *room, uint32_t first,
                        uint32_t end) {
    if (engine->indexed)
        engine->search(room, &engine->index, engine->tower_order + first, end - first);
    else
        engine->scan(room, first, end);
}
