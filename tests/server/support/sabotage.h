/* The linker's --wrap puts these between the server and the allocator or the engine. */
#ifndef PARAPET_TESTS_SERVER_SABOTAGE_H
#define PARAPET_TESTS_SERVER_SABOTAGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct sabotage_plan {
    /* Count down, on any thread; the call that takes one from 1 to 0 fails. */
    atomic_long allocations_to_failure, gpu_calls_to_fault;
    atomic_long allocations;

    /* With has_gpu, an engine that is not for the CPU claims to run on CUDA. */
    atomic_bool has_gpu;
    atomic_bool is_gpu_held;      /* its calls wait until this is false */
    atomic_uint endless_critters; /* a prepared room of this many makes no headway */
    atomic_long gpu_calls, slices;
} sabotage_plan;

/* One for the process, since the wrapped calls take no context. */
sabotage_plan *sabotage(void);

/* Spares the calling thread's allocations, which are then not counted either. */
void sabotage_spare_this_thread(bool is_spared);

#endif
