/* The server keeps its own buffers warm, and wants all other memory given back. */
#include "server/heap.h"

#include <malloc.h>
#include <stdlib.h>

enum { OWN_MAPPING_BYTES = 1 << 20, STEP_BYTES = OWN_MAPPING_BYTES / 2, STEPS_MAX = 96 };

/* Left to itself, glibc learns to keep even the largest blocks that are freed. */
void parapet_heap_configure(void) {
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * OWN_MAPPING_BYTES);
}

/* A thread's heap grows by one page a system call, each under a lock of the whole process, so every
 * loop stalls when thousands of matches start together. Addresses that it once had stay its own. */
void parapet_heap_widen(size_t bytes) {
    void *volatile blocks[STEPS_MAX];
    size_t count = 0;
    for (; count < STEPS_MAX && count < bytes / STEP_BYTES; count++)
        blocks[count] = malloc(STEP_BYTES);
    while (count > 0)
        free(blocks[--count]);
}

void parapet_heap_trim(void) {
    malloc_trim(0);
}
