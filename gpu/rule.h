/* The targeting rule, as both nvcc and the C compiler read it: who is eligible, and how they rank.
 *
 * A rank is a 128-bit key, and the least wins, so every policy is the same minimum and no order of
 * evaluation can change a winner. From the top bit down:
 *
 *     8  127 - priority
 *    32  the policy's score; 0 for nearest and farthest
 *    64  the bits of the squared distance, a double; inverted for farthest
 *    24  the critter's place
 */
#ifndef PARAPET_RULE_H
#define PARAPET_RULE_H

#include "gpu/parapet.h"

#include <math.h>
#include <string.h>

#ifdef __CUDACC__
#define ALWAYS_INLINE static __host__ __device__ __forceinline__
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

#define VALUE_OR(column, row, fallback) ((column) ? (column)[row] : (fallback))

enum { RANK_PLACE_BITS = 24, RANK_PLACE_MASK = (1 << RANK_PLACE_BITS) - 1 };

typedef struct rule_tower {
    float x, y, z, range, min_range;
    uint32_t mask, policy, shots;
    uint64_t shuffle; /* what `random` draws from */
} rule_tower;

typedef struct rule_critter {
    float x, y, z, hp, progress, radius;
    uint32_t layers;
    int32_t priority;
    uint32_t place;
} rule_critter;

/* SplitMix64. */
ALWAYS_INLINE uint64_t rule_mix(uint64_t state) {
    uint64_t bits = state + 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

/* A plain room has only x, y and range, and one hit a tower. Engines have a variant for it. */
ALWAYS_INLINE bool rule_room_is_plain(const parapet_room *room) {
    const parapet_towers *t = &room->towers;
    const parapet_critters *c = &room->critters;
    uintptr_t extras = (uintptr_t)t->z | (uintptr_t)t->min_range | (uintptr_t)t->mask |
                       (uintptr_t)t->policy | (uintptr_t)t->shots | (uintptr_t)c->z |
                       (uintptr_t)c->hp | (uintptr_t)c->progress | (uintptr_t)c->radius |
                       (uintptr_t)c->layers | (uintptr_t)c->priority;
    return !extras && room->hits_per_tower == 1;
}

ALWAYS_INLINE rule_tower rule_plain_tower(float x, float y, float range) {
    rule_tower tower = {x, y, 0, range, 0, UINT32_MAX, PARAPET_NEAREST, 1, 0};
    return tower;
}

/* Here and below, a constant `plain` lets the compiler drop what a plain room cannot have. */
ALWAYS_INLINE rule_tower rule_tower_at(const parapet_room *room, uint32_t row, bool plain) {
    const parapet_towers *towers = &room->towers;
    rule_tower tower =
        rule_plain_tower(towers->x[row], towers->y[row], VALUE_OR(towers->range, row, INFINITY));
    if (plain)
        return tower;
    tower.z = VALUE_OR(towers->z, row, tower.z);
    tower.min_range = VALUE_OR(towers->min_range, row, tower.min_range);
    tower.mask = VALUE_OR(towers->mask, row, tower.mask);
    tower.policy = VALUE_OR(towers->policy, row, tower.policy);
    tower.shots = VALUE_OR(towers->shots, row, tower.shots);
    if (tower.shots > room->hits_per_tower)
        tower.shots = room->hits_per_tower;
    if (tower.policy == PARAPET_RANDOM)
        tower.shuffle = rule_mix(rule_mix(rule_mix(room->seed) ^ room->tick) ^ row);
    return tower;
}

ALWAYS_INLINE rule_critter rule_plain_critter(float x, float y, uint32_t place) {
    rule_critter critter = {x, y, 0, 1, 0, 0, 1, 0, place};
    return critter;
}

ALWAYS_INLINE rule_critter rule_critter_at(const parapet_critters *critters, uint32_t row,
                                           uint32_t place, bool plain) {
    rule_critter critter = rule_plain_critter(critters->x[row], critters->y[row], place);
    if (plain)
        return critter;
    critter.z = VALUE_OR(critters->z, row, critter.z);
    critter.hp = VALUE_OR(critters->hp, row, critter.hp);
    critter.progress = VALUE_OR(critters->progress, row, critter.progress);
    critter.radius = VALUE_OR(critters->radius, row, critter.radius);
    critter.layers = VALUE_OR(critters->layers, row, critter.layers);
    critter.priority = VALUE_OR(critters->priority, row, critter.priority);
    return critter;
}

ALWAYS_INLINE double rule_distance_sq(const rule_tower *tower, float x, float y, float z,
                                      bool plain) {
    double dx = (double)x - tower->x, dy = (double)y - tower->y, dz = (double)z - tower->z;
    return plain ? dx * dx + dy * dy : (dx * dx + dy * dy) + dz * dz;
}

/* For one critter the two distances are the same; for a group they are the least and greatest. */
ALWAYS_INLINE parapet_eligibility rule_eligibility(const rule_tower *tower,
                                                   const rule_critter *critter, double near_sq,
                                                   double far_sq) {
    double reach = (double)tower->range + critter->radius;
    if (critter->hp <= 0)
        return PARAPET_DEAD;
    if (!(critter->layers & tower->mask))
        return PARAPET_WRONG_LAYER;
    if (tower->min_range > 0 && far_sq < (double)tower->min_range * tower->min_range)
        return PARAPET_TOO_CLOSE;
    return near_sq <= reach * reach ? PARAPET_ELIGIBLE : PARAPET_TOO_FAR;
}

/* An integer that orders as the float does. Adding 0 turns -0 into 0. */
ALWAYS_INLINE uint32_t rule_ordered(float value) {
    uint32_t bits;
    value += 0.0F;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0U - (bits >> 31)) | 0x80000000U);
}

ALWAYS_INLINE bool rule_scores_progress(uint32_t policy) {
    return policy == PARAPET_FIRST || policy == PARAPET_LAST;
}

ALWAYS_INLINE bool rule_scores_hp(uint32_t policy) {
    return policy == PARAPET_STRONGEST || policy == PARAPET_WEAKEST;
}

ALWAYS_INLINE bool rule_wants_greatest(uint32_t policy) {
    return policy == PARAPET_FIRST || policy == PARAPET_STRONGEST;
}

ALWAYS_INLINE uint32_t rule_value_score(uint32_t policy, float value) {
    return rule_ordered(value) ^ (rule_wants_greatest(policy) ? UINT32_MAX : 0);
}

ALWAYS_INLINE uint32_t rule_random_score(uint64_t shuffle, uint32_t place) {
    return (uint32_t)(rule_mix(shuffle ^ place) >> 32);
}

ALWAYS_INLINE uint32_t rule_score(const rule_tower *tower, const rule_critter *critter) {
    if (rule_scores_progress(tower->policy))
        return rule_value_score(tower->policy, critter->progress);
    if (rule_scores_hp(tower->policy))
        return rule_value_score(tower->policy, critter->hp);
    return tower->policy == PARAPET_RANDOM ? rule_random_score(tower->shuffle, critter->place) : 0;
}

ALWAYS_INLINE uint64_t rank_distance_flip(const rule_tower *tower) {
    return tower->policy == PARAPET_FARTHEST ? UINT64_MAX : 0;
}

ALWAYS_INLINE parapet_rank rank_make(const rule_tower *tower, const rule_critter *critter,
                                     uint32_t score, double distance_sq) {
    uint64_t distance;
    memcpy(&distance, &distance_sq, sizeof distance);
    distance ^= rank_distance_flip(tower);
    uint64_t priority = 127U - (uint32_t)critter->priority;
    parapet_rank rank = {priority << 56 | (uint64_t)score << 24 | distance >> 40,
                         distance << RANK_PLACE_BITS | critter->place};
    return rank;
}

/* Loses to every critter, since none has the last place. */
ALWAYS_INLINE parapet_rank rank_none(void) {
    parapet_rank rank = {UINT64_MAX, UINT64_MAX};
    return rank;
}

ALWAYS_INLINE bool rank_before(parapet_rank a, parapet_rank b) {
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}

ALWAYS_INLINE uint32_t rank_place(parapet_rank rank) {
    return (uint32_t)rank.low & RANK_PLACE_MASK;
}

ALWAYS_INLINE bool rank_is_none(parapet_rank rank) {
    return rank_place(rank) == RANK_PLACE_MASK;
}

ALWAYS_INLINE int32_t rank_priority(parapet_rank rank) {
    return 127 - (int32_t)(rank.high >> 56);
}

ALWAYS_INLINE uint32_t rank_score(parapet_rank rank) {
    return (uint32_t)(rank.high >> 24);
}

ALWAYS_INLINE uint64_t rank_distance_bits(parapet_rank rank) {
    return rank.high << 40 | rank.low >> RANK_PLACE_BITS;
}

ALWAYS_INLINE double rank_distance_sq(const rule_tower *tower, parapet_rank rank) {
    uint64_t bits = rank_distance_bits(rank) ^ rank_distance_flip(tower);
    double distance_sq;
    memcpy(&distance_sq, &bits, sizeof distance_sq);
    return distance_sq;
}

ALWAYS_INLINE parapet_hit rank_hit(const rule_tower *tower, parapet_rank rank) {
    parapet_hit hit = {PARAPET_NO_CRITTER, 0};
    if (!rank_is_none(rank)) {
        hit.critter = rank_place(rank);
        hit.distance = (float)sqrt(rank_distance_sq(tower, rank));
    }
    return hit;
}

/* The rank of a critter at that distance, or none if it is not eligible. */
ALWAYS_INLINE parapet_rank rule_rank_at(const rule_tower *tower, const rule_critter *critter,
                                        double distance_sq) {
    if (rule_eligibility(tower, critter, distance_sq, distance_sq) != PARAPET_ELIGIBLE)
        return rank_none();
    return rank_make(tower, critter, rule_score(tower, critter), distance_sq);
}

ALWAYS_INLINE parapet_rank rule_rank(const rule_tower *tower, const rule_critter *critter,
                                     bool plain) {
    return rule_rank_at(tower, critter,
                        rule_distance_sq(tower, critter->x, critter->y, critter->z, plain));
}

#endif
