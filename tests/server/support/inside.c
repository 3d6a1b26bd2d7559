/* Runs the listener on a thread of its own. */
#include "tests/server/support/inside.h"

parapet_server_config inside_config(parapet_engine_kind kind) {
    parapet_server_config config = parapet_server_config_default();
    config.port = 0;
    config.threads = 2;
    config.engine.kind = kind;
    sabotage()->has_gpu = kind != PARAPET_ENGINE_CPU;
    return config;
}

static void *run(void *argument) {
    inside *running = argument;
    running->ended_well = parapet_server_run(running->server);
    return NULL;
}

void inside_start(inside *running, parapet_server_config config) {
    running->server = parapet_server_create(&config);
    cr_assert_not_null(running->server);
    running->port = parapet_address_port(&running->server->listener.address);
    cr_assert_eq(pthread_create(&running->thread, NULL, run, running), 0);
}

bool inside_stop(inside *running) {
    parapet_server_stop(running->server);
    pthread_join(running->thread, NULL);
    cr_assert_eq(inside_count(running, PARAPET_COUNT_CONNECTIONS), 0);
    cr_assert_eq(inside_count(running, PARAPET_COUNT_ROOMS), 0);
    cr_assert_eq(inside_count(running, PARAPET_COUNT_MEMORY_BYTES), 0);
    parapet_server_destroy(running->server);
    return running->ended_well;
}

uint64_t inside_count(const inside *running, unsigned counter) {
    return parapet_counters_sum(running->server->commons.counters, counter, 1);
}

void inside_await_count(const inside *running, unsigned counter, uint64_t value) {
    for (unsigned rounds = 0; inside_count(running, counter) != value;)
        keep_waiting(&rounds);
}
