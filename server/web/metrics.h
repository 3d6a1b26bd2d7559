/* The server's counters, in Prometheus's text format. */
#ifndef PARAPET_SERVER_WEB_METRICS_H
#define PARAPET_SERVER_WEB_METRICS_H

#include "server/web/door.h"

/* The caller frees the text. NULL when memory runs out. */
char *parapet_metrics_print(const parapet_door *door, size_t *size);

#endif
