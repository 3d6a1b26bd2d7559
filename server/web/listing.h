/* The live rooms and the server's totals, as JSON for the viewer. */
#ifndef PARAPET_SERVER_WEB_LISTING_H
#define PARAPET_SERVER_WEB_LISTING_H

#include "server/loop.h"

#include <cJSON.h>

/* The totals, with no rooms yet. NULL when memory runs out. */
cJSON *parapet_listing_create(const parapet_commons *commons);

/* On the loop's thread: adds rooms of its newest connections. False when memory runs out. */
bool parapet_listing_add(cJSON *listing, const parapet_loop *loop, unsigned rooms_max);

/* Reads the `key` that a listing gives a room: its label in hexadecimal, which is safe in a URL. */
bool parapet_room_key_read(const char *key, parapet_label *room);

#endif
