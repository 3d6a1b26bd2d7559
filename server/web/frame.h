/* One room at one tick, as the viewer draws it. The numbers are copied and not printed, since this
 * runs on the match's own thread.
 *
 *     uint32    where the header starts; like all that follows, little-endian
 *     columns   of 4-byte values, in the order in which the header names them
 *     ids       a line of JSON for each row of `towers`, and then of `targets`
 *     header    {"tick":7,"bounds":[x,y,z,x,y,z],"tables":[
 *                  {"name":"towers","total":2,"rows":2,"columns":["key","x","y"]}, …]}
 *
 * The tables are `towers`, `critters` and `targets`; `rows` is less than `total` where one was
 * thinned. A column is left out if every row has the default. A target is a critter, with the row
 * of its `tower`, its `distance`, and whether it is `locked`. */
#ifndef PARAPET_SERVER_WEB_FRAME_H
#define PARAPET_SERVER_WEB_FRAME_H

#include "server/job.h"
#include "server/web/sample.h"

enum {
    PARAPET_FRAME_TOWERS_MAX = 4096,
    PARAPET_FRAME_CRITTERS_MAX = 16384,
    PARAPET_FRAME_TARGETS_MAX = 16384,
};

/* These fill an empty buffer, and return false when memory runs out. */
bool parapet_frame_of_tick(parapet_buffer *out, const parapet_job *job, const parapet_box *view);

/* A room keeps no critters between ticks, so this has the towers alone, and `tick` is null. */
bool parapet_frame_of_room(parapet_buffer *out, const parapet_room_state *room,
                           const parapet_box *view);

#endif
