/* Every name and label is the server's own: nothing that a client wrote comes here. */
#include "server/web/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct page {
    FILE *out;
    const parapet_counters *counters;
    const char *family; /* whose samples are being written */
} page;

static const struct {
    const char *name, *type, *help;
    parapet_counter counter;
} plain_metrics[] = {
    {"connections", "gauge", "Games connected, over TCP or WebSocket.", PARAPET_COUNT_CONNECTIONS},
    {"rooms", "gauge", "Rooms of all connections.", PARAPET_COUNT_ROOMS},
    {"client_memory_bytes", "gauge", "Memory held for clients' messages, rooms and replies.",
     PARAPET_COUNT_MEMORY_BYTES},
    {"gpu_in_use", "gauge", "1 while the server has a working GPU.", PARAPET_COUNT_GPU_IN_USE},
    {"connections_accepted_total", "counter", "Games that have connected.", PARAPET_COUNT_ACCEPTED},
    {"accept_failures_total", "counter", "Times that accepting paused for want of resources.",
     PARAPET_COUNT_ACCEPT_FAILURES},
    {"received_bytes_total", "counter", "Bytes of games' messages.", PARAPET_COUNT_BYTES_IN},
    {"sent_bytes_total", "counter", "Bytes of replies to games.", PARAPET_COUNT_BYTES_OUT},
    {"abandoned_ticks_total", "counter", "Ticks given up because their client had gone.",
     PARAPET_COUNT_ABANDONED_TICKS},
    {"cuda_faults_total", "counter", "Failed calls to the GPU.", PARAPET_COUNT_CUDA_FAULTS},
};

static uint64_t total(const page *to, unsigned counter) {
    return parapet_counters_sum(to->counters, counter, 1);
}

static void begin(page *to, const char *name, const char *type, const char *help) {
    to->family = name;
    fprintf(to->out, "# HELP parapet_%s %s\n# TYPE parapet_%s %s\n", name, help, name, type);
}

static void print_single(page *to, const char *name, const char *type, const char *help,
                         uint64_t value) {
    begin(to, name, type, help);
    fprintf(to->out, "parapet_%s %" PRIu64 "\n", name, value);
}

static void print_sample(const page *to, const char *key, const char *label, uint64_t value) {
    fprintf(to->out, "parapet_%s{%s=\"%s\"} %" PRIu64 "\n", to->family, key, label, value);
}

static void print_ticks(page *to) {
    uint64_t cpu = total(to, PARAPET_COUNT_CPU_TICKS), cuda = total(to, PARAPET_COUNT_CUDA_TICKS);
    begin(to, "ticks_total", "counter", "Ticks targeted, by engine.");
    print_sample(to, "engine", "cpu", cpu);
    print_sample(to, "engine", "cuda", cuda);

    begin(to, "batch_ticks", "histogram", "Ticks in each call to an engine.");
    uint64_t batches = 0;
    for (unsigned bucket = 0; bucket < PARAPET_BATCH_BUCKETS; bucket++) {
        batches += total(to, PARAPET_COUNT_BATCHES + bucket);
        fprintf(to->out, "parapet_batch_ticks_bucket{le=\"%u\"} %" PRIu64 "\n", 1U << bucket,
                batches);
    }
    fprintf(to->out,
            "parapet_batch_ticks_bucket{le=\"+Inf\"} %" PRIu64 "\n"
            "parapet_batch_ticks_sum %" PRIu64 "\nparapet_batch_ticks_count %" PRIu64 "\n",
            batches, cpu + cuda, batches);
}

static void print_stages(page *to) {
    static const char *const stages[] = {"read", "queue", "target", "reply"};
    begin(to, "stage_seconds_total", "counter", "Time that ticks have spent in each stage.");
    for (unsigned i = 0; i < sizeof stages / sizeof *stages; i++)
        fprintf(to->out, "parapet_%s{stage=\"%s\"} %.9f\n", to->family, stages[i],
                (double)total(to, PARAPET_COUNT_READ_NS + i) / 1e9);
}

static void print_errors(page *to) {
    begin(to, "errors_total", "counter", "Errors, by their code in the protocol.");
    for (unsigned code = PARAPET_ERROR_NONE + 1; code < PARAPET_ERROR_CODE_COUNT; code++)
        print_sample(to, "code", parapet_error_code_name(code),
                     total(to, PARAPET_COUNT_ERRORS + code));
    begin(to, "limit_refusals_total", "counter", "Errors at a limit, by the option that sets it.");
    for (unsigned limit = 0; limit < PARAPET_LIMIT_COUNT; limit++)
        print_sample(to, "option", parapet_limit_option(limit),
                     total(to, PARAPET_COUNT_LIMITS + limit));
}

static void print_http(page *to, const parapet_web *web) {
    begin(to, "http_dropped_total", "counter",
          "HTTP connections closed at a limit, by the option that sets it.");
    print_sample(to, "option", "http-timeout", web->timed_out);
    print_sample(to, "option", "max-http-connections", web->crowded_out);
    print_single(to, "http_refused_total", "counter",
                 "HTTP requests refused for their host, origin or token.", web->refused);
}

static void print_process(page *to, const parapet_commons *commons) {
    size_t resident = 0;
    if (uv_resident_set_memory(&resident) == 0)
        print_single(to, "resident_memory_bytes", "gauge", "Memory of the whole process.",
                     resident);
    print_single(to, "client_memory_limit_bytes", "gauge", "The value of --max-memory.",
                 commons->terms.memory_bytes_max);
    print_single(to, "connections_limit", "gauge", "The value of --max-connections.",
                 commons->terms.connections_max);
    print_single(to, "recordings_lost_total", "counter", "Recordings that ended early.",
                 commons->recorder ? recorder_losses(commons->recorder) : 0);
    begin(to, "build_info", "gauge", "Always 1; the label is the server's version.");
    print_sample(to, "version", parapet_version(), 1);
}

char *parapet_metrics_print(const parapet_door *door, size_t *size) {
    char *text = NULL;
    page to = {.out = open_memstream(&text, size), .counters = door->loop->commons->counters};
    if (!to.out)
        return NULL;
    print_ticks(&to);
    print_stages(&to);
    print_errors(&to);
    for (size_t i = 0; i < sizeof plain_metrics / sizeof *plain_metrics; i++)
        print_single(&to, plain_metrics[i].name, plain_metrics[i].type, plain_metrics[i].help,
                     total(&to, plain_metrics[i].counter));
    print_http(&to, door->web);
    print_process(&to, door->loop->commons);
    bool has_failed = ferror(to.out);
    if (fclose(to.out) == 0 && !has_failed)
        return text;
    free(text);
    return NULL;
}
