/* Replies to ticks, and errors, are printed straight into the buffer; cJSON builds the
 * rare ones. */
#include "protocol/writer.h"

#include "protocol/print.h"

#include <cJSON.h>

/* The most that one assignment takes, or a reply's other keys without the ignored ones. */
enum { PART_BYTES = 2 * PARAPET_LABEL_JSON_BYTES + 128 };

_Static_assert(PART_BYTES + 4 * sizeof((parapet_error *)0)->message <= PARAPET_ERROR_REPLY_BYTES,
               "an error whose text has few control characters fits");

static char *reserve(parapet_buffer *out, size_t bytes) {
    return parapet_buffer_reserve(out, bytes) ? out->data + out->size : NULL;
}

static bool commit(parapet_buffer *out, const char *end) {
    out->size = (size_t)(end - out->data);
    return true;
}

static char *print_room(char *at, const parapet_label *room) {
    at = PARAPET_PRINT_LITERAL(at, ",\"room\":");
    return at + parapet_label_format(room, at);
}

static char *print_tick(char *at, uint64_t tick) {
    return parapet_print_integer(PARAPET_PRINT_LITERAL(at, ",\"tick\":"), (int64_t)tick);
}

static inline char *print_id(char *at, const parapet_labels *ids, uint32_t place) {
    if (ids->kind != PARAPET_LABEL_STRING)
        return parapet_print_integer(
            at, ids->kind == PARAPET_LABEL_ABSENT ? place : parapet_labels_value(ids, place));
    size_t size;
    const char *text = parapet_labels_text(ids, place, &size);
    return parapet_print_string(at, text, size);
}

/* Each is followed by a comma. */
static bool write_assignments(parapet_buffer *out, const parapet_targets *targets, uint32_t tower) {
    const parapet_hit *hits = targets->hits + (size_t)tower * targets->hits_per_tower;
    uint32_t locked = targets->locked ? targets->locked[tower] : 0;
    for (uint32_t i = 0; i < targets->hits_per_tower && hits[i].critter != PARAPET_NO_CRITTER;
         i++) {
        char *at = reserve(out, PART_BYTES);
        if (!at)
            return false;
        at = PARAPET_PRINT_LITERAL(at, "{\"tower\":");
        at = print_id(at, &targets->towers->table.ids, tower);
        at = PARAPET_PRINT_LITERAL(at, ",\"critter\":");
        at = print_id(at, &targets->message->critters.table.ids, hits[i].critter);
        at = PARAPET_PRINT_LITERAL(at, ",\"distance\":");
        at = parapet_print_distance(at, hits[i].distance);
        if (i < locked)
            at = PARAPET_PRINT_LITERAL(at, ",\"locked\":true");
        commit(out, PARAPET_PRINT_LITERAL(at, "},"));
    }
    return true;
}

static bool write_targets(parapet_buffer *out, const parapet_targets *targets) {
    char *at = reserve(out, PART_BYTES);
    if (!at)
        return false;
    at = PARAPET_PRINT_LITERAL(at, "{\"type\":\"targets\"");
    at = print_tick(print_room(at, &targets->message->room), targets->tick);
    commit(out, PARAPET_PRINT_LITERAL(at, ",\"assignments\":["));

    for (uint32_t tower = 0; tower < targets->towers->columns.count; tower++) {
        if (!write_assignments(out, targets, tower))
            return false;
    }
    out->size -= out->data[out->size - 1] == ',';

    const parapet_buffer *ignored = &targets->message->ignored;
    at = reserve(out, sizeof "],\"ignored\":[]}\n" + ignored->size);
    if (!at)
        return false;
    if (ignored->size)
        at = mempcpy(PARAPET_PRINT_LITERAL(at, "],\"ignored\":["), ignored->data, ignored->size);
    return commit(out, PARAPET_PRINT_LITERAL(at, "]}\n"));
}

bool parapet_write_targets(parapet_buffer *out, const parapet_targets *targets) {
    size_t size = out->size;
    if (write_targets(out, targets))
        return true;
    out->size = size;
    return false;
}

bool parapet_write_left(parapet_buffer *out, const parapet_label *room) {
    char *at = reserve(out, PART_BYTES);
    if (!at)
        return false;
    at = print_room(PARAPET_PRINT_LITERAL(at, "{\"type\":\"left\""), room);
    return commit(out, PARAPET_PRINT_LITERAL(at, "}\n"));
}

bool parapet_write_error(parapet_buffer *out, const parapet_error *error,
                         const parapet_message *cause) {
    char line[PART_BYTES + 6 * sizeof error->message];
    char *at = PARAPET_PRINT_LITERAL(line, "{\"type\":\"error\"");
    if (cause && cause->has_room)
        at = print_room(at, &cause->room);
    if (cause && cause->has_tick)
        at = print_tick(at, cause->tick);
    at = stpcpy(PARAPET_PRINT_LITERAL(at, ",\"code\":\""), parapet_error_code_name(error->code));
    at = PARAPET_PRINT_LITERAL(at, "\",\"message\":");
    at = parapet_print_string(at, error->message, strlen(error->message));
    at = stpcpy(at, error->fatal ? ",\"fatal\":true}\n" : ",\"fatal\":false}\n");
    return parapet_buffer_append(out, line, (size_t)(at - line));
}

typedef struct named_count {
    const char *name;
    uint64_t value;
} named_count;

/* As raw text, because cJSON would round a count of 16 digits and write 10^15 with an exponent. */
static bool add_counts(cJSON *object, const named_count *counts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char digits[PARAPET_PRINT_NUMBER_BYTES];
        uint64_t value = counts[i].value < INT64_MAX ? counts[i].value : INT64_MAX;
        *parapet_print_integer(digits, (int64_t)value) = '\0';
        if (!cJSON_AddRawToObject(object, counts[i].name, digits))
            return false;
    }
    return true;
}

/* Deletes the object. */
static bool write_object(parapet_buffer *out, cJSON *object, bool complete) {
    char *text = complete ? cJSON_PrintUnformatted(object) : NULL;
    char *at = text ? reserve(out, strlen(text) + 1) : NULL;
    if (at)
        commit(out, PARAPET_PRINT_LITERAL(stpcpy(at, text), "\n"));
    cJSON_free(text);
    cJSON_Delete(object);
    return at != NULL;
}

bool parapet_write_welcome(parapet_buffer *out, const parapet_welcome *welcome) {
    const named_count limits[] = {
        {"max_message_bytes", welcome->limits.message_bytes_max},
        {"max_depth", welcome->limits.depth_max},
        {"max_critters", welcome->limits.critters_max},
        {"max_towers", welcome->limits.towers_max},
        {"max_shots", welcome->limits.shots_max},
        {"max_pairs", welcome->limits.pairs_max},
        {"max_rooms", welcome->rooms_max},
        {"max_connections", welcome->connections_max},
        {"max_memory_bytes", welcome->memory_bytes_max},
        {"message_timeout_ms", welcome->message_timeout_ms},
        {"reply_timeout_ms", welcome->reply_timeout_ms},
        {"max_hello_bytes", welcome->hello_bytes_max},
        {"hello_timeout_ms", welcome->hello_timeout_ms},
    };
    cJSON *object = cJSON_CreateObject();
    bool complete = object && cJSON_AddStringToObject(object, "type", "welcome") &&
                    cJSON_AddNumberToObject(object, "protocol", PARAPET_PROTOCOL_VERSION) &&
                    cJSON_AddStringToObject(object, "version", welcome->version) &&
                    cJSON_AddStringToObject(object, "engine", welcome->engine) &&
                    add_counts(cJSON_AddObjectToObject(object, "limits"), limits,
                               sizeof limits / sizeof *limits);
    return write_object(out, object, complete);
}

bool parapet_write_stats(parapet_buffer *out, const parapet_stats *stats) {
    const named_count counts[] = {
        {"connections", stats->connections},
        {"rooms", stats->rooms},
        {"ticks", stats->ticks},
        {"batches", stats->batches},
        {"cuda_ticks", stats->cuda_ticks},
        {"cpu_ticks", stats->cpu_ticks},
        {"errors", stats->errors},
    };
    cJSON *object = cJSON_CreateObject();
    bool complete = object && cJSON_AddStringToObject(object, "type", "stats") &&
                    add_counts(object, counts, sizeof counts / sizeof *counts);
    return write_object(out, object, complete);
}
