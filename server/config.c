/* Defaults that depend on the machine. */
#include "server/config.h"

#include "server/machine.h"

#include <uv.h>

enum { DEFAULT_PORT = 7420, DEFAULT_THREADS_MAX = 32 };

parapet_server_config parapet_server_config_default(void) {
    unsigned cores = uv_available_parallelism();
    parapet_server_config config = {
        .bind = "127.0.0.1",
        .port = DEFAULT_PORT,
        .engine = parapet_engine_config_default(),
        .threads = cores < DEFAULT_THREADS_MAX ? cores : DEFAULT_THREADS_MAX,
        .terms = parapet_terms_default(),
        .recording = recorder_config_default(),
        .web = {.port = PARAPET_HTTP_PORT_BESIDE, .connections_max = 4096, .timeout_ms = 10000},
    };
    config.terms.memory_bytes_max = parapet_machine_memory_bytes() / 4;
    return config;
}
