/* A route is chosen by the usual cost, so that a hand-off is worth its while, and bounded by the
 * worst cost, so that no layout of critters can hold a loop or a batch for long. Only the GPU
 * takes batches: a core gains nothing by them. */
#include "server/dispatch.h"

/* Costs are parapet_job_cost's. A core needs about 20 nanoseconds for each at the very worst. */
enum {
    INLINE_COST_MAX = 1 << 20,
    TRIAL_COST_MAX = 1 << 28,
    GPU_BATCH_COST_MAX = 1 << 28,
    /* Up to here a hand-off costs a fair part of the work, since the columns change cores. */
    INLINE_NS_MAX = 1000000,
    GPU_GAINS_ABOVE_NS = 50000, /* a hand-off there and back, the copies and a launch */
    /* Costly ticks overlap on threads of their own, beyond the cores, so that a few which take
     * seconds do not shut out those which take milliseconds. */
    SPARE_SLICING_THREADS = 4,
};

static parapet_status describe_engine(const parapet_engine_config *config,
                                      parapet_engine_info *info) {
    parapet_engine *engine;
    parapet_status status = parapet_engine_create(config, &engine);
    if (status == PARAPET_OK) {
        *info = *parapet_engine_describe(engine);
        parapet_engine_destroy(engine);
    }
    return status;
}

parapet_status parapet_dispatch_start(parapet_dispatch *dispatch,
                                      const parapet_engine_config *config, unsigned threads,
                                      const parapet_counters **chain) {
    parapet_engine_config cpu = *config;
    cpu.kind = PARAPET_ENGINE_CPU;
    parapet_gpu_watch *watch = &dispatch->watch;
    const parapet_crew_config crews[PARAPET_ROUTE_COUNT] = {
        [PARAPET_ROUTE_CPU_SLICES] = {cpu, threads + SPARE_SLICING_THREADS, 0, watch},
        [PARAPET_ROUTE_GPU_BATCH] = {*config, 1, GPU_BATCH_COST_MAX, watch},
        [PARAPET_ROUTE_GPU_SLICES] = {*config, SPARE_SLICING_THREADS, 0, watch},
    };
    dispatch->kind = config->kind;
    parapet_status status = describe_engine(config, &dispatch->info);
    size_t count = dispatch->info.has_cuda ? PARAPET_ROUTE_COUNT : PARAPET_ROUTE_GPU_BATCH;
    for (size_t route = 0; route < count && status == PARAPET_OK; route++)
        status = parapet_crew_create(&crews[route], chain, &dispatch->crews[route]);
    return status;
}

void parapet_dispatch_stop(parapet_dispatch *dispatch) {
    for (size_t route = 0; route < PARAPET_ROUTE_COUNT; route++) {
        parapet_crew_destroy(dispatch->crews[route]);
        dispatch->crews[route] = NULL;
    }
}

parapet_route parapet_dispatch_route(const parapet_dispatch *dispatch, const parapet_job *job) {
    uint64_t cost = parapet_job_cost(job), usual_ns = parapet_estimate_cpu_ns(&job->room);
    bool has_gpu = dispatch->info.has_cuda && !atomic_load(&dispatch->watch.is_lost);
    if (has_gpu && (dispatch->kind == PARAPET_ENGINE_CUDA || usual_ns > GPU_GAINS_ABOVE_NS))
        return cost <= GPU_BATCH_COST_MAX ? PARAPET_ROUTE_GPU_BATCH : PARAPET_ROUTE_GPU_SLICES;
    if (cost > TRIAL_COST_MAX || usual_ns > INLINE_NS_MAX)
        return PARAPET_ROUTE_CPU_SLICES;
    return cost <= INLINE_COST_MAX ? PARAPET_ROUTE_INLINE : PARAPET_ROUTE_INLINE_IF_QUICK;
}
