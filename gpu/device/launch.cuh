/* How every kernel is started. */
#ifndef PARAPET_DEVICE_LAUNCH_CUH
#define PARAPET_DEVICE_LAUNCH_CUH

#include <cuda_runtime.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t failure = (call);                                                              \
        if (failure != cudaSuccess)                                                                \
            return failure;                                                                        \
    } while (0)

/* Where kernels run, in order. */
struct queue {
    cudaStream_t stream;
    bool early_start; /* kernels may start before the one ahead ends; see await_turn */
};

/* From Hopper on, the next kernel's blocks may be set up once all of this one's have said so, which
 * saves microseconds between short kernels. */
static __device__ __forceinline__ void let_next_start() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* So every block calls this before it touches what another kernel does. It returns once the kernel
 * ahead has ended, and its writes can be seen. */
static __device__ __forceinline__ void await_turn() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    let_next_start();
}

template <class... Parameters, class... Arguments>
static cudaError_t launch(queue on, void (*kernel)(Parameters...), dim3 blocks, unsigned threads,
                          const Arguments &...arguments) {
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {blocks, threads, 0, on.stream, &early, on.early_start};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#endif
