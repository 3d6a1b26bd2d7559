/* What each locking tower of one room holds from tick to tick.
 *
 * The engine ranks without knowing of locks, and they are laid over its hits afterwards. So several
 * ticks of one room can share a batch, as long as their locks are applied in order. */
#ifndef PARAPET_SERVER_LOCKS_H
#define PARAPET_SERVER_LOCKS_H

#include "gpu/parapet.h"
#include "protocol/label.h"

typedef struct parapet_holdings {
    parapet_labels towers;   /* those that hold something, in id order */
    parapet_labels critters; /* their targets, tower after tower */
    parapet_buffer ends;     /* a uint32_t for each tower: where its targets end in `critters` */
} parapet_holdings;

/* All zeros holds nothing. */
typedef struct parapet_locks {
    parapet_holdings held, next;
    parapet_buffer kept;
} parapet_locks;

/* Who is who in one tick. Both lists are in id order. */
typedef struct parapet_roster {
    const parapet_labels *towers, *critters;
    const uint8_t *lock; /* 0 or 1 for each tower; NULL if none locks */
} parapet_roster;

/* Rewrites the hits that the engine gave, so that each locking tower keeps what it can, and
 * remembers the outcome. Call it for every tick of the room, in order. `kept` gets, for each tower,
 * how many of its first hits a lock kept, or NULL if no tower locks; that lasts until the next
 * call. False when memory runs out: the hits are then spoiled. */
bool parapet_locks_apply(parapet_locks *locks, const parapet_room *room,
                         const parapet_roster *roster, const uint8_t **kept);

void parapet_locks_release(parapet_locks *locks);
size_t parapet_locks_bytes(const parapet_locks *locks);

/* Rising integer ids as a list for a roster. It borrows them, and is not to be released. */
static inline parapet_labels parapet_labels_of_integers(const int64_t *ids, uint32_t count) {
    return (parapet_labels){.kind = PARAPET_LABEL_INTEGER,
                            .count = count,
                            .values = {.data = (char *)ids, .size = count * sizeof *ids}};
}

#endif
