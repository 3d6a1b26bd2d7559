/* The targeting rule as a plain loop that shares no code with the engines: what they are checked
 * against. */
#ifndef PARAPET_TOOLS_PLAIN_H
#define PARAPET_TOOLS_PLAIN_H

#include "gpu/parapet.h"

/* Writes the room's hits_per_tower hits for one tower to `hits`, and leaves room->hits alone. */
void plain_target(const parapet_room *room, uint32_t tower, parapet_hit *hits);

/* Whether the room's hits for this tower are those of plain_target, bit for bit. */
bool plain_agrees(const parapet_room *room, uint32_t tower);

#endif
