/* Follows docs/protocol.md word for word, with no thought for speed. */
#include "tools/scene/plain.h"

#include <math.h>

#define GET(column, row, fallback) ((column) ? (column)[row] : (fallback))

typedef struct candidate {
    uint32_t critter;
    int priority;
    double score, distance_sq;
} candidate;

static uint64_t mix(uint64_t state) {
    state += 0x9E3779B97F4A7C15U;
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9U;
    state = (state ^ state >> 27) * 0x94D049BB133111EBU;
    return state ^ state >> 31;
}

static double score(const parapet_room *room, uint32_t t, uint32_t c, double distance_sq) {
    switch (GET(room->towers.policy, t, PARAPET_NEAREST)) {
    case PARAPET_FARTHEST:
        return -distance_sq;
    case PARAPET_FIRST:
        return -GET(room->critters.progress, c, 0);
    case PARAPET_LAST:
        return GET(room->critters.progress, c, 0);
    case PARAPET_STRONGEST:
        return -GET(room->critters.hp, c, 1);
    case PARAPET_WEAKEST:
        return GET(room->critters.hp, c, 1);
    case PARAPET_RANDOM:
        return (double)(mix(mix(mix(mix(room->seed) ^ room->tick) ^ t) ^ c) >> 32);
    default:
        return distance_sq;
    }
}

/* Critters come in order, so a full tie stays with the earlier one. */
static bool beats(const candidate *later, const candidate *earlier) {
    if (later->priority != earlier->priority)
        return later->priority > earlier->priority;
    if (later->score != earlier->score)
        return later->score < earlier->score;
    return later->distance_sq < earlier->distance_sq;
}

void plain_target(const parapet_room *room, uint32_t t, parapet_hit *hits) {
    const parapet_towers *towers = &room->towers;
    const parapet_critters *critters = &room->critters;
    candidate chosen[PARAPET_SHOTS_MAX + 1];
    uint32_t count = 0, shots = GET(towers->shots, t, 1);
    for (uint32_t c = 0; c < critters->count; c++) {
        double dx = (double)critters->x[c] - (double)towers->x[t];
        double dy = (double)critters->y[c] - (double)towers->y[t];
        double dz = (double)GET(critters->z, c, 0) - (double)GET(towers->z, t, 0);
        double distance_sq = (dx * dx + dy * dy) + dz * dz;
        double near = GET(towers->min_range, t, 0);
        double far = (double)GET(towers->range, t, INFINITY) + (double)GET(critters->radius, c, 0);
        if (distance_sq > far * far || distance_sq < near * near || GET(critters->hp, c, 1) <= 0 ||
            (GET(critters->layers, c, 1) & GET(towers->mask, t, UINT32_MAX)) == 0)
            continue;
        candidate next = {c, GET(critters->priority, c, 0), score(room, t, c, distance_sq),
                          distance_sq};
        uint32_t at = count;
        for (; at > 0 && beats(&next, &chosen[at - 1]); at--)
            chosen[at] = chosen[at - 1];
        chosen[at] = next;
        count += count < shots;
    }
    for (uint32_t i = 0; i < room->hits_per_tower; i++) {
        hits[i] = i < count ? (parapet_hit){chosen[i].critter, (float)sqrt(chosen[i].distance_sq)}
                            : (parapet_hit){PARAPET_NO_CRITTER, 0};
    }
}

bool plain_agrees(const parapet_room *room, uint32_t tower) {
    parapet_hit wanted[PARAPET_SHOTS_MAX];
    plain_target(room, tower, wanted);
    const parapet_hit *got = &room->hits[(size_t)tower * room->hits_per_tower];
    for (uint32_t i = 0; i < room->hits_per_tower; i++) {
        if (got[i].critter != wanted[i].critter || got[i].distance != wanted[i].distance)
            return false;
    }
    return true;
}
