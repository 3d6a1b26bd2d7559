/* A room's name is given as the text of its JSON, so an integer keeps all of its digits. */
#include "server/web/listing.h"

#include "server/connection.h"

#include <libwebsockets.h>

/* So that a connection with thousands of rooms does not hide the others. */
enum { ROOMS_A_CONNECTION_MAX = 32 };

static bool add_total(cJSON *listing, const char *name, const parapet_commons *commons,
                      parapet_counter first, parapet_counter last) {
    uint64_t total = parapet_counters_sum(commons->counters, first, last - first + 1);
    return cJSON_AddNumberToObject(listing, name, (double)total);
}

cJSON *parapet_listing_create(const parapet_commons *commons) {
    cJSON *listing = cJSON_CreateObject();
    bool has_gpu = parapet_counters_sum(commons->counters, PARAPET_COUNT_GPU_IN_USE, 1);
    if (cJSON_AddStringToObject(listing, "engine", has_gpu ? "cuda" : "cpu") &&
        cJSON_AddNumberToObject(listing, "game_port", commons->port) &&
        cJSON_AddNumberToObject(listing, "clock_ns", (double)parapet_clock_ns()) &&
        add_total(listing, "ticks", commons, PARAPET_COUNT_CPU_TICKS, PARAPET_COUNT_CUDA_TICKS) &&
        add_total(listing, "tick_ns", commons, PARAPET_COUNT_READ_NS, PARAPET_COUNT_REPLY_NS) &&
        add_total(listing, "room_count", commons, PARAPET_COUNT_ROOMS, PARAPET_COUNT_ROOMS) &&
        cJSON_AddArrayToObject(listing, "rooms"))
        return listing;
    cJSON_Delete(listing);
    return NULL;
}

static bool add_room(cJSON *rooms, uint64_t connection, const parapet_room_state *room) {
    char name[PARAPET_LABEL_JSON_BYTES], key[2 * sizeof room->label + 1];
    parapet_label_format(&room->label, name);
    for (size_t i = 0; i < parapet_label_key_bytes(&room->label); i++)
        snprintf(key + 2 * i, 3, "%02x", ((const uint8_t *)&room->label)[i]);
    cJSON *entry = cJSON_CreateObject();
    return cJSON_AddItemToArray(rooms, entry) &&
           cJSON_AddNumberToObject(entry, "connection", (double)connection) &&
           cJSON_AddStringToObject(entry, "name", name) &&
           cJSON_AddStringToObject(entry, "key", key) &&
           cJSON_AddNumberToObject(entry, "towers", room->towers.columns.count);
}

bool parapet_listing_add(cJSON *listing, const parapet_loop *loop, unsigned rooms_max) {
    cJSON *rooms = cJSON_GetObjectItemCaseSensitive(listing, "rooms");
    const parapet_connection *oldest = loop->connections, *each = oldest;
    for (unsigned added = 0; oldest && added < rooms_max;) {
        each = each->prev;
        const parapet_room_state *room = each->link ? each->session.rooms.by_label : NULL;
        for (unsigned i = 0; room && i < ROOMS_A_CONNECTION_MAX; i++, added++, room = room->hh.next)
            if (!add_room(rooms, each->account.number, room))
                return false;
        if (each == oldest)
            break;
    }
    return true;
}

bool parapet_room_key_read(const char *key, parapet_label *room) {
    *room = (parapet_label){0};
    int size = lws_hex_to_byte_array(key, (uint8_t *)room, sizeof *room);
    return size > 0 && (size_t)size == parapet_label_key_bytes(room);
}
