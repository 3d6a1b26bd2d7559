/* Whatever the engine fails to answer, the CPU answers, one tick at a time. */
#include "server/worker.h"

#include "server/log.h"

#include <stdlib.h>

parapet_status parapet_worker_init(parapet_worker *worker, const parapet_engine_config *config,
                                   size_t batch_ticks_max, parapet_gpu_watch *watch) {
    worker->kind = config->kind;
    worker->watch = watch;
    worker->rooms = malloc(batch_ticks_max * sizeof *worker->rooms);
    if (!worker->rooms)
        return PARAPET_OUT_OF_MEMORY;
    parapet_engine_config cpu = *config;
    cpu.kind = PARAPET_ENGINE_CPU;
    parapet_engine *engine;
    parapet_status status = parapet_engine_create(&cpu, &engine);
    if (status != PARAPET_OK)
        return status;
    worker->engine = worker->fallback = engine;
    if (config->kind != PARAPET_ENGINE_CPU)
        status = parapet_engine_create(config, &engine);
    if (status == PARAPET_OK)
        worker->engine = engine;
    return status;
}

void parapet_worker_release(parapet_worker *worker) {
    if (worker->engine != worker->fallback)
        parapet_engine_destroy(worker->engine);
    if (worker->fallback)
        parapet_engine_destroy(worker->fallback);
    free(worker->rooms);
}

void parapet_worker_trim(parapet_worker *worker) {
    parapet_engine_trim(worker->engine);
    parapet_engine_trim(worker->fallback);
    worker->critters_max = 0;
}

static void report_any_fault(parapet_worker *worker, parapet_status status) {
    const parapet_engine_info *info = parapet_engine_describe(worker->engine);
    bool is_forced = worker->kind == PARAPET_ENGINE_CUDA;
    if (info->cuda_faults == worker->engine_faults && (!is_forced || status == PARAPET_OK))
        return;
    worker->engine_faults = info->cuda_faults;
    parapet_count(&worker->counters, PARAPET_COUNT_CUDA_FAULTS, 1);
    uint64_t faults = worker->counters.values[PARAPET_COUNT_CUDA_FAULTS];
    /* A GPU that is short of memory may fail at every tick, so only powers of two are logged. */
    if ((faults & (faults - 1)) == 0)
        parapet_log("GPU fault: %s; the CPU answers instead",
                    info->last_fault[0] ? info->last_fault : parapet_status_text(status));
    if ((is_forced || !info->has_cuda) && !atomic_exchange(&worker->watch->is_lost, true)) {
        parapet_count(&worker->counters, PARAPET_COUNT_GPU_IN_USE, -1);
        worker->watch->on_loss(worker->watch->context);
    }
}

static bool is_abandoned(const parapet_job *job) {
    return atomic_load_explicit(&job->abandoned, memory_order_relaxed);
}

static parapet_status target_in_slices(parapet_worker *worker, parapet_engine *engine,
                                       const parapet_job *job) {
    uint32_t towers_left = job->room.towers.count;
    parapet_status status = is_abandoned(job) ? PARAPET_OK : parapet_prepare(engine, &job->room);
    while (status == PARAPET_OK && towers_left > 0) {
        if (is_abandoned(job)) {
            parapet_count(&worker->counters, PARAPET_COUNT_ABANDONED_TICKS, 1);
            return PARAPET_OK;
        }
        status = parapet_target_slice(engine, &towers_left);
    }
    if (status == PARAPET_OK)
        parapet_count_batch(&worker->counters, 1,
                            parapet_engine_describe(engine)->last_call_on_cuda);
    return status;
}

static void fall_back(parapet_worker *worker, parapet_job *job) {
    job->failed = target_in_slices(worker, worker->fallback, job) != PARAPET_OK;
}

/* A worker that smaller ticks keep busy never goes cold, and would keep a large index for good. */
static void trim_if_oversized(parapet_worker *worker, uint32_t critters, uint64_t now_ns) {
    if (!parapet_is_still_needed(critters, worker->critters_max, &worker->needed_ns, now_ns))
        parapet_worker_trim(worker);
    if (worker->critters_max < critters)
        worker->critters_max = critters;
}

void parapet_worker_target_sliced(parapet_worker *worker, parapet_job *job) {
    uint64_t clock_ns = job->since_ns;
    parapet_count_lap(&worker->counters, PARAPET_COUNT_QUEUE_NS, &clock_ns);
    trim_if_oversized(worker, job->room.critters.count, clock_ns);
    parapet_status status = target_in_slices(worker, worker->engine, job);
    report_any_fault(worker, status);
    if (status != PARAPET_OK)
        fall_back(worker, job);
    parapet_count_lap(&worker->counters, PARAPET_COUNT_TARGET_NS, &clock_ns);
}

static size_t gather_rooms(parapet_worker *worker, parapet_job *const *jobs, size_t count,
                           uint64_t now_ns) {
    size_t gathered = 0;
    for (size_t i = 0; i < count; i++) {
        parapet_count(&worker->counters, PARAPET_COUNT_QUEUE_NS,
                      (int64_t)(now_ns - jobs[i]->since_ns));
        if (!is_abandoned(jobs[i]))
            worker->rooms[gathered++] = jobs[i]->room;
    }
    parapet_count(&worker->counters, PARAPET_COUNT_ABANDONED_TICKS, (int64_t)(count - gathered));
    return gathered;
}

void parapet_worker_target_batch(parapet_worker *worker, parapet_job *const *jobs, size_t count) {
    uint64_t clock_ns = parapet_clock_ns();
    size_t gathered = gather_rooms(worker, jobs, count, clock_ns);
    if (gathered == 0)
        return;
    parapet_status status = parapet_target(worker->engine, worker->rooms, gathered);
    report_any_fault(worker, status);
    if (status == PARAPET_OK)
        parapet_count_batch(&worker->counters, gathered,
                            parapet_engine_describe(worker->engine)->last_call_on_cuda);
    else
        for (size_t i = 0; i < count; i++)
            if (!is_abandoned(jobs[i]))
                fall_back(worker, jobs[i]);
    parapet_count_lap(&worker->counters, PARAPET_COUNT_TARGET_NS, &clock_ns);
}
