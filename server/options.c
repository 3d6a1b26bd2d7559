/* Numbers are described once, in a table that both the help and the parsing come from. */
#include "server/options.h"

#include "server/log.h"
#include "server/token.h"
#include "server/web/access.h"

#include <inttypes.h>
#include <math.h>
#include <popt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum unit { COUNT, BYTES, SECONDS } unit;

typedef struct number_option {
    const char *name, *help;
    unit unit;
    uint64_t least, most; /* in the field's unit, which for SECONDS is milliseconds */
    size_t offset, size;
} number_option;

#define FIELD(name)                                                                                \
    offsetof(parapet_server_config, name), sizeof((parapet_server_config *)NULL)->name
#define LARGE (1ULL << 53)

static const number_option numbers[] = {
    {"port", "TCP port; 0 picks a free one (7420)", COUNT, 0, UINT16_MAX, FIELD(port)},
    {"http-port", "port for the viewer, WebSocket and metrics, or off (the TCP port plus 1)", COUNT,
     0, UINT16_MAX, FIELD(web.port)},
    {"threads", "event loops (one a core; fewer on loopback, to leave cores to the games)", COUNT,
     1, PARAPET_THREADS_MAX, FIELD(threads)},
    {"device", "which GPU to use (0)", COUNT, 0, 1023, FIELD(engine.device)},
    {"max-message-bytes", "one message (256M)", BYTES, 1, LARGE,
     FIELD(terms.message.message_bytes_max)},
    {"max-depth", "nesting in a message (64)", COUNT, 1, PARAPET_DEPTH_CEILING,
     FIELD(terms.message.depth_max)},
    {"max-critters", "critters in a tick (4194304)", COUNT, 1, PARAPET_CRITTERS_MAX,
     FIELD(terms.message.critters_max)},
    {"max-towers", "towers in a tick (262144)", COUNT, 1, PARAPET_TOWERS_MAX,
     FIELD(terms.message.towers_max)},
    {"max-shots", "shots of all towers in a tick (262144)", COUNT, 1,
     (uint64_t)PARAPET_TOWERS_MAX *PARAPET_SHOTS_MAX, FIELD(terms.message.shots_max)},
    {"max-pairs", "towers times critters in a tick (34359738368)", COUNT, 1, LARGE,
     FIELD(terms.message.pairs_max)},
    {"max-rooms", "rooms of one connection (4096)", COUNT, 1, INT32_MAX, FIELD(terms.rooms_max)},
    {"max-connections", "connections (10000)", COUNT, 1, INT32_MAX, FIELD(terms.connections_max)},
    {"max-memory", "all clients' messages, rooms and replies (a quarter of the machine's)", BYTES,
     1, LARGE, FIELD(terms.memory_bytes_max)},
    {"max-hello-bytes", "a message before a required token (4K)", BYTES, 1, LARGE,
     FIELD(terms.hello_bytes_max)},
    {"hello-timeout", "time to present a required token (5)", SECONDS, 1, LARGE,
     FIELD(terms.hello_timeout_ms)},
    {"message-timeout", "time to send one message (60)", SECONDS, 1, LARGE,
     FIELD(terms.message_timeout_ms)},
    {"reply-timeout", "time to read one reply (30)", SECONDS, 1, LARGE,
     FIELD(terms.reply_timeout_ms)},
    {"max-http-connections", "HTTP connections other than WebSockets (4096)", COUNT, 1, INT32_MAX,
     FIELD(web.connections_max)},
    {"http-timeout", "time to send an HTTP request, or read its response (10)", SECONDS, 1,
     INT32_MAX, FIELD(web.timeout_ms)},
    {"record-max-bytes", "all files in the folder of recordings (10G)", BYTES, 1, LARGE,
     FIELD(recording.bytes_max)},
};

enum { NUMBER_COUNT = sizeof numbers / sizeof *numbers };

/* What popt returns; a number gives its place in the table, plus one. */
enum { BIND = NUMBER_COUNT + 1, ENGINE, TOKEN_FILE, ALLOW_ORIGIN, RECORD, VERSION, HELP };

static const struct poptOption words[] = {
    {"bind", 0, POPT_ARG_STRING, NULL, BIND,
     "address to listen on; any but loopback needs a token (127.0.0.1)", "ADDR"},
    {"engine", 0, POPT_ARG_STRING, NULL, ENGINE, "auto uses the GPU where it gains (auto)",
     "auto|cuda|cpu"},
    {"token-file", 0, POPT_ARG_STRING, NULL, TOKEN_FILE,
     "holds the token that clients must present; or set PARAPET_TOKEN", "FILE"},
    {"allow-origin", 0, POPT_ARG_STRING, NULL, ALLOW_ORIGIN,
     "let pages from this origin open a WebSocket; may be repeated", "ORIGIN"},
    {"record", 0, POPT_ARG_STRING, NULL, RECORD,
     "write a recording of each connection into this folder", "DIR"},
    {"version", 0, POPT_ARG_NONE, NULL, VERSION, "print the version", NULL},
    {"help", 'h', POPT_ARG_NONE, NULL, HELP, "print this help", NULL},
    POPT_TABLEEND,
};

/* NaN for a suffix that the unit does not have. */
static double scale_of(unit of, const char *suffix) {
    static const char prefixes[] = "KMGT";
    if (of == SECONDS)
        return !*suffix || strcmp(suffix, "s") == 0 ? 1000 : strcmp(suffix, "ms") == 0 ? 1 : NAN;
    if (!*suffix)
        return 1;
    if (of == COUNT ||
        (suffix[1] && strcasecmp(suffix + 1, "B") != 0 && strcasecmp(suffix + 1, "iB") != 0))
        return NAN;
    for (int i = 0; prefixes[i]; i++)
        if (strncasecmp(suffix, &prefixes[i], 1) == 0)
            return ldexp(1, 10 * (i + 1));
    return NAN;
}

static void log_bad_number(const number_option *option, const char *text) {
    if (option->unit == SECONDS)
        parapet_log("--%s: expected seconds, such as 30 or 0.5, got \"%s\"", option->name, text);
    else if (option->unit == BYTES)
        parapet_log("--%s: expected a size, such as 4096 or 512M, got \"%s\"", option->name, text);
    else
        parapet_log("--%s: expected a whole number from %" PRIu64 " to %" PRIu64 ", got \"%s\"",
                    option->name, option->least, option->most, text);
}

static bool set_number(parapet_server_config *config, const number_option *option,
                       const char *text) {
    char *suffix;
    double value = strtod(text, &suffix);
    value *= scale_of(option->unit, suffix);
    if (option->unit != COUNT)
        value = round(value);
    if (suffix == text || value != floor(value) || value < (double)option->least ||
        value > (double)option->most) {
        log_bad_number(option, text);
        return false;
    }
    void *field = (char *)config + option->offset;
    if (option->size == sizeof(uint16_t))
        *(uint16_t *)field = (uint16_t)value;
    else if (option->size == sizeof(uint32_t))
        *(uint32_t *)field = (uint32_t)value;
    else
        *(uint64_t *)field = (uint64_t)value;
    return true;
}

/* NULL for an option whose text is not kept. */
static char **place_for_text(parapet_options *options, int which) {
    switch (which) {
    case BIND:
        return &options->bind;
    case TOKEN_FILE:
        return &options->token_file;
    case RECORD:
        return &options->record;
    default:
        return NULL;
    }
}

static bool set_value(parapet_options *options, int which, const char *text) {
    parapet_server_config *config = &options->config;
    if (which == ENGINE) {
        bool is_known = parapet_engine_kind_from_name(text, &config->engine.kind);
        if (!is_known)
            parapet_log("--engine: expected auto, cuda or cpu, got \"%s\"", text);
        return is_known;
    }
    if (which == ALLOW_ORIGIN) {
        const char *problem = parapet_origins_add(&options->origins, text);
        if (problem)
            parapet_log("--allow-origin: %s, got \"%s\"", problem, text);
        return !problem;
    }
    const number_option *option = &numbers[which - 1];
    if (option->offset != offsetof(parapet_server_config, web.port) || strcasecmp(text, "off") != 0)
        return set_number(config, option, text);
    config->web.port = PARAPET_HTTP_PORT_OFF;
    return true;
}

/* Takes ownership of `text`. */
__attribute__((nonnull)) static bool set_option(parapet_options *options, int which, char *text) {
    char **kept = place_for_text(options, which);
    if (kept) {
        free(*kept);
        *kept = text;
        return true;
    }
    bool is_set = set_value(options, which, text);
    free(text);
    return is_set;
}

static void print_help(poptContext context) {
    puts("Tells each tower which critter to shoot. Games send ticks as JSON over TCP.\n");
    poptPrintHelp(context, stdout, 0);
    puts("\nWith a token, the viewer and /metrics need another: set PARAPET_ADMIN_TOKEN.\n"
         "\nExamples:\n"
         "  parapet-server\n"
         "  parapet-server --engine cuda --device 1 --port 7430\n"
         "  parapet-server --bind 0.0.0.0 --token-file token.txt --max-memory 4G");
}

static bool load_token(const char *file, const char *variable, char *token) {
    const char *problem = parapet_token_load(file, variable, token);
    if (problem)
        parapet_log("cannot take a token from %s: %s", file ? file : variable, problem);
    return !problem;
}

static bool load_tokens(parapet_options *options) {
    if (!load_token(options->token_file, "PARAPET_TOKEN", options->token) ||
        !load_token(NULL, "PARAPET_ADMIN_TOKEN", options->admin_token))
        return false;
    if (!options->token[0] || strcmp(options->token, options->admin_token) != 0)
        return true;
    parapet_log("PARAPET_ADMIN_TOKEN must differ from the game token, which every player holds");
    return false;
}

static parapet_options_outcome read_arguments(parapet_options *options, poptContext context) {
    int which;
    while ((which = poptGetNextOpt(context)) > 0) {
        if (which == HELP)
            print_help(context);
        else if (which == VERSION)
            printf("parapet-server %s\n", parapet_version());
        else if (set_option(options, which, poptGetOptArg(context)))
            continue;
        else
            return PARAPET_OPTIONS_BAD;
        return PARAPET_OPTIONS_DONE;
    }
    if (which < -1)
        parapet_log("%s: %s; see --help", poptBadOption(context, 0), poptStrerror(which));
    else if (poptPeekArg(context))
        parapet_log("%s: unexpected argument; see --help", poptPeekArg(context));
    else if (load_tokens(options))
        return PARAPET_OPTIONS_SERVE;
    return PARAPET_OPTIONS_BAD;
}

parapet_options_outcome parapet_options_read(parapet_options *options, int argc,
                                             const char **argv) {
    static const char *const units[] = {[COUNT] = "N", [BYTES] = "SIZE", [SECONDS] = "SECONDS"};
    struct poptOption table[NUMBER_COUNT + sizeof words / sizeof *words];
    for (int i = 0; i < NUMBER_COUNT; i++)
        table[i] = (struct poptOption){.longName = numbers[i].name,
                                       .argInfo = POPT_ARG_STRING,
                                       .val = i + 1,
                                       .descrip = numbers[i].help,
                                       .argDescrip = units[numbers[i].unit]};
    memcpy(table + NUMBER_COUNT, words, sizeof words);
    *options = (parapet_options){.config = parapet_server_config_default()};
    poptContext context = poptGetContext("parapet-server", argc, argv, table, 0);
    parapet_options_outcome outcome = read_arguments(options, context);
    poptFreeContext(context);
    if (options->bind)
        options->config.bind = options->bind;
    options->config.recording.folder = options->record;
    if (options->token[0])
        options->config.terms.token = options->token;
    if (options->admin_token[0])
        options->config.web.admin_token = options->admin_token;
    options->config.web.origins = options->origins.data;
    return outcome;
}

void parapet_options_release(parapet_options *options) {
    free(options->bind);
    free(options->token_file);
    free(options->record);
    parapet_buffer_release(&options->origins);
}
