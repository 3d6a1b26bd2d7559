#include "tools/bench/trial.h"

#include "gpu/sizes.h"
#include "tools/scene/plain.h"

#include <stdlib.h>

/* Towers from every input, up to so many pairs in all, are checked against the plain loop. */
enum { CHECKED_PAIRS = 1 << 25 };

const contender cpu_contender = {"cpu", PARAPET_ENGINE_CPU, PARAPET_SIMD_AVX512, false};
const contender cuda_contender = {"cuda", PARAPET_ENGINE_CUDA, PARAPET_SIMD_AVX512, true};
const contender unpinned_contender = {"cuda, unpinned", PARAPET_ENGINE_CUDA, PARAPET_SIMD_AVX512,
                                      false};

typedef struct trial {
    bench *owner;
    parapet_engine *engine;
    const workload *work;
} trial;

static bool target_input(void *context, size_t turn) {
    const trial *self = context;
    parapet_status status =
        parapet_target(self->engine, workload_input(self->work, turn), self->work->shape.rooms);
    return status == PARAPET_OK || FAIL(self->owner->trouble, "%s %s", parapet_status_text(status),
                                        parapet_engine_describe(self->engine)->last_fault);
}

static bool check_input(trial *self, size_t turn, const char *who) {
    const scene *shape = &self->work->shape;
    const parapet_room *rooms = workload_input(self->work, turn);
    for (uint32_t i = 0; i < shape->rooms; i++)
        memset(rooms[i].hits, 0xA5, room_hit_bytes(&rooms[i]));
    if (!target_input(self, turn))
        return false;
    size_t towers = (size_t)shape->rooms * shape->towers;
    size_t stride = groups_of(CHECKED_PAIRS, towers * shape->critters * self->work->inputs) | 1;
    for (size_t i = turn % stride; i < towers; i += stride) {
        if (!plain_agrees(&rooms[i / shape->towers], i % shape->towers))
            return FAIL_ANSWER(self->owner, "%s is wrong on %s: input %zu, tower %zu", who,
                               shape->name, turn, i);
    }
    return true;
}

static uint64_t hash_hits(const workload *work) {
    uint64_t hash = 1;
    for (size_t i = 0; i < (size_t)work->inputs * work->shape.rooms; i++) {
        const parapet_room *room = &work->rooms[i];
        const parapet_hit *end = room_hits_of(room, room->towers.count);
        for (const parapet_hit *hit = room->hits; hit < end; hit++)
            hash = rule_mix(hash ^ hit->critter ^ (uint64_t)rule_ordered(hit->distance) << 32);
    }
    return hash;
}

static bool check_inputs(trial *self, uint64_t *agreed_hash, const char *who) {
    for (size_t turn = 0; turn < self->work->inputs; turn++) {
        if (!check_input(self, turn, who))
            return false;
    }
    uint64_t hash = hash_hits(self->work);
    *agreed_hash = *agreed_hash ? *agreed_hash : hash;
    return hash == *agreed_hash ||
           FAIL_ANSWER(self->owner, "%s and the engine before it differ on %s", who,
                       self->work->shape.name);
}

bool trial_run(const table *results, const char *row, const char *column, const contender *who,
               workload *work) {
    trial self = {.owner = results->owner, .work = work};
    if (who->kind != PARAPET_ENGINE_CPU && !self.owner->has_gpu)
        return true;
    parapet_engine_config config = {.kind = who->kind, .simd_max = who->simd_max};
    parapet_status status = parapet_engine_create(&config, &self.engine);
    if (status != PARAPET_OK)
        return FAIL(self.owner->trouble, "%s: %s", who->name, parapet_status_text(status));

    workload pinned = {0};
    bool good = !who->pinned || workload_copy_for(self.engine, work, &pinned) ||
                FAIL_MEMORY(self.owner->trouble);
    self.work = who->pinned ? &pinned : work;
    timing taken;
    good = good && check_inputs(&self, &work->hits_hash, who->name) &&
           time_runs(self.owner->seconds, target_input, &self, &taken);
    if (good)
        table_put_timing(results, row, column, taken);
    free(pinned.rooms);
    parapet_engine_destroy(self.engine);
    return good;
}
