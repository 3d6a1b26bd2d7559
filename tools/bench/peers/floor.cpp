// What the GPU costs with no work to do: one copy of the columns in, and one of the hits out.
#include "peer.hpp"

#include <cuda_runtime.h>

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "peer-floor: %s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

int main(int, char **argv) {
    Shape shape = read_values<Shape>(1)[0];
    size_t in_bytes = sizeof(float) * shape.rooms * (3 * shape.towers + 2 * shape.critters);
    size_t out_bytes = 2 * sizeof(float) * shape.rooms * shape.towers;
    char *columns, *hits, *device;
    cudaStream_t stream;
    check(cudaMallocHost(&columns, in_bytes * shape.inputs));
    check(cudaMallocHost(&hits, out_bytes));
    check(cudaMalloc(&device, in_bytes));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    time_and_print("copies alone", strtod(argv[1], nullptr), [&](size_t turn) {
        char *input = columns + turn % shape.inputs * in_bytes;
        check(cudaMemcpyAsync(device, input, in_bytes, cudaMemcpyHostToDevice, stream));
        check(cudaMemcpyAsync(hits, device, out_bytes, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
    });
}
