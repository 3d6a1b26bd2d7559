/* Lays a room's locks over the engine's ranking. */
#include "server/locks.h"

#include <string.h>

typedef struct choice {
    parapet_hit hits[PARAPET_SHOTS_MAX];
    uint32_t count, wanted;
} choice;

static void keep_eligible(choice *chosen, const parapet_holdings *held, const parapet_room *room,
                          const parapet_roster *roster, uint32_t tower) {
    uint32_t holder;
    if (!parapet_labels_find(&held->towers, roster->towers, tower, &holder))
        return;
    const uint32_t *ends = (const uint32_t *)held->ends.data;
    uint32_t target = holder ? ends[holder - 1] : 0;
    for (; target < ends[holder] && chosen->count < chosen->wanted; target++) {
        uint32_t critter;
        if (!parapet_labels_find(roster->critters, &held->critters, target, &critter))
            continue;
        parapet_verdict verdict = parapet_judge(room, tower, critter);
        if (verdict.eligibility == PARAPET_ELIGIBLE)
            chosen->hits[chosen->count++] = (parapet_hit){critter, verdict.distance};
    }
}

static void fill_by_rank(choice *chosen, const parapet_hit *ranked) {
    uint32_t kept = chosen->count;
    for (; chosen->count < chosen->wanted && ranked->critter != PARAPET_NO_CRITTER; ranked++) {
        uint32_t twin = 0;
        while (twin < kept && chosen->hits[twin].critter != ranked->critter)
            twin++;
        if (twin == kept)
            chosen->hits[chosen->count++] = *ranked;
    }
}

static bool remember(parapet_holdings *next, const choice *chosen, const parapet_roster *roster,
                     uint32_t tower) {
    for (uint32_t i = 0; i < chosen->count; i++)
        if (!parapet_labels_append(&next->critters, roster->critters, chosen->hits[i].critter))
            return false;
    uint32_t end = next->critters.count;
    return parapet_labels_append(&next->towers, roster->towers, tower) &&
           parapet_buffer_append(&next->ends, &end, sizeof end);
}

static bool apply_to_tower(parapet_locks *locks, const parapet_room *room,
                           const parapet_roster *roster, uint32_t tower) {
    parapet_hit *row = room->hits + (size_t)tower * room->hits_per_tower;
    if (row->critter == PARAPET_NO_CRITTER)
        return true;
    choice chosen = {.wanted = room->towers.shots ? room->towers.shots[tower] : 1};
    keep_eligible(&chosen, &locks->held, room, roster, tower);
    locks->kept.data[tower] = (char)chosen.count;
    fill_by_rank(&chosen, row);
    /* The row keeps its length, since all that a lock keeps was eligible for the ranking too. */
    memcpy(row, chosen.hits, chosen.count * sizeof *row);
    return remember(&locks->next, &chosen, roster, tower);
}

static void clear_holdings(parapet_holdings *holdings) {
    parapet_labels_clear(&holdings->towers);
    parapet_labels_clear(&holdings->critters);
    holdings->ends.size = 0;
}

bool parapet_locks_apply(parapet_locks *locks, const parapet_room *room,
                         const parapet_roster *roster, const uint8_t **kept) {
    *kept = NULL;
    if (!roster->lock) {
        if (locks->kept.data)
            parapet_locks_release(locks);
        return true;
    }
    if (!parapet_buffer_reserve(&locks->kept, room->towers.count))
        return false;
    memset(locks->kept.data, 0, room->towers.count);
    clear_holdings(&locks->next);
    for (uint32_t tower = 0; tower < room->towers.count; tower++)
        if (roster->lock[tower] && !apply_to_tower(locks, room, roster, tower))
            return false;
    parapet_holdings before = locks->held;
    locks->held = locks->next;
    locks->next = before;
    *kept = (const uint8_t *)locks->kept.data;
    return true;
}

static void release_holdings(parapet_holdings *holdings) {
    parapet_labels_release(&holdings->towers);
    parapet_labels_release(&holdings->critters);
    parapet_buffer_release(&holdings->ends);
}

void parapet_locks_release(parapet_locks *locks) {
    release_holdings(&locks->held);
    release_holdings(&locks->next);
    parapet_buffer_release(&locks->kept);
}

static size_t holdings_bytes(const parapet_holdings *holdings) {
    return parapet_labels_bytes(&holdings->towers) + parapet_labels_bytes(&holdings->critters) +
           holdings->ends.capacity;
}

size_t parapet_locks_bytes(const parapet_locks *locks) {
    if (!locks->kept.data)
        return 0;
    return holdings_bytes(&locks->held) + holdings_bytes(&locks->next) + locks->kept.capacity;
}
