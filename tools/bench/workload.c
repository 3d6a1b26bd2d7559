#include "tools/bench/workload.h"

#include "gpu/sizes.h"

#include <stdlib.h>

enum { INPUTS_MIN = 3, INPUTS_MAX = 128, INPUT_CRITTERS = 1 << 19, LINE_BYTES = 128 };

/* With no memory, it only counts. */
static void *take(workload *self, bool wanted, size_t bytes) {
    if (!wanted)
        return NULL;
    char *column = self->memory ? self->memory + self->bytes : NULL;
    self->bytes += round_up(bytes, LINE_BYTES);
    return column;
}

static void lay_out(workload *self, const variation *change) {
    size_t towers = self->shape.towers, critters = self->shape.critters;
    size_t room_count = (size_t)self->inputs * self->shape.rooms;
    bool with_hp = change->with_hp || rule_scores_hp(change->policy);
    self->bytes = 0;
    for (size_t i = 0; i < room_count; i++) {
        parapet_room *room = &self->rooms[i];
        *room = (parapet_room){.towers.count = towers, .critters.count = critters, .tick = i};
        room->hits_per_tower = change->shots ? change->shots : 1;
        room->towers.x = take(self, true, towers * sizeof(float));
        room->towers.y = take(self, true, towers * sizeof(float));
        room->towers.range = take(self, true, towers * sizeof(float));
        room->towers.policy = take(self, change->policy != PARAPET_NEAREST, towers);
        room->towers.shots = take(self, change->shots > 0, towers);
        room->critters.x = take(self, true, critters * sizeof(float));
        room->critters.y = take(self, true, critters * sizeof(float));
        room->critters.hp = take(self, with_hp, critters * sizeof(float));
        room->critters.progress =
            take(self, rule_scores_progress(change->policy), critters * sizeof(float));
        room->critters.radius = take(self, change->giant_radius, critters * sizeof(float));
    }
    for (size_t i = 0; i < room_count; i++)
        self->rooms[i].hits = take(self, true, room_hit_bytes(&self->rooms[i]));
}

static void fill_towers(const parapet_towers *towers, const scene *shape, const variation *change,
                        uint64_t *generator) {
    float *x = (float *)towers->x;
    scene_place_towers(shape, generator, x, (float *)towers->y);
    for (uint32_t i = 0; i < towers->count; i++) {
        ((float *)towers->range)[i] = change->unlimited ? INFINITY : shape->range;
        x[i] += change->far_towers ? 1e6F : 0;
    }
    if (towers->policy)
        memset((uint8_t *)towers->policy, change->policy, towers->count);
    if (towers->shots)
        memset((uint8_t *)towers->shots, change->shots, towers->count);
}

static void fill_critters(const parapet_critters *critters, const scene *shape, scene_layout layout,
                          const variation *change, uint64_t *generator) {
    float *x = (float *)critters->x, *y = (float *)critters->y;
    float middle = (float)scene_side(shape) / 2;
    scene_place_critters(shape, layout, generator, x, y);
    for (uint32_t i = 0; i < critters->count; i++) {
        bool special = i == critters->count / 2;
        if (critters->hp)
            ((float *)critters->hp)[i] = (float)(1 + scene_random_bits(generator) % 100);
        if (critters->hp && change->some_dead && i % 10 == 0)
            ((float *)critters->hp)[i] = 0;
        if (critters->progress)
            ((float *)critters->progress)[i] = x[i];
        if (critters->radius)
            ((float *)critters->radius)[i] = special ? 1e6F : 0.5F;
        if (change->crowd == CROWD_STACK)
            x[i] = middle;
        if (change->crowd == CROWD_STACK || change->crowd == CROWD_LINE)
            y[i] = middle;
        if ((change->crowd == CROWD_OUTLIER && special) ||
            (change->crowd == CROWD_TWO_ARENAS && i % 2))
            x[i] += 1e7F, y[i] -= 1e7F;
    }
}

bool workload_make(workload *self, const scene *shape, scene_layout layout, const variation *change,
                   uint64_t seed) {
    size_t inputs = INPUT_CRITTERS / ((size_t)shape->rooms * shape->critters);
    inputs = inputs < INPUTS_MIN ? INPUTS_MIN : lesser(inputs, INPUTS_MAX);
    *self = (workload){.shape = *shape, .inputs = inputs};
    self->rooms = calloc(inputs * shape->rooms, sizeof *self->rooms);
    if (!self->rooms)
        return false;
    lay_out(self, change);
    self->memory = aligned_alloc(LINE_BYTES, self->bytes + LINE_BYTES);
    if (!self->memory)
        return false;
    lay_out(self, change);
    for (size_t i = 0; i < inputs * shape->rooms; i++) {
        fill_towers(&self->rooms[i].towers, shape, change, &seed);
        fill_critters(&self->rooms[i].critters, shape, layout, change, &seed);
    }
    return true;
}

void workload_release(workload *self) {
    free(self->rooms);
    free(self->memory);
}

bool workload_copy_for(parapet_engine *engine, const workload *from, workload *copy) {
    size_t room_count = (size_t)from->inputs * from->shape.rooms;
    *copy = *from;
    copy->memory = parapet_engine_alloc(engine, from->bytes);
    copy->rooms = calloc(room_count, sizeof *copy->rooms);
    if (!copy->memory || !copy->rooms)
        return false;
    memcpy(copy->memory, from->memory, from->bytes);
    for (size_t i = 0; i < room_count; i++) {
        parapet_room *room = &copy->rooms[i];
        *room = from->rooms[i];
#define MOVE(column)                                                                               \
    ((column) = (column) ? (void *)(copy->memory + ((const char *)(column)-from->memory)) : NULL)
        MOVE(room->towers.x), MOVE(room->towers.y), MOVE(room->towers.range);
        MOVE(room->towers.policy), MOVE(room->towers.shots), MOVE(room->hits);
        MOVE(room->critters.x), MOVE(room->critters.y), MOVE(room->critters.hp);
        MOVE(room->critters.progress), MOVE(room->critters.radius);
    }
    return true;
}
