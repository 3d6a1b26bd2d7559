/* How a server is set up. */
#ifndef PARAPET_SERVER_CONFIG_H
#define PARAPET_SERVER_CONFIG_H

#include "gpu/parapet.h"
#include "server/recorder.h"
#include "server/terms.h"
#include "server/web/config.h"

#define PARAPET_THREADS_MAX 256

/* Its strings are borrowed for as long as the server lasts. */
typedef struct parapet_server_config {
    const char *bind;
    uint16_t port; /* 0 picks a free one */
    parapet_engine_config engine;
    unsigned threads; /* loops, up to PARAPET_THREADS_MAX; 0 for parapet_default_threads */
    parapet_terms terms;
    recorder_config recording; /* off if its folder is NULL */
    parapet_web_config web;
} parapet_server_config;

/* Loopback, and a quarter of the machine's or container's memory. */
parapet_server_config parapet_server_config_default(void);

unsigned parapet_default_threads(unsigned cores, bool is_loopback);

#endif
