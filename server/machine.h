/* What the machine lets this process use. */
#ifndef PARAPET_SERVER_MACHINE_H
#define PARAPET_SERVER_MACHINE_H

#include <stdint.h>

/* The machine's memory, or its container's where that is less. */
uint64_t parapet_machine_memory_bytes(void);

#endif
