/* The CPU engine's choices and memory. */
#include "gpu/host/cpu_engine.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20, TOWERS_PER_CELL = 4 };
/* Beyond this, towers take their turns by cell, so that each finds what the last one fetched. */
enum { CACHED_CRITTERS_MAX = 1 << 17 };
static_assert(CPU_CRITTERS_PER_CELL >= (int)TOWERS_PER_CELL,
              "the sorts share memory that is sized for the towers' finer grid");

void parapet_cpu_init(cpu_engine *engine, parapet_simd simd_max) {
#define ENGINE_FOR(level, suffix)                                                                  \
    (cpu_engine){.simd = (level),                                                                  \
                 .cull = parapet_cull_##suffix,                                                    \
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
    free(engine->for_candidates.block);
    free(engine->for_index.block);
    free(engine->curve);
    engine->for_candidates = engine->for_index = (cpu_memory){0};
    engine->curve = NULL;
    engine->curve_bits = 0;
}

/* What the ways to answer cost, fitted to parapet-bench with AVX-512 on a modest core. */
typedef struct prices {
    uint64_t pairs_per_ns, scan_ns, walk_ns; /* the last two for each tower */
} prices;

static prices prices_for(const parapet_room *room) {
    if (rule_room_is_plain(room))
        return (prices){10, 15, 110};
    bool is_nearest = !room->towers.policy && !room->critters.priority && room->hits_per_tower == 1;
    return is_nearest ? (prices){7, 30, 140} : (prices){3, 40, 180 + 40 * room->hits_per_tower};
}

static uint64_t scan_ns(const parapet_room *room, uint64_t candidates) {
    prices each = prices_for(room);
    return room->towers.count * (candidates / each.pairs_per_ns + each.scan_ns);
}

static uint64_t index_ns(const parapet_room *room, uint64_t candidates) {
    uint64_t per_critter = 2 + critters_column_count(&room->critters);
    return 3000 + candidates * per_critter + room->towers.count * prices_for(room).walk_ns;
}

static uint64_t cull_ns(const parapet_room *room) {
    return 3000 + room->critters.count + room->towers.count * 60ULL;
}

uint64_t parapet_estimate_cpu_ns(const parapet_room *room) {
    uint64_t scan = scan_ns(room, room->critters.count);
    uint64_t index = index_ns(room, room->critters.count);
    return scan < index ? scan : index;
}

static bool reserve_memory(cpu_memory *memory, size_t bytes) {
    if (bytes <= memory->bytes)
        return true;
    /* The sort writes all over the tree, and huge pages spare it most of its TLB misses. */
    size_t alignment = bytes > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    bytes = round_up(bytes + bytes / 4, alignment);
    free(memory->block);
    memory->block = aligned_alloc(alignment, bytes);
    memory->bytes = memory->block ? bytes : 0;
    if (memory->block && alignment == HUGE_PAGE_BYTES)
        madvise(memory->block, bytes, MADV_HUGEPAGE);
    return memory->block;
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
    if (engine->candidates.critters.count <= CACHED_CRITTERS_MAX) {
        for (uint32_t row = 0; row < towers->count; row++)
            engine->tower_order[row] = row;
        return;
    }
    parapet_critters points = {towers->count, towers->x, towers->y, .z = towers->z};
    grid cells = parapet_grid_fit(&points, towers->count / TOWERS_PER_CELL);
    engine->order(sort, &cells, &points, engine->tower_order);
}

static bool build_index(cpu_engine *engine, const parapet_room *room) {
    const parapet_critters *critters = &engine->candidates.critters;
    size_t towers = room->towers.count, rows = towers > critters->count ? towers : critters->count;
    uint32_t lanes = 4U << engine->simd, bits = parapet_grid_bits(rows / TOWERS_PER_CELL);
    size_t tree_bytes = parapet_tree_lay_out(&engine->index, critters, lanes, NULL);
    size_t cells = (size_t)1 << 2 * bits, words = towers + cells + 2 * (size_t)critters->count;
    if (!reserve_memory(&engine->for_index,
                        tree_bytes + words * sizeof(word) + rows * sizeof(uint16_t)) ||
        !reserve_curve(engine, bits))
        return false;
    parapet_tree_lay_out(&engine->index, critters, lanes, engine->for_index.block);
    engine->tower_order = (uint32_t *)((char *)engine->for_index.block + tree_bytes);
    cpu_sort sort = {.curve = engine->curve, .next_row = engine->tower_order + towers};
    sort.spare = sort.next_row + cells;
    sort.cell_of = (uint16_t *)(engine->tower_order + words);
    engine->build(&engine->index, &engine->candidates, &sort);
    order_towers(engine, &room->towers, &sort);
    return true;
}

static void choose_candidates(cpu_engine *engine, const parapet_room *room) {
    const parapet_critters *all = &room->critters;
    engine->candidates = (crowd){.critters = *all};
    if (!room->towers.range || parapet_estimate_cpu_ns(room) < 2 * cull_ns(room))
        return;
    size_t words = round_up(all->count, TREE_LEAF_CRITTERS) * (critters_column_count(all) + 1);
    if (reserve_memory(&engine->for_candidates, GRID_CELLS_MAX + words * sizeof(word)))
        engine->cull(room, engine->for_candidates.block, &engine->candidates);
}

void parapet_cpu_prepare(cpu_engine *engine, const parapet_room *room) {
    choose_candidates(engine, room);
    uint32_t candidates = engine->candidates.critters.count;
    engine->indexed =
        index_ns(room, candidates) < scan_ns(room, candidates) && build_index(engine, room);
}

void parapet_cpu_answer(const cpu_engine *engine, const parapet_room *room, uint32_t first,
                        uint32_t end) {
    if (engine->indexed)
        engine->search(room, &engine->index, engine->tower_order + first, end - first);
    else
        engine->scan(room, &engine->candidates, first, end);
}
