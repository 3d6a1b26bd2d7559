/* Starting up and shutting down, in order. */
#include "server/server.h"

#include "server/log.h"
#include "server/tcp.h"

#include <stdlib.h>
#include <string.h>

/* Clients are closed 3.5 s after the signal at the latest, and the process must be gone in 5. */
enum { STOPPING_RECORD_MS = 3800 };

static void on_stop(uv_async_t *stop) {
    uv_stop(stop->loop);
}

static void on_signal(uv_signal_t *handle, int number) {
    parapet_log("shutting down on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    uv_stop(handle->loop);
}

static void on_gpu_loss(void *context) {
    parapet_server *server = context;
    if (server->config.engine.kind != PARAPET_ENGINE_CUDA) {
        parapet_log("the GPU is lost until a restart; carrying on with the CPU");
        return;
    }
    parapet_log("the GPU is lost and --engine is cuda: shutting down, to be restarted");
    parapet_server_stop(server);
}

static bool listen_for_stop(parapet_server *server) {
    static const int numbers[] = {SIGTERM, SIGINT};
    int error = uv_async_init(&server->uv, &server->stop, on_stop);
    for (size_t i = 0; i < 2 && !error; i++) {
        error = uv_signal_init(&server->uv, &server->signals[i]);
        if (!error)
            error = uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
    if (error)
        parapet_log("cannot start: %s", uv_strerror(error));
    return !error;
}

static bool refuse_port(const parapet_server_config *config, const char *problem) {
    parapet_log("cannot listen on %s port %u: %s", config->bind, config->port, problem);
    return false;
}

/* The address also settles how many loops there are by default. */
static bool find_address(parapet_server *server) {
    parapet_server_config *config = &server->config;
    parapet_address *address = &server->listener.address;
    const char *problem = parapet_address_resolve(config->bind, config->port, address);
    if (problem)
        return refuse_port(config, problem);
    bool is_loopback = parapet_address_is_loopback(address);
    if (!config->terms.token && !is_loopback)
        return refuse_port(config, "other machines could connect, so a token is required: set "
                                   "PARAPET_TOKEN, or give --token-file FILE");
    if (config->threads == 0)
        config->threads = parapet_default_threads(uv_available_parallelism(), is_loopback);
    return true;
}

static bool open_port(parapet_server *server) {
    parapet_listener *listener = &server->listener;
    *listener = (parapet_listener){.address = listener->address,
                                   .adopt = parapet_tcp_adopt,
                                   .loops = server->loops,
                                   .loop_count = server->config.threads,
                                   .counters = &server->counters};
    int error = parapet_listener_open(listener, &server->uv);
    return !error || refuse_port(&server->config, strerror(error));
}

/* On the game port's address. */
static bool open_http_port(parapet_server *server) {
    const parapet_server_config *config = &server->config;
    uint32_t port = config->web.port;
    if (port == PARAPET_HTTP_PORT_OFF)
        return true;
    if (port == PARAPET_HTTP_PORT_BESIDE)
        port = config->port ? config->port + 1U : 0;
    parapet_listener *listener = &server->http_listener;
    *listener = (parapet_listener){.address = server->listener.address,
                                   .adopt = parapet_web_adopt,
                                   .loops = server->loops,
                                   .loop_count = config->threads,
                                   .counters = &server->counters};
    server->commons.port = parapet_address_port(&listener->address);
    parapet_address_set_port(&listener->address, (uint16_t)port);
    int error = port > UINT16_MAX ? ERANGE : parapet_listener_open(listener, &server->uv);
    if (error)
        parapet_log("cannot listen for HTTP on %s port %u: %s; give --http-port N, or off",
                    config->bind, port, strerror(error));
    return !error;
}

static bool start_engines(parapet_server *server) {
    const parapet_engine_config *engine = &server->config.engine;
    parapet_dispatch *dispatch = &server->commons.dispatch;
    dispatch->watch.on_loss = on_gpu_loss;
    dispatch->watch.context = server;
    parapet_status status =
        parapet_dispatch_start(dispatch, engine, server->config.threads, &server->commons.counters);
    if (status != PARAPET_OK) {
        const char *problem = status == PARAPET_NO_GPU ? parapet_gpu_problem(engine->device) : NULL;
        parapet_log("cannot start the engine: %s%s%s", parapet_status_text(status),
                    problem ? ": " : "", problem ? problem : "");
        return false;
    }
    parapet_count(&server->counters, PARAPET_COUNT_GPU_IN_USE, dispatch->info.has_cuda);
    return true;
}

static void log_for_recorder(void *context, const char *line) {
    (void)context;
    parapet_log("%s", line);
}

static bool start_recorder(parapet_server *server) {
    recorder_config *config = &server->config.recording;
    config->log = log_for_recorder;
    if (config->queue_bytes_max > server->config.terms.memory_bytes_max)
        config->queue_bytes_max = server->config.terms.memory_bytes_max;
    int error = config->folder ? recorder_create(config, &server->commons.recorder) : 0;
    if (error)
        parapet_log("cannot record into %s: %s", config->folder, strerror(error));
    return !error;
}

static void *run_loop(void *loop) {
    parapet_loop_run(loop);
    return NULL;
}

/* All are made before any runs, since each adds to the chain of counters that all read. */
static bool start_loops(parapet_server *server) {
    unsigned wanted = server->config.threads, made = 0, *running = &server->running_count;
    while (made < wanted &&
           (server->loops[made] = parapet_loop_create(&server->commons, &server->config.engine)))
        made++;
    if (made == wanted && server->config.web.port != PARAPET_HTTP_PORT_OFF &&
        !(server->web = parapet_web_create(&server->config.web, server->loops, wanted)))
        return false;
    while (made == wanted && *running < wanted &&
           pthread_create(&server->threads[*running], NULL, run_loop, server->loops[*running]) == 0)
        ++*running;
    if (*running < wanted)
        parapet_log("cannot start %u threads: out of memory or file descriptors", wanted);
    return *running == wanted;
}

parapet_server *parapet_server_create(const parapet_server_config *config) {
    parapet_server *server = calloc(1, sizeof *server);
    if (!server || uv_loop_init(&server->uv) != 0) {
        parapet_log("cannot start: out of memory or file descriptors");
        free(server);
        return NULL;
    }
    server->config = *config;
    parapet_commons *commons = &server->commons;
    commons->terms = config->terms;
    commons->counters = &server->counters;
    commons->ledger.terms = &commons->terms;
    commons->ledger.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (listen_for_stop(server) && find_address(server) && start_engines(server) &&
        start_recorder(server) && start_loops(server) && open_port(server) &&
        open_http_port(server))
        return server;
    parapet_server_destroy(server);
    return NULL;
}

static void see_clients_off(parapet_server *server) {
    parapet_listener_close(&server->http_listener);
    parapet_listener_close(&server->listener);
    for (unsigned i = 0; i < server->running_count; i++)
        parapet_mailbox_post_stop(&server->loops[i]->mailbox);
    while (server->running_count > 0)
        pthread_join(server->threads[--server->running_count], NULL);
}

bool parapet_server_run(parapet_server *server) {
    uv_run(&server->uv, UV_RUN_DEFAULT);
    recorder_set_deadline(server->commons.recorder, STOPPING_RECORD_MS);
    see_clients_off(server);
    return server->config.engine.kind != PARAPET_ENGINE_CUDA ||
           !server->commons.dispatch.watch.is_lost;
}

void parapet_server_stop(parapet_server *server) {
    uv_async_send(&server->stop);
}

void parapet_server_destroy(parapet_server *server) {
    see_clients_off(server);
    recorder_destroy(server->commons.recorder);
    parapet_dispatch_stop(&server->commons.dispatch);
    parapet_web_destroy(server->web);
    for (unsigned i = 0; i < server->config.threads; i++)
        parapet_loop_destroy(server->loops[i]);
    parapet_close_uv_loop(&server->uv);
    free(server);
}
