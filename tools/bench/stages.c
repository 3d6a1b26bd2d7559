/* Where one tick's time goes, and how the reader takes each spelling. A stage that cannot run alone
 * is the difference between two runs. */
#include "tools/bench/marks.h"
#include "tools/bench/peers.h"
#include "tools/bench/spelling.h"
#include "tools/bench/trial.h"

#include "protocol/reader.h"
#include "protocol/writer.h"
#include "tools/common/program.h"

#include <math.h>
#include <string.h>

/* The fewest towers for which the CUDA engine builds an index, and the most critters it
 * may scan. */
enum { GPU_INDEX_TOWERS = 33, GPU_SCAN_CRITTERS = 16384 };

typedef struct stage {
    bench *owner;
    script ticks;
    parapet_reader reader; /* one stream, which is told of an unknown key once */
    parapet_message *message;
    parapet_engine *engine;
    parapet_buffer reply;
} stage;

static const parapet_room *room_of(const stage *self, size_t turn) {
    return &self->ticks.work.rooms[turn % self->ticks.count];
}

static bool read_tick(void *context, size_t turn) {
    stage *self = context;
    const parapet_buffer *text = &self->ticks.ticks[turn % self->ticks.count];
    parapet_read_result result = parapet_read(&self->reader, self->message, text->data, text->size);
    parapet_reader_claim_ignored(&self->reader, self->message);
    return (result.status == PARAPET_READ_MESSAGE && self->message->type == PARAPET_MESSAGE_TICK) ||
           FAIL(self->owner->trouble, "a tick was refused: %s", self->message->error.message);
}

/* Each spelling is another game's, so the reader keeps nothing that the last one taught it. */
static bool begin_stream(stage *self) {
    parapet_message_destroy(self->message);
    self->message = parapet_message_create();
    self->reader = (parapet_reader){.limits = parapet_limits_default()};
    return self->message || FAIL_MEMORY(self->owner->trouble);
}

static bool reads_rightly(stage *self) {
    if (!read_tick(self, 0))
        return false;
    const parapet_critters *got = &self->message->critters.columns,
                           *sent = &room_of(self, 0)->critters;
    size_t bytes = sent->count * sizeof(float);
    return (got->count == sent->count && memcmp(got->x, sent->x, bytes) == 0 &&
            memcmp(got->y, sent->y, bytes) == 0) ||
           FAIL_ANSWER(self->owner, "the reader misread %s", self->ticks.work.shape.name);
}

static bool write_reply(void *context, size_t turn) {
    stage *self = context;
    parapet_targets targets = {.message = self->message,
                               .towers = &self->message->towers,
                               .hits_per_tower = 1,
                               .hits = room_of(self, turn)->hits};
    self->reply.size = 0;
    return parapet_write_targets(&self->reply, &targets) || FAIL_MEMORY(self->owner->trouble);
}

static bool writes_rightly(stage *self) {
    marks tally = {.exact = true};
    return write_reply(self, 0) &&
           ((marks_add(&tally, room_of(self, 0), span_of(&self->reply)) && marks_pass(&tally)) ||
            FAIL_ANSWER(self->owner, "the writer miswrote %s", self->ticks.work.shape.name));
}

static bool prepare_room(void *context, size_t turn) {
    stage *self = context;
    return parapet_prepare(self->engine, workload_input(&self->ticks.work, turn)) == PARAPET_OK;
}

static bool time_text(stage *self, const table *stages, const table *rates) {
    const char *column = self->ticks.work.shape.name;
    double seconds = self->owner->seconds;
    for (spelling how = 0; how < SPELLING_COUNT; how++) {
        timing taken;
        if (!script_spell(&self->ticks, self->owner, how) || !begin_stream(self) ||
            !reads_rightly(self) || !time_runs(seconds, read_tick, self, &taken))
            return false;
        table_put_number(rates, spelling_name(how), column,
                         (double)self->ticks.ticks[0].size / taken.median_us);
        if (how == SPELLING_SHUFFLED)
            table_put_number(stages, "sort, if shuffled", column,
                             taken.median_us - table_get(stages, "read", column));
        if (how != SPELLING_TIDY)
            continue;
        table_put_timing(stages, "read", column, taken);
        if (!writes_rightly(self) || !time_runs(seconds, write_reply, self, &taken))
            return false;
        table_put_timing(stages, "write", column, taken);
    }
    return true;
}

static bool time_cpu(stage *self, const table *stages) {
    const char *column = self->ticks.work.shape.name;
    timing index;
    if (!trial_run(stages, "cpu", column, &cpu_contender, &self->ticks.work) ||
        !time_runs(self->owner->seconds, prepare_room, self, &index))
        return false;
    table_put_number(stages, "cpu: index", column, index.median_us);
    table_put_number(stages, "cpu: reduce", column,
                     fmax(table_get(stages, "cpu", column) - index.median_us, 0));
    return true;
}

static bool time_cuda(stage *self, const table *stages) {
    workload *work = &self->ticks.work;
    const char *column = work->shape.name;
    double copy_us = NAN;
    if (!trial_run(stages, "cuda", column, &cuda_contender, work) ||
        !trial_run(stages, "cuda, unpinned", column, &unpinned_contender, work) ||
        !peer_run(stages, PEER("floor"), work, &copy_us))
        return false;
    double whole_us = table_get(stages, "cuda", column), ready_us = copy_us;
    table_put_number(stages, "cuda: gather", column,
                     table_get(stages, "cuda, unpinned", column) - whole_us);
    if (work->shape.towers >= GPU_INDEX_TOWERS && work->shape.critters > GPU_SCAN_CRITTERS) {
        work->shape.towers = GPU_INDEX_TOWERS;
        work->hits_hash = 0;
        for (size_t i = 0; i < work->inputs; i++)
            work->rooms[i].towers.count = GPU_INDEX_TOWERS;
        if (!trial_run(stages, "cuda, few towers", column, &cuda_contender, work))
            return false;
        ready_us = table_get(stages, "cuda, few towers", column);
        table_put_number(stages, "cuda: index", column, ready_us - copy_us);
    }
    table_put_number(stages, "cuda: reduce", column, whole_us - ready_us);
    return true;
}

bool bench_stages(bench *owner) {
    table stages = table_begin(owner, "stages of one tick");
    table rates = table_begin(owner, "reading, megabytes a second");
    stage self = {.owner = owner, .engine = engine_named("cpu", owner->trouble)};
    bool good = self.engine || FAIL_MEMORY(owner->trouble);
    for (size_t i = 0; good && i < owner->shape_count; i++) {
        if (owner->shape_count > 1 && owner->shapes[i].rooms > 1)
            continue; /* one room of the lobby is a skirmish */
        good = script_make(&self.ticks, owner, &owner->shapes[i]) &&
               time_text(&self, &stages, &rates) && time_cpu(&self, &stages) &&
               (!owner->has_gpu || time_cuda(&self, &stages));
        script_release(&self.ticks);
    }
    parapet_buffer_release(&self.reply);
    parapet_engine_destroy(self.engine);
    parapet_message_destroy(self.message);
    table_print(&stages);
    table_print(&rates);
    return good;
}
