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
    bool early_start; /* kernels may start before the one ahead ends; see below */
};

/* From Hopper on, the next kernel's blocks may start once each of this one's has said so or ended,
 * which saves microseconds between short kernels. Saying so costs the GPU as much as starting a
 * block, so kernels with a block for each tower do not. */
static __device__ __forceinline__ void let_next_start() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* A block calls this before it touches what the kernel ahead does. It returns once that kernel
 * has ended, and its writes can be seen. */
static __device__ __forceinline__ void await_kernel_ahead() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* For a block that does not wait, but reads what a kernel wrote that is known to have ended. */
static __device__ __forceinline__ void see_ended_kernels() {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    asm volatile("fence.acquire.gpu;" ::: "memory"); /* a full fence costs a batch 6% */
#elif __CUDA_ARCH__ >= 900
    __threadfence();
#endif
}

static __device__ __forceinline__ void await_turn() {
    await_kernel_ahead();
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
