/* What the server asks of glibc's allocator. */
#ifndef PARAPET_SERVER_HEAP_H
#define PARAPET_SERVER_HEAP_H

#include <stddef.h>

/* For the whole process, before it has threads. */
void parapet_heap_configure(void);

/* Lets the calling thread's heap grow by about this much with no system call. It takes addresses,
 * but no memory until they are used. */
void parapet_heap_widen(size_t bytes);

/* Gives the free pages of every heap back to the system. */
void parapet_heap_trim(void);

#endif
