/* Gathers what `welcome` and `stats` report. */
#include "server/replies.h"

static uint64_t total(const parapet_host *host, unsigned first, unsigned run) {
    return parapet_counters_sum(host->all_counters ? host->all_counters : &host->counters, first,
                                run);
}

static bool write_welcome(const parapet_host *host, parapet_buffer *out) {
    const parapet_terms *terms = &host->terms;
    bool has_cuda =
        total(host, PARAPET_COUNT_GPU_IN_USE, 1) || parapet_engine_describe(host->engine)->has_cuda;
    parapet_welcome welcome = {.version = parapet_version(),
                               .engine = has_cuda ? "cuda" : "cpu",
                               .limits = terms->message,
                               .rooms_max = terms->rooms_max,
                               .connections_max = terms->connections_max,
                               .memory_bytes_max = terms->memory_bytes_max,
                               .hello_bytes_max = terms->hello_bytes_max,
                               .hello_timeout_ms = terms->hello_timeout_ms,
                               .message_timeout_ms = terms->message_timeout_ms,
                               .reply_timeout_ms = terms->reply_timeout_ms};
    return parapet_write_welcome(out, &welcome);
}

static bool write_stats(const parapet_host *host, parapet_buffer *out) {
    parapet_stats stats = {.connections = total(host, PARAPET_COUNT_CONNECTIONS, 1),
                           .rooms = total(host, PARAPET_COUNT_ROOMS, 1),
                           .batches = total(host, PARAPET_COUNT_BATCHES, PARAPET_BATCH_BUCKETS),
                           .cuda_ticks = total(host, PARAPET_COUNT_CUDA_TICKS, 1),
                           .cpu_ticks = total(host, PARAPET_COUNT_CPU_TICKS, 1),
                           .errors = total(host, PARAPET_COUNT_ERRORS, PARAPET_ERROR_CODE_COUNT)};
    stats.ticks = stats.cuda_ticks + stats.cpu_ticks;
    return parapet_write_stats(out, &stats);
}

bool parapet_reply_to_control(parapet_host *host, const parapet_message *message,
                              parapet_buffer *out) {
    if (message->type == PARAPET_MESSAGE_HELLO ? write_welcome(host, out) : write_stats(host, out))
        return true;
    parapet_error refusal = *parapet_out_of_memory();
    refusal.fatal = false;
    return parapet_reply_with_error(host, &refusal, NULL, out);
}

bool parapet_reply_with_error(parapet_host *host, const parapet_error *error,
                              const parapet_message *cause, parapet_buffer *out) {
    parapet_count_error(&host->counters, error);
    return parapet_write_error(out, error, cause);
}

const parapet_error *parapet_out_of_memory(void) {
    static const parapet_error error = {PARAPET_ERROR_OVERLOADED, true,
                                        "the server is out of memory"};
    return &error;
}

const parapet_error *parapet_shutting_down(void) {
    static const parapet_error error = {
        PARAPET_ERROR_SHUTTING_DOWN, true,
        "the server is shutting down; reconnect, and send the towers again"};
    return &error;
}
