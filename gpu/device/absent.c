/* What a build without nvcc says about GPUs. */
#include "gpu/device/cuda_engine.h"

const char *parapet_gpu_problem(int device) {
    (void)device;
    return "this build has no CUDA engine; it needs nvcc";
}

parapet_status parapet_cuda_create(int device, cuda_engine **engine, const cuda_calls **calls) {
    (void)device, (void)engine, (void)calls;
    return PARAPET_NO_GPU;
}
