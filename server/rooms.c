/* The table of rooms, and the count of the memory that they hold. */
#include "server/rooms.h"

#include <stdlib.h>

parapet_room_state *parapet_rooms_find(const parapet_rooms *rooms, const parapet_label *label) {
    parapet_room_state *room;
    HASH_FIND(hh, rooms->by_label, label, parapet_label_key_bytes(label), room);
    return room;
}

parapet_room_state *parapet_rooms_add(parapet_rooms *rooms, const parapet_label *label) {
    parapet_room_state *room = calloc(1, sizeof *room);
    if (!room)
        return NULL;
    room->label = *label;
    HASH_ADD(hh, rooms->by_label, label, parapet_label_key_bytes(label), room);
    if (!room->hh.tbl) {
        free(room);
        return NULL;
    }
    rooms->count++;
    rooms->bytes += sizeof *room;
    return room;
}

static void reweigh(parapet_rooms *rooms, size_t *part, size_t bytes) {
    rooms->bytes += bytes - *part;
    *part = bytes;
}

uint64_t parapet_rooms_advance(parapet_rooms *rooms, parapet_room_state *room,
                               parapet_message *tick) {
    if (tick->has_towers) {
        parapet_tower_list old = room->towers;
        room->towers = tick->towers;
        tick->towers = old;
        reweigh(rooms, &room->tower_bytes, parapet_tower_list_bytes(&room->towers));
    }
    uint64_t number = tick->has_tick ? tick->tick : room->next_tick;
    room->next_tick = number + 1;
    return number;
}

void parapet_rooms_weigh_locks(parapet_rooms *rooms, parapet_room_state *room) {
    reweigh(rooms, &room->lock_bytes, parapet_locks_bytes(&room->locks));
}

void parapet_rooms_detach(parapet_rooms *rooms, parapet_room_state *room) {
    HASH_DEL(rooms->by_label, room);
    rooms->count--;
}

void parapet_rooms_destroy_detached(parapet_rooms *rooms, parapet_room_state *room) {
    rooms->bytes -= sizeof *room + room->tower_bytes + room->lock_bytes;
    parapet_tower_list_release(&room->towers);
    parapet_locks_release(&room->locks);
    free(room);
}

void parapet_rooms_release(parapet_rooms *rooms) {
    parapet_room_state *room = rooms->by_label;
    HASH_CLEAR(hh, rooms->by_label);
    rooms->count = 0;
    while (room) {
        parapet_room_state *next = room->hh.next;
        parapet_rooms_destroy_detached(rooms, room);
        room = next;
    }
}
