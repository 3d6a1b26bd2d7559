/* The engine's entry points, over a loop of all pairs. */
#include "gpu/rule.h"

#include <stdlib.h>

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;
struct parapet_engine {
    parapet_engine_info info;
    parapet_room room;
    uint32_t next;
    block *blocks;
};

parapet_engine_config parapet_engine_config_default(void) {
    return (parapet_engine_config){.kind = PARAPET_ENGINE_AUTO, .simd_max = PARAPET_SIMD_AVX512};
}
const char *parapet_gpu_problem(int device) {
    (void)device;
    return "this build has no CUDA";
}
parapet_status parapet_engine_create(const parapet_engine_config *config, parapet_engine **engine) {
    if (config->kind == PARAPET_ENGINE_CUDA)
        return PARAPET_NO_GPU;
    *engine = calloc(1, sizeof **engine);
    if (!*engine)
        return PARAPET_OUT_OF_MEMORY;
    (*engine)->info =
        (parapet_engine_info){.description = "cpu (baseline): this build has no CUDA"};
    return PARAPET_OK;
}
void parapet_engine_destroy(parapet_engine *engine) {
    for (block *b; engine && (b = engine->blocks); free(b))
        engine->blocks = b->next;
    free(engine);
}
const parapet_engine_info *parapet_engine_describe(const parapet_engine *engine) {
    return &engine->info;
}
void parapet_engine_trim(parapet_engine *engine) {
    engine->room = (parapet_room){0};
    engine->next = 0;
}
void *parapet_engine_alloc(parapet_engine *engine, size_t bytes) {
    block *b = malloc(sizeof *b + bytes);
    if (!b)
        return NULL;
    b->next = engine->blocks;
    engine->blocks = b;
    return b->data;
}
static void target_tower(const parapet_room *room, uint32_t row) {
    rule_tower tower = rule_tower_at(room, row, false);
    parapet_rank best[PARAPET_SHOTS_MAX];
    memset(best, 0xFF, sizeof best);
    for (uint32_t i = 0; i < room->critters.count; i++) {
        rule_critter critter = rule_critter_at(&room->critters, i, i, false);
        parapet_rank rank = rule_rank(&tower, &critter, false);
        for (uint32_t s = 0; s < tower.shots && !rank_is_none(rank); s++)
            if (rank_before(rank, best[s])) {
                parapet_rank out = best[s];
                best[s] = rank;
                rank = out;
            }
    }
    for (uint32_t s = 0; s < room->hits_per_tower; s++)
        room->hits[(size_t)row * room->hits_per_tower + s] = rank_hit(&tower, best[s]);
}
parapet_status parapet_target(parapet_engine *engine, const parapet_room *rooms,
                              size_t room_count) {
    parapet_engine_trim(engine);
    for (size_t r = 0; r < room_count; r++)
        for (uint32_t t = 0; t < rooms[r].towers.count; t++)
            target_tower(&rooms[r], t);
    return PARAPET_OK;
}
parapet_status parapet_prepare(parapet_engine *engine, const parapet_room *room) {
    engine->room = *room;
    engine->next = 0;
    return PARAPET_OK;
}
parapet_status parapet_target_slice(parapet_engine *engine, uint32_t *towers_left) {
    if (engine->next < engine->room.towers.count)
        target_tower(&engine->room, engine->next++);
    *towers_left = engine->room.towers.count - engine->next;
    return PARAPET_OK;
}
uint64_t parapet_estimate_cpu_ns(const parapet_room *room) {
    return (uint64_t)room->towers.count * room->critters.count / 8;
}
