/* One client's rooms, by label, and what each remembers between ticks. */
#ifndef PARAPET_SERVER_ROOMS_H
#define PARAPET_SERVER_ROOMS_H

#include "protocol/message.h"
#include "server/locks.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct parapet_room_state {
    parapet_label label;
    parapet_tower_list towers; /* as of the last tick admitted */
    uint64_t next_tick;
    parapet_locks locks; /* as of the last tick answered */
    size_t tower_bytes, lock_bytes;
    UT_hash_handle hh;
} parapet_room_state;

/* All zeros has no rooms. */
typedef struct parapet_rooms {
    parapet_room_state *by_label;
    uint32_t count;
    size_t bytes; /* detached rooms count until they are destroyed */
} parapet_rooms;

parapet_room_state *parapet_rooms_find(const parapet_rooms *rooms, const parapet_label *label);

/* NULL when memory runs out. */
parapet_room_state *parapet_rooms_add(parapet_rooms *rooms, const parapet_label *label);

/* Moves the room on by one checked tick, and returns that tick's number. New towers are swapped in,
 * so the old ones live on in the message: earlier ticks, which are answered before this one, may go
 * on reading them. */
uint64_t parapet_rooms_advance(parapet_rooms *rooms, parapet_room_state *room,
                               parapet_message *tick);

/* Brings `bytes` up to date after the room's locks were applied. */
void parapet_rooms_weigh_locks(parapet_rooms *rooms, parapet_room_state *room);

/* A detached room is no longer found, but lasts until it is destroyed. */
void parapet_rooms_detach(parapet_rooms *rooms, parapet_room_state *room);
void parapet_rooms_destroy_detached(parapet_rooms *rooms, parapet_room_state *room);

void parapet_rooms_release(parapet_rooms *rooms);

#endif
