/* Arithmetic on counts and sizes, and their limits. */
#ifndef PARAPET_SIZES_H
#define PARAPET_SIZES_H

#include "gpu/rule.h"

ALWAYS_INLINE size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

ALWAYS_INLINE size_t groups_of(size_t size, size_t count) {
    return (count + size - 1) / size;
}

ALWAYS_INLINE size_t round_up(size_t count, size_t multiple) {
    return groups_of(multiple, count) * multiple;
}

ALWAYS_INLINE uint64_t room_pairs(const parapet_room *room) {
    return (uint64_t)room->towers.count * room->critters.count;
}

ALWAYS_INLINE size_t room_hit_bytes(const parapet_room *room) {
    return (size_t)room->towers.count * room->hits_per_tower * sizeof(parapet_hit);
}

ALWAYS_INLINE parapet_hit *room_hits_of(const parapet_room *room, uint32_t tower) {
    return &room->hits[(size_t)tower * room->hits_per_tower];
}

ALWAYS_INLINE bool room_is_valid(const parapet_room *room) {
    const parapet_towers *towers = &room->towers;
    const parapet_critters *critters = &room->critters;
    return towers->count <= PARAPET_TOWERS_MAX && critters->count <= PARAPET_CRITTERS_MAX &&
           room->hits_per_tower >= 1 && room->hits_per_tower <= PARAPET_SHOTS_MAX &&
           (!towers->count || (towers->x && towers->y && room->hits)) &&
           (!critters->count || (critters->x && critters->y));
}

#endif
