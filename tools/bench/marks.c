#include "tools/bench/marks.h"

#include <math.h>

static bool agrees(const assignment *got, const parapet_room *room, bool exact) {
    if ((uint64_t)got->tower >= room->towers.count)
        return false;
    parapet_hit right = room->hits[got->tower];
    return exact ? got->critter == right.critter && got->distance == right.distance
                 : right.critter != PARAPET_NO_CRITTER &&
                       fabsf(got->distance - right.distance) <= 1e-4F * right.distance;
}

bool marks_add(marks *tally, const parapet_room *room, span line) {
    parapet_buffer list = {0};
    bool read = reply_assignments(line, &list);
    size_t count, wanted = 0, agreeing = 0;
    const assignment *got = assignments_in(&list, &count);
    for (uint32_t tower = 0; tower < room->towers.count; tower++)
        wanted += room->hits[tower].critter != PARAPET_NO_CRITTER;
    for (size_t i = 0; i < count; i++)
        agreeing += agrees(&got[i], room, tally->exact);
    tally->towers += room->towers.count;
    tally->differing += (wanted > count ? wanted : count) - agreeing;
    parapet_buffer_release(&list);
    return read;
}

bool marks_pass(const marks *tally) {
    return tally->differing <= (tally->exact ? 0 : tally->towers / 1000);
}
