#include "tools/bot/oracle.h"

#include "tools/scene/plain.h"

enum { PLAIN_PAIRS_MAX = 1 << 16 };

static bool target(parapet_engine *engine, const parapet_room *room) {
    if ((uint64_t)room->towers.count * room->critters.count > PLAIN_PAIRS_MAX)
        return parapet_target(engine, room, 1) == PARAPET_OK;
    for (uint32_t tower = 0; tower < room->towers.count; tower++)
        plain_target(room, tower, room->hits + (size_t)tower * room->hits_per_tower);
    return true;
}

bool oracle_answer(parapet_engine *engine, referee *judge, const client_tick *tick,
                   parapet_buffer *out) {
    return referee_pose(judge, tick) && target(engine, &judge->room) &&
           referee_settle(judge, tick) && referee_write(judge, tick, out);
}
