/* parapet-server. Exits 0 after a signal, 1 if it cannot serve, and 2 for bad usage. */
#include "server/heap.h"
#include "server/options.h"
#include "server/server.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };

/* Beyond the clients': for listeners, loops, recordings, and those who are being turned away. */
enum { SPARE_DESCRIPTORS = 32768 };

static void prepare_process(const parapet_server_config *config) {
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        /* No more than is of use: libwebsockets makes each loop a table of this many entries. */
        rlim_t wanted =
            2 * config->terms.connections_max + config->web.connections_max + SPARE_DESCRIPTORS;
        files.rlim_cur = wanted < files.rlim_max ? wanted : files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    parapet_heap_configure();
}

static void announce(const char *scheme, const parapet_listener *listener) {
    if (!listener->is_open)
        return;
    char address[PARAPET_ADDRESS_TEXT_BYTES];
    parapet_address_format(&listener->address, address);
    printf("listening on %s://%s\n", scheme, address);
}

static int serve(const parapet_server_config *config) {
    prepare_process(config);
    parapet_server *server = parapet_server_create(config);
    if (!server)
        return EXIT_FAILURE;
    printf("engine: %s\n", server->commons.dispatch.info.description);
    announce("http", &server->http_listener);
    announce("tcp", &server->listener);
    fflush(stdout);
    bool ended_well = parapet_server_run(server);
    parapet_server_destroy(server);
    return ended_well ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, const char **argv) {
    parapet_options options;
    parapet_options_outcome outcome = parapet_options_read(&options, argc, argv);
    int status = outcome == PARAPET_OPTIONS_BAD ? EXIT_USAGE : EXIT_SUCCESS;
    if (outcome == PARAPET_OPTIONS_SERVE)
        status = serve(&options.config);
    parapet_options_release(&options);
    return status;
}
