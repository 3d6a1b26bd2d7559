/* Round robin over lanes. */
#include "server/queue.h"

#include <utlist.h>

void parapet_queue_add(parapet_queue *queue, parapet_lane *lane, parapet_job *job) {
    job->sender = lane;
    job->next_away = NULL;
    if (!lane->first && !lane->is_held)
        DL_APPEND(queue->turns, lane);
    *(lane->first ? &lane->last->next_away : &lane->first) = job;
    lane->last = job;
}

parapet_job *parapet_queue_take_and_hold(parapet_queue *queue) {
    parapet_lane *lane = queue->turns;
    if (!lane)
        return NULL;
    DL_DELETE(queue->turns, lane);
    lane->is_held = true;
    parapet_job *job = lane->first;
    lane->first = job->next_away;
    return job;
}

void parapet_queue_let_go(parapet_queue *queue, parapet_lane *lane) {
    lane->is_held = false;
    if (lane->first)
        DL_APPEND(queue->turns, lane);
}

size_t parapet_queue_take_batch(parapet_queue *queue, parapet_job **jobs, size_t count_max,
                                uint64_t budget) {
    size_t count = 0;
    for (uint64_t cost = 0; queue->turns && count < count_max; count++) {
        parapet_lane *lane = queue->turns;
        cost += parapet_job_cost(lane->first);
        if (count > 0 && cost > budget)
            break;
        jobs[count] = parapet_queue_take_and_hold(queue);
        parapet_queue_let_go(queue, lane);
    }
    return count;
}
