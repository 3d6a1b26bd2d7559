/* parapet-server. Exits 0 after a signal, 1 if it cannot serve, and 2 for bad usage. */
#include "server/options.h"
#include "server/server.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { EXIT_USAGE = 2 };

static void prepare_process(void) {
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    /* Left to itself, glibc learns to keep even the largest blocks that are freed. The server keeps
     * its own buffers warm, and wants the rest given back. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

static int serve(const parapet_server_config *config) {
    prepare_process();
    parapet_server *server = parapet_server_create(config);
    if (!server)
        return EXIT_FAILURE;
    char address[PARAPET_ADDRESS_TEXT_BYTES];
    parapet_address_format(&server->listener.address, address);
    printf("engine: %s\n", server->commons.dispatch.info.description);
    printf("listening on tcp://%s\n", address);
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
