/* A job's memory, and the step that turns a tick's hits into its reply. */
#include "server/job.h"

#include <stdlib.h>
#include <utlist.h>

/* Copying and indexing a critter, or writing a hit, takes about as long as this many pairs. */
enum { PAIRS_PER_ROW = 64 };

enum { BYTES_PER_HIT = 64, SLACK_FACTOR_MAX = 16 };

/* The sort's two arrays of keys, or an engine's index of up to four columns. */
enum { WORKING_BYTES_PER_CRITTER = 32 };

enum { ESCAPE_BYTES_MAX = sizeof "\\u0000" - 1 };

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

bool parapet_is_still_needed(size_t used, size_t held, uint64_t *needed_ns, uint64_t now_ns) {
    if (used >= held / SLACK_FACTOR_MAX)
        *needed_ns = now_ns;
    return now_ns - *needed_ns < PARAPET_WARM_MS * 1000000ULL;
}

bool parapet_job_earns_its_keep(parapet_job *job, uint64_t now_ns) {
    size_t used = job->carried_bytes + parapet_job_hit_count(job) * BYTES_PER_HIT;
    return parapet_is_still_needed(used, job->bytes, &job->needed_ns, now_ns);
}

uint64_t parapet_job_cost(const parapet_job *job) {
    uint64_t towers = job->room.towers.count, critters = job->room.critters.count;
    return towers * critters + PAIRS_PER_ROW * (critters + parapet_job_hit_count(job));
}

static size_t text_bytes(const parapet_labels *ids, uint32_t place) {
    size_t size = 0;
    if (ids->kind == PARAPET_LABEL_STRING)
        parapet_labels_text(ids, place, &size);
    return size;
}

/* A short message can ask for a very long reply, since each hit repeats two ids. */
static size_t reply_bytes(const parapet_job *job) {
    const parapet_labels *towers = &job->towers.table.ids,
                         *critters = &job->message->critters.table.ids;
    const parapet_room *room = &job->room;
    if (job->failed ||
        (towers->kind != PARAPET_LABEL_STRING && critters->kind != PARAPET_LABEL_STRING))
        return parapet_job_hit_count(job) * BYTES_PER_HIT;
    size_t bytes = 0;
    for (uint32_t tower = 0; tower < room->towers.count; tower++) {
        const parapet_hit *hits = room->hits + (size_t)tower * room->hits_per_tower;
        for (uint32_t i = 0; i < room->hits_per_tower && hits[i].critter != PARAPET_NO_CRITTER; i++)
            bytes += BYTES_PER_HIT + ESCAPE_BYTES_MAX * (text_bytes(towers, tower) +
                                                         text_bytes(critters, hits[i].critter));
    }
    return bytes;
}

static size_t working_bytes_per_critter(const parapet_critters *c) {
    size_t columns =
        2U + !!c->z + !!c->hp + !!c->progress + !!c->radius + !!c->layers + !!c->priority;
    return WORKING_BYTES_PER_CRITTER + (columns > 4 ? columns - 4 : 0) * sizeof(float);
}

size_t parapet_job_step_bytes(const parapet_job *job) {
    const parapet_message *tick = job->message;
    if (job->step == PARAPET_STEP_WRITE)
        return reply_bytes(job) + job->request.size;
    return (size_t)tick->critters.table.ids.count *
           working_bytes_per_critter(&tick->critters.columns);
}

static bool write_targets(parapet_job *job, parapet_buffer *out) {
    parapet_roster roster = {.towers = &job->towers.table.ids,
                             .critters = &job->message->critters.table.ids,
                             .lock = job->towers.lock};
    job->targets = (parapet_targets){.message = job->message,
                                     .tick = job->room.tick,
                                     .towers = &job->towers,
                                     .hits_per_tower = job->room.hits_per_tower,
                                     .hits = job->room.hits};
    return parapet_locks_apply(&job->state->locks, &job->room, &roster, &job->targets.locked) &&
           parapet_write_targets(out, &job->targets);
}

void parapet_job_write_reply(parapet_job *job, parapet_buffer *out) {
    if (job->message->type == PARAPET_MESSAGE_LEAVE)
        job->failed = !parapet_write_left(out, &job->message->room);
    else if (!job->failed)
        job->failed = !write_targets(job, out);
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
