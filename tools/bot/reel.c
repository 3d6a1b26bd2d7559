#include "tools/bot/reel.h"

#include "tools/bot/oracle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A scene with more critters than this gets only two frames, to save memory and time. */
enum { SMALL_SCENE_CRITTERS_MAX = 100000 };

typedef struct studio {
    const scene *shape;
    bool packed;
    parapet_engine *oracle;
    float *tower_x, *tower_y, *range, *x, *y;
    client_tick tick;
    referee judge;
} studio;

static bool shoot_frame(studio *set, reel_frame *frame) {
    set->tick.has_towers = true;
    if (!client_tick_encode(&set->tick, set->packed, &frame->opening))
        return false;
    set->tick.has_towers = false;
    return client_tick_encode(&set->tick, set->packed, &frame->ticks) &&
           (!set->oracle || oracle_answer(set->oracle, &set->judge, &set->tick, &frame->replies));
}

static bool shoot_room(studio *set, reel *film, uint64_t *generator) {
    scene_place_towers(set->shape, generator, set->tower_x, set->tower_y);
    scene_round_positions(set->tower_x, set->tower_y, set->shape->towers);
    for (uint32_t i = 0; i < film->frame_count; i++) {
        scene_place_critters(set->shape, SCENE_LANES, generator, set->x, set->y);
        scene_round_positions(set->x, set->y, set->shape->critters);
        set->tick.tick = i;
        if (!shoot_frame(set, &film->frames[i]))
            return false;
    }
    return true;
}

/* No scene has more towers than critters, so one list of ids serves both. */
static void furnish(studio *set, float *columns, int64_t *ids) {
    uint32_t towers = set->shape->towers, critters = set->shape->critters;
    set->tower_x = columns;
    set->tower_y = set->tower_x + towers;
    set->range = set->tower_y + towers;
    set->x = set->range + towers;
    set->y = set->x + critters;
    for (uint32_t i = 0; i < towers; i++)
        set->range[i] = set->shape->range;
    for (uint32_t i = 0; i < critters; i++)
        ids[i] = i;
    set->tick = (client_tick){.towers = {.count = towers,
                                         .x = set->tower_x,
                                         .y = set->tower_y,
                                         .range = isinf(set->shape->range) ? NULL : set->range},
                              .critters = {.count = critters, .x = set->x, .y = set->y},
                              .tower_ids = ids,
                              .critter_ids = ids};
}

bool reel_make(reel *film, const scene *shape, uint64_t seed, bool packed, parapet_engine *oracle) {
    bool is_small = shape->rooms * shape->critters <= SMALL_SCENE_CRITTERS_MAX;
    film->frame_count = is_small ? REEL_FRAMES_MAX : 2;
    studio set = {.shape = shape, .packed = packed, .oracle = oracle};
    float *columns = calloc(3 * shape->towers + 2 * shape->critters, sizeof *columns);
    int64_t *ids = calloc(shape->critters, sizeof *ids);
    bool made = columns && ids;
    if (made)
        furnish(&set, columns, ids);
    char name[64];
    set.tick.room = shape->rooms > 1 ? name : shape->name;
    for (uint32_t room = 0; made && room < shape->rooms; room++) {
        snprintf(name, sizeof name, "%s-%u", shape->name, room);
        made = shoot_room(&set, film, &seed);
    }
    referee_release(&set.judge);
    free(columns);
    free(ids);
    return made;
}

void reel_release(reel *film) {
    for (uint32_t i = 0; i < film->frame_count; i++) {
        parapet_buffer_release(&film->frames[i].opening);
        parapet_buffer_release(&film->frames[i].ticks);
        parapet_buffer_release(&film->frames[i].replies);
    }
}
