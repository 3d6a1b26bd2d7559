/* The plain scenes: each engine beside its peers. */
#include "tools/bench/peers.h"
#include "tools/bench/trial.h"

#include <math.h>

static bool run_scene(const table *results, workload *work, double *cpu_peer_us,
                      double *gpu_peer_us) {
    const contender all[] = {
        cuda_contender,
        unpinned_contender,
        {"auto", PARAPET_ENGINE_AUTO, PARAPET_SIMD_AVX512, true},
        cpu_contender,
        {"cpu, at most AVX2", PARAPET_ENGINE_CPU, PARAPET_SIMD_AVX2, false},
        {"cpu, baseline", PARAPET_ENGINE_CPU, PARAPET_SIMD_BASELINE, false},
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (!trial_run(results, all[i].name, work->shape.name, &all[i], work))
            return false;
    }
    if (!peer_run(results, PEER("cpu"), work, cpu_peer_us))
        return false;
    return !results->owner->has_gpu || (peer_run(results, PEER("gpu"), work, gpu_peer_us) &&
                                        peer_run(results, PEER("floor"), work, &(double){NAN}));
}

static bool run_layout(bench *self, scene_layout layout, const char *title) {
    table results = table_begin(self, title);
    double cpu_peer_us[SCENE_COUNT], gpu_peer_us[SCENE_COUNT];
    for (size_t i = 0; i < self->shape_count; i++) {
        workload work;
        cpu_peer_us[i] = gpu_peer_us[i] = NAN;
        bool good = workload_make(&work, &self->shapes[i], layout, &(variation){0}, self->seed)
                        ? run_scene(&results, &work, &cpu_peer_us[i], &gpu_peer_us[i])
                        : FAIL_MEMORY(self->trouble);
        workload_release(&work);
        if (!good)
            return false;
    }
    for (size_t i = 0; i < self->shape_count; i++) {
        const char *name = self->shapes[i].name;
        double cuda_us = table_get(&results, cuda_contender.name, name);
        table_put_number(&results, "best CPU peer / cpu", name,
                         cpu_peer_us[i] / table_get(&results, cpu_contender.name, name));
        table_put_number(&results, "best GPU peer / cuda", name, gpu_peer_us[i] / cuda_us);
        table_put_number(&results, "cuda / copies alone", name,
                         cuda_us / table_get(&results, "copies alone", name));
    }
    table_print(&results);
    return true;
}

bool bench_scenes(bench *self) {
    return run_layout(self, SCENE_LANES, "nearest target, lanes") &&
           run_layout(self, SCENE_FIELD, "nearest target, field");
}
