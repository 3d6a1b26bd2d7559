/* A job's memory, and the step that turns a tick's hits into its reply. */
#include "server/job.h"

#include <stdlib.h>
#include <utlist.h>

/* Copying and indexing a critter, or writing a hit, takes about as long as this many pairs. */
enum { PAIRS_PER_ROW = 64 };

enum { BYTES_PER_HIT = 64, SLACK_FACTOR_MAX = 16 };

parapet_job *parapet_job_create(void) {
    parapet_job *job = calloc(1, sizeof *job);
    if (!job)
        return NULL;
    job->message = parapet_message_create();
    if (!job->message) {
        free(job);
        return NULL;
    }
    return job;
}

void parapet_job_destroy(parapet_job *job) {
    parapet_message_destroy(job->message);
    parapet_buffer_release(&job->request);
    parapet_buffer_release(&job->hits);
    parapet_buffer_release(&job->reply);
    free(job);
}

size_t parapet_job_weigh(parapet_job *job) {
    job->bytes = sizeof *job + parapet_message_bytes(job->message) + job->request.capacity +
                 job->hits.capacity + job->reply.capacity;
    return job->bytes;
}

bool parapet_job_earns_its_keep(parapet_job *job, uint64_t now_ns) {
    size_t hit_count = (size_t)job->room.towers.count * job->room.hits_per_tower;
    if (job->received_bytes + hit_count * BYTES_PER_HIT >= job->bytes / SLACK_FACTOR_MAX)
        job->needed_ns = now_ns;
    return now_ns - job->needed_ns < PARAPET_WARM_MS * 1000000ULL;
}

uint64_t parapet_job_cost(const parapet_job *job) {
    uint64_t towers = job->room.towers.count, critters = job->room.critters.count;
    return towers * critters + PAIRS_PER_ROW * (critters + towers * job->room.hits_per_tower);
}

void parapet_job_write_targets(parapet_job *job, parapet_buffer *out) {
    parapet_roster roster = {.towers = &job->towers.table.ids,
                             .critters = &job->message->critters.table.ids,
                             .lock = job->towers.lock};
    job->targets = (parapet_targets){.message = job->message,
                                     .tick = job->room.tick,
                                     .towers = &job->towers,
                                     .hits_per_tower = job->room.hits_per_tower,
                                     .hits = job->room.hits};
    job->failed =
        job->failed ||
        !parapet_locks_apply(&job->state->locks, &job->room, &roster, &job->targets.locked) ||
        !parapet_write_targets(out, &job->targets);
}

void parapet_shelf_put(parapet_shelf *shelf, parapet_job *job, uint64_t now_ns) {
    job->since_ns = now_ns;
    shelf->bytes += job->bytes;
    DL_PREPEND(shelf->jobs, job);
}

static parapet_job *unshelve(parapet_shelf *shelf, parapet_job *job) {
    shelf->bytes -= job->bytes;
    DL_DELETE(shelf->jobs, job);
    return job;
}

parapet_job *parapet_shelf_take(parapet_shelf *shelf) {
    return shelf->jobs ? unshelve(shelf, shelf->jobs) : NULL;
}

void parapet_shelf_trim(parapet_shelf *shelf, uint64_t before_ns) {
    parapet_job *job, *next;
    DL_FOREACH_SAFE(shelf->jobs, job, next) {
        if (job->since_ns < before_ns)
            parapet_job_destroy(unshelve(shelf, job));
    }
}
