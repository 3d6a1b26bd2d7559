/* Defaults that depend on the machine. */
#include "server/config.h"

#include "server/machine.h"

enum { DEFAULT_PORT = 7420, DEFAULT_THREADS_MAX = 32, UNSHARED_CORES_MAX = 4 };

parapet_server_config parapet_server_config_default(void) {
    parapet_server_config config = {
        .bind = "127.0.0.1",
        .port = DEFAULT_PORT,
        .engine = parapet_engine_config_default(),
        .terms = parapet_terms_default(),
        .recording = recorder_config_default(),
        .web = {.port = PARAPET_HTTP_PORT_BESIDE, .connections_max = 4096, .timeout_ms = 10000},
    };
    config.terms.memory_bytes_max = parapet_machine_memory_bytes() / 4;
    return config;
}

/* Games on the same machine need cores too. Loops that compete with them for every core cost more
 * for each tick, and answer later. */
unsigned parapet_default_threads(unsigned cores, bool is_loopback) {
    unsigned half = cores / 2 > UNSHARED_CORES_MAX ? cores / 2 : UNSHARED_CORES_MAX;
    unsigned threads = is_loopback && half < cores ? half : cores;
    return threads < DEFAULT_THREADS_MAX ? threads : DEFAULT_THREADS_MAX;
}
