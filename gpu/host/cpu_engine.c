/* The CPU engine's memory, and the steps of each way to answer. */
#include "gpu/host/cpu_engine.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20, TOWERS_PER_CELL = 4 };
enum { CRITTERS_PER_CELL_MIN = 6, CRITTERS_PER_CELL_MAX = 24 };
static_assert(CRITTERS_PER_CELL_MIN >= (int)TOWERS_PER_CELL,
              "the sorts share memory that is sized for the towers' finer grid");

#define KERNELS_FOR(level, suffix)                                                                 \
    {                                                                                              \
        level, parapet_survey_##suffix, parapet_stream_##suffix, parapet_order_##suffix,           \
            parapet_build_##suffix, parapet_search_##suffix, parapet_sort_bands_##suffix,          \
            parapet_search_bands_##suffix, parapet_scan_##suffix                                   \
    }

static const cpu_kernels *best_kernels(parapet_simd simd_max) {
    static const cpu_kernels baseline = KERNELS_FOR(PARAPET_SIMD_BASELINE, baseline);
#ifdef __x86_64__
    static const cpu_kernels avx2 = KERNELS_FOR(PARAPET_SIMD_AVX2, avx2);
    static const cpu_kernels avx512 = KERNELS_FOR(PARAPET_SIMD_AVX512, avx512);
    if (simd_max < PARAPET_SIMD_AVX2 || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return &baseline;
    if (simd_max < PARAPET_SIMD_AVX512 || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512vl"))
        return &avx2;
    return &avx512;
#else
    (void)simd_max;
    return &baseline;
#endif
}

void parapet_cpu_init(cpu_engine *engine, parapet_simd simd_max) {
    const cpu_kernels *kernels = best_kernels(simd_max);
    *engine = (cpu_engine){.simd = kernels->simd, .kernels = kernels};
}

void parapet_cpu_trim(cpu_engine *engine) {
    free(engine->memory.block);
    free(engine->curve);
    parapet_cpu_init(engine, engine->simd);
}

/* The plan's prices are a fast core's, and a busy server's takes two or three times as long. The
 * survey is a small one, since the room may go to the GPU. */
uint64_t parapet_estimate_cpu_ns(const parapet_room *room) {
    enum { ESTIMATE_SAMPLES_MAX = 128 };
    cpu_plan plan;
    parapet_cpu_plan(room, best_kernels(PARAPET_SIMD_AVX512), ESTIMATE_SAMPLES_MAX, &plan);
    return (uint64_t)(2 * plan.ns);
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

static void keep_tower_order(cpu_engine *engine, const parapet_room *room) {
    for (uint32_t row = 0; row < room->towers.count; row++)
        engine->tower_order[row] = row;
}

/* In a large crowd, towers take turns by cell, so that each finds what the last one fetched. */
static void order_towers(cpu_engine *engine, const parapet_room *room, const cpu_sort *sort) {
    const parapet_towers *towers = &room->towers;
    if (room->critters.count <= CPU_CACHED_CRITTERS_MAX) {
        keep_tower_order(engine, room);
        return;
    }
    parapet_critters points = {towers->count, towers->x, towers->y, .z = towers->z};
    grid cells = parapet_grid_fit(&points, towers->count / TOWERS_PER_CELL);
    engine->kernels->order(sort, &cells, &points, engine->tower_order);
}

/* Fine cells make for tight leaves, and coarse ones for a quicker sort. That is worth more only if
 * the walks are few and cheap, and a district's cells are few in any case. */
static uint32_t critters_per_cell(const parapet_room *room) {
    uint32_t critters = room->critters.count, wanted = critters / (3 * room->towers.count + 1);
    if (wanted < CRITTERS_PER_CELL_MIN || critters > CPU_WHOLE_CRITTERS_MAX ||
        !rule_room_is_plain(room))
        return CRITTERS_PER_CELL_MIN;
    return lesser(wanted, CRITTERS_PER_CELL_MAX);
}

static bool build_index(cpu_engine *engine, const parapet_room *room) {
    const parapet_critters *critters = &room->critters;
    size_t towers = room->towers.count, rows = towers > critters->count ? towers : critters->count;
    uint32_t lanes = 4U << engine->simd, bits = parapet_grid_bits(rows / TOWERS_PER_CELL);
    size_t tree_bytes = parapet_tree_lay_out(&engine->index, critters, lanes, NULL);
    size_t cells = (size_t)1 << 2 * bits, words = towers + cells + 2 * (size_t)critters->count;
    if (!reserve_memory(&engine->memory,
                        tree_bytes + words * sizeof(word) + rows * sizeof(uint16_t)) ||
        !reserve_curve(engine, bits))
        return false;
    parapet_tree_lay_out(&engine->index, critters, lanes, engine->memory.block);
    engine->tower_order = (uint32_t *)((char *)engine->memory.block + tree_bytes);
    cpu_sort sort = {.critters_per_cell = critters_per_cell(room),
                     .curve = engine->curve,
                     .next_row = engine->tower_order + towers};
    sort.spare = sort.next_row + cells;
    sort.cell_of = (uint16_t *)(engine->tower_order + words);
    engine->kernels->build(&engine->index, critters, &sort);
    order_towers(engine, room, &sort);
    return true;
}

static bool build_bands(cpu_engine *engine, const parapet_critters *critters,
                        const cpu_bands_plan *plan) {
    size_t column_words = round_up(critters->count, TREE_LEAF_CRITTERS) + TREE_LEAF_CRITTERS;
    size_t words =
        column_words * (critters_column_count(critters) + 1) + mesh_cell_count(&plan->cells) + 1;
    if (!reserve_memory(&engine->memory, words * sizeof(word) + critters->count * sizeof(uint16_t)))
        return false;
    word *block = engine->memory.block, *next = block + column_words;
    cpu_bands *bands = &engine->bands;
    *bands =
        (cpu_bands){.plan = *plan, .sorted = {.critters.count = critters->count, .place = block}};
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        if (critters_column(critters, column)) {
            critters_set_column(&bands->sorted.critters, column, next);
            next += column_words;
        }
    }
    bands->starts = next;
    engine->kernels->sort_bands(bands, critters, (uint16_t *)(block + words));
    return true;
}

static bool stream(cpu_engine *engine, const parapet_room *room, const cpu_stream_plan *plan) {
    cpu_stream_layout at = cpu_stream_lay_out(plan, room->towers.count, engine->simd);
    if (!reserve_memory(&engine->memory, at.bytes))
        return false;
    uint8_t *block = engine->memory.block;
    cpu_stream_memory memory = {block, block + at.hunts, block + at.cells};
    return engine->kernels->stream(room, plan, &memory);
}

void parapet_cpu_follow(cpu_engine *engine, const parapet_room *room, const cpu_plan *plan) {
    if (plan->route == CPU_STREAM && stream(engine, room, &plan->stream))
        engine->route = CPU_STREAM;
    else if (plan->fallback == CPU_BANDS && build_bands(engine, &room->critters, &plan->bands))
        engine->route = CPU_BANDS;
    else if (plan->fallback == CPU_INDEX && build_index(engine, room))
        engine->route = CPU_INDEX;
    else
        engine->route = CPU_SCAN;
}

void parapet_cpu_prepare(cpu_engine *engine, const parapet_room *room) {
    cpu_plan plan;
    parapet_cpu_plan(room, engine->kernels, CPU_SAMPLES_MAX, &plan);
    parapet_cpu_follow(engine, room, &plan);
}

/* The bands have answered the first towers, so the index must take the others by row too. */
static void abandon_bands(cpu_engine *engine, const parapet_room *room) {
    engine->route = build_index(engine, room) ? CPU_INDEX : CPU_SCAN;
    if (engine->route == CPU_INDEX)
        keep_tower_order(engine, room);
}

void parapet_cpu_answer(cpu_engine *engine, const parapet_room *room, uint32_t first,
                        uint32_t end) {
    if (engine->route == CPU_BANDS) {
        first = engine->kernels->search_bands(room, &engine->bands, first, end);
        if (first < end)
            abandon_bands(engine, room);
    }
    if (engine->route == CPU_SCAN)
        engine->kernels->scan(room, first, end);
    else if (engine->route == CPU_INDEX)
        engine->kernels->search(room, &engine->index, engine->tower_order + first, end - first);
}
