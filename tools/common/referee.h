/* Answers one room's ticks with the server's own locks and reply writer, but with no text to read:
 * pose the tick, fill in room.hits by any means, then settle it. */
#ifndef TOOLS_COMMON_REFEREE_H
#define TOOLS_COMMON_REFEREE_H

#include "server/locks.h"
#include "tools/common/tick.h"

/* All zeros is a new room. */
typedef struct referee {
    parapet_room room;
    parapet_locks locks;
    parapet_buffer hits;
    const uint8_t *kept;
} referee;

/* These return false when memory runs out. */
bool referee_pose(referee *judge, const client_tick *tick);
bool referee_settle(referee *judge, const client_tick *tick);

/* The settled answer: as assignments, which replace the list's; or appended as the
 * server's line. */
bool referee_list(const referee *judge, const client_tick *tick, parapet_buffer *assignments);
bool referee_write(const referee *judge, const client_tick *tick, parapet_buffer *out);

/* Leaves a new room. */
void referee_release(referee *judge);

#endif
