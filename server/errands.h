/* The steps of a job that would hold its loop for too long, and where they go instead. */
#ifndef PARAPET_SERVER_ERRANDS_H
#define PARAPET_SERVER_ERRANDS_H

#include "server/connection.h"

/* A tick with more rows than this is sorted away from its loop. */
#define PARAPET_INLINE_SORT_ROWS_MAX (1U << 17)

/* A session's send_away hook, whose context is the connection. */
bool parapet_errands_send(void *context, parapet_job *job);

/* Wakes the crews that the connection has given work since the last call. */
void parapet_errands_wake(parapet_connection *connection);

#endif
