#include "tools/common/referee.h"

#include "protocol/writer.h"

#include <stdio.h>

bool referee_pose(referee *judge, const client_tick *tick) {
    uint32_t shots_max = 1;
    for (uint32_t i = 0; tick->towers.shots && i < tick->towers.count; i++)
        shots_max = tick->towers.shots[i] > shots_max ? tick->towers.shots[i] : shots_max;
    if (!parapet_buffer_reserve(&judge->hits, sizeof(parapet_hit) * shots_max * tick->towers.count))
        return false;
    judge->room = (parapet_room){.towers = tick->towers,
                                 .critters = tick->critters,
                                 .seed = tick->seed,
                                 .tick = tick->tick,
                                 .hits_per_tower = shots_max,
                                 .hits = (parapet_hit *)judge->hits.data};
    return true;
}

bool referee_settle(referee *judge, const client_tick *tick) {
    parapet_labels towers = parapet_labels_of_integers(tick->tower_ids, tick->towers.count);
    parapet_labels critters = parapet_labels_of_integers(tick->critter_ids, tick->critters.count);
    parapet_roster roster = {&towers, &critters, tick->lock};
    return parapet_locks_apply(&judge->locks, &judge->room, &roster, &judge->kept);
}

bool referee_list(const referee *judge, const client_tick *tick, parapet_buffer *assignments) {
    uint32_t width = judge->room.hits_per_tower;
    assignments->size = 0;
    if (!parapet_buffer_reserve(assignments, sizeof(assignment) * width * tick->towers.count))
        return false;
    assignment *list = (assignment *)assignments->data;
    size_t count = 0;
    for (uint32_t tower = 0; tower < tick->towers.count; tower++) {
        const parapet_hit *hits = judge->room.hits + (size_t)tower * width;
        for (uint32_t i = 0; i < width && hits[i].critter != PARAPET_NO_CRITTER; i++)
            list[count++] = (assignment){tick->tower_ids[tower], tick->critter_ids[hits[i].critter],
                                         hits[i].distance, judge->kept && i < judge->kept[tower]};
    }
    assignments->size = count * sizeof *list;
    return true;
}

bool referee_write(const referee *judge, const client_tick *tick, parapet_buffer *out) {
    parapet_tower_list towers = {
        .columns = tick->towers,
        .table.ids = parapet_labels_of_integers(tick->tower_ids, tick->towers.count)};
    parapet_message message = {
        .room.kind = PARAPET_LABEL_STRING,
        .critters.table.ids = parapet_labels_of_integers(tick->critter_ids, tick->critters.count)};
    message.room.size =
        (uint32_t)snprintf(message.room.text, sizeof message.room.text, "%.100s", tick->room);
    parapet_targets targets = {&message,         tick->tick, &towers, judge->room.hits_per_tower,
                               judge->room.hits, judge->kept};
    return parapet_write_targets(out, &targets);
}

void referee_release(referee *judge) {
    parapet_locks_release(&judge->locks);
    parapet_buffer_release(&judge->hits);
    *judge = (referee){0};
}
