/* Drives the reader as a server does. */
#include "tests/protocol/transcript.h"

#include "protocol/read/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum cell_type { REAL, BITS, SIGNED, BYTE, LABEL } cell_type;

static void put_label(FILE *out, const parapet_label *label) {
    char json[PARAPET_LABEL_JSON_BYTES];
    parapet_label_format(label, json);
    fputs(json, out);
}

static void put_cell(FILE *out, cell_type type, const void *column, uint32_t row) {
    parapet_label label;
    switch (type) {
    case REAL:
        fprintf(out, "%.9g", ((const float *)column)[row]);
        break;
    case BITS:
        fprintf(out, "%u", ((const uint32_t *)column)[row]);
        break;
    case SIGNED:
        fprintf(out, "%d", ((const int32_t *)column)[row]);
        break;
    case BYTE:
        fprintf(out, "%d", ((const uint8_t *)column)[row]);
        break;
    case LABEL:
        parapet_labels_get(column, row, &label);
        put_label(out, &label);
        break;
    }
}

static void put_column(FILE *out, const char *name, cell_type type, const void *column,
                       uint32_t count) {
    if (!column ||
        (type == LABEL && ((const parapet_labels *)column)->kind == PARAPET_LABEL_ABSENT))
        return;
    fprintf(out, " %s=[", name);
    for (uint32_t row = 0; row < count; row++) {
        put_cell(out, type, column, row);
        fputc(row + 1 < count ? ' ' : ']', out);
    }
}

static void put_towers(FILE *out, const parapet_tower_list *list) {
    const parapet_towers *towers = &list->columns;
    fprintf(out, " towers=%u", towers->count);
    put_column(out, "id", LABEL, &list->table.ids, towers->count);
    put_column(out, "x", REAL, towers->x, towers->count);
    put_column(out, "y", REAL, towers->y, towers->count);
    put_column(out, "z", REAL, towers->z, towers->count);
    put_column(out, "range", REAL, towers->range, towers->count);
    put_column(out, "min_range", REAL, towers->min_range, towers->count);
    put_column(out, "mask", BITS, towers->mask, towers->count);
    put_column(out, "policy", BYTE, towers->policy, towers->count);
    put_column(out, "shots", BYTE, towers->shots, towers->count);
    put_column(out, "lock", BYTE, list->lock, towers->count);
}

static void put_critters(FILE *out, const parapet_critter_list *list) {
    const parapet_critters *critters = &list->columns;
    fprintf(out, " critters=%u", critters->count);
    put_column(out, "id", LABEL, &list->table.ids, critters->count);
    put_column(out, "x", REAL, critters->x, critters->count);
    put_column(out, "y", REAL, critters->y, critters->count);
    put_column(out, "z", REAL, critters->z, critters->count);
    put_column(out, "hp", REAL, critters->hp, critters->count);
    put_column(out, "progress", REAL, critters->progress, critters->count);
    put_column(out, "radius", REAL, critters->radius, critters->count);
    put_column(out, "layers", BITS, critters->layers, critters->count);
    put_column(out, "priority", SIGNED, critters->priority, critters->count);
}

static void put_text(FILE *out, const char *name, const parapet_buffer *text) {
    if (text->size)
        fprintf(out, " %s=%.*s", name, (int)text->size, text->data);
}

static void put_message(FILE *out, parapet_reader *reader, parapet_message *message, reading how) {
    static const char *const types[] = {"tick", "hello", "leave", "stats"};
    parapet_error *error = &message->error;
    if (message->type == PARAPET_MESSAGE_TICK && message->has_towers &&
        !parapet_check_tick(&message->towers, &message->critters, &reader->limits, error))
        message->type = PARAPET_MESSAGE_REFUSED;
    bool refused = message->type == PARAPET_MESSAGE_REFUSED;
    fputs(refused ? parapet_error_code_name(error->code) : types[message->type], out);
    if (refused && error->fatal)
        fputc('!', out);
    if (message->has_room) {
        fputs(" room=", out);
        put_label(out, &message->room);
    }
    if (message->has_tick)
        fprintf(out, " tick=%" PRIu64, message->tick);

    if (refused) {
        bool guessed = how.drops_guesses && error->code == PARAPET_ERROR_BAD_JSON;
        fprintf(out, ": %.*s", (int)strcspn(error->message, guessed ? ";" : ""), error->message);
    } else if (message->type == PARAPET_MESSAGE_TICK) {
        if (message->seed)
            fprintf(out, " seed=%" PRIu64, message->seed);
        if (message->has_towers)
            put_towers(out, &message->towers);
        put_critters(out, &message->critters);
        parapet_reader_claim_ignored(reader, message);
        put_text(out, "ignored", &message->ignored);
    } else {
        put_text(out, "token", &message->token);
    }
    fputc('\n', out);
}

/* False after a fatal error. */
static bool take_read(FILE *out, parapet_reader *reader, parapet_message *message,
                      const char *bytes, size_t size, reading how) {
    char *copy = malloc(size);
    if (!copy)
        abort();
    memcpy(copy, bytes, size);
    message->parser->towers.skimming.is_on |= how.starts_skimming;
    message->parser->critters.skimming.is_on |= how.starts_skimming;
    bool open = true;
    for (size_t done = 0; open && done < size;) {
        parapet_read_result result = parapet_read(reader, message, copy + done, size - done);
        done += result.consumed;
        if (result.status == PARAPET_READ_MESSAGE) {
            put_message(out, reader, message, how);
            open = !message->error.fatal;
        }
    }
    free(copy);
    return open;
}

char *transcribe(const char *bytes, size_t size, reading how) {
    char *text = NULL;
    size_t text_size = 0;
    FILE *out = open_memstream(&text, &text_size);
    parapet_message *message = parapet_message_create();
    if (!out || !message)
        abort();
    message->parser->quick = parapet_choose_quick_ways(how.simd_max);

    parapet_reader reader = {.limits = how.limits};
    bool open = true;
    for (size_t done = 0, step; open && done < size; done += step) {
        step = done == 0 && how.first_bytes ? how.first_bytes : how.read_bytes;
        step = step == 0 || step > size - done ? size - done : step;
        open = take_read(out, &reader, message, bytes + done, step, how);
    }
    if (open && parapet_read_end(&reader, message))
        put_message(out, &reader, message, how);
    parapet_message_destroy(message);
    fclose(out);
    return text;
}
