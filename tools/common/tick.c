#include "tools/common/tick.h"

#include "protocol/print.h"
#include "protocol/read/field.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed columns are copied as they lie");

/* More than a tower, a critter, or the keys around the lists can take, the room's name apart. */
enum { PIECE_BYTES_MAX = 384 };

#define PUT PARAPET_PRINT_LITERAL

/* Adds `,"key":value` if the column is there. */
#define PUT_COLUMN(at, list, key, row, put)                                                        \
    ((list)->key ? put(PUT(at, ",\"" #key "\":"), (list)->key[row]) : (at))

/* Reads back as the same float. Hundredths, which nearly all values are, need no printf. */
static char *put_float(char *at, float value) {
    double size = fabsf(value);
    uint32_t hundredths = size < 1e7 ? (uint32_t)(size * 100 + 0.5) : 0;
    if ((float)(hundredths / 100.0) != size)
        return isinf(value) ? PUT(at, "1e39") : at + snprintf(at, 24, "%.9g", value);
    *at = '-';
    at = parapet_print_integer(at + (value < 0), hundredths / 100);
    hundredths %= 100;
    at[0] = '.';
    at[1] = (char)('0' + hundredths / 10);
    at[2] = (char)('0' + hundredths % 10);
    return at + (hundredths ? 3 : 0);
}

static char *put_policy(char *at, uint8_t policy) {
    return PUT(stpcpy(PUT(at, "\""), parapet_policy_name(policy)), "\"");
}

static char *put_flag(char *at, uint8_t flag) {
    return stpcpy(at, flag ? "true" : "false");
}

static char *put_tower(char *at, const client_tick *tick, uint32_t row) {
    const parapet_towers *towers = &tick->towers;
    at = parapet_print_integer(PUT(at, "{\"id\":"), tick->tower_ids[row]);
    at = PUT_COLUMN(at, towers, x, row, put_float);
    at = PUT_COLUMN(at, towers, y, row, put_float);
    at = PUT_COLUMN(at, towers, z, row, put_float);
    at = PUT_COLUMN(at, towers, range, row, put_float);
    at = PUT_COLUMN(at, towers, min_range, row, put_float);
    at = PUT_COLUMN(at, towers, policy, row, put_policy);
    at = PUT_COLUMN(at, towers, mask, row, parapet_print_integer);
    at = PUT_COLUMN(at, towers, shots, row, parapet_print_integer);
    return PUT_COLUMN(at, tick, lock, row, put_flag);
}

static char *put_critter(char *at, const client_tick *tick, uint32_t row) {
    const parapet_critters *critters = &tick->critters;
    at = parapet_print_integer(PUT(at, "{\"id\":"), tick->critter_ids[row]);
    at = PUT_COLUMN(at, critters, x, row, put_float);
    at = PUT_COLUMN(at, critters, y, row, put_float);
    at = PUT_COLUMN(at, critters, z, row, put_float);
    at = PUT_COLUMN(at, critters, hp, row, put_float);
    at = PUT_COLUMN(at, critters, progress, row, put_float);
    at = PUT_COLUMN(at, critters, radius, row, put_float);
    at = PUT_COLUMN(at, critters, layers, row, parapet_print_integer);
    return PUT_COLUMN(at, critters, priority, row, parapet_print_integer);
}

static bool append_list(parapet_buffer *out, const char *opening, const client_tick *tick,
                        uint32_t count, char *put_row(char *, const client_tick *, uint32_t)) {
    if (!parapet_buffer_append_text(out, opening))
        return false;
    for (uint32_t row = 0; row < count; row++) {
        if (!parapet_buffer_reserve(out, PIECE_BYTES_MAX))
            return false;
        char *end = PUT(put_row(out->data + out->size, tick, row), "},");
        out->size = (size_t)(end - out->data) - (row + 1 == count);
    }
    return parapet_buffer_append_text(out, "]");
}

static bool append_packed(parapet_buffer *out, const client_tick *tick) {
    const parapet_critters *c = &tick->critters;
    const struct {
        const char *name;
        const void *values;
    } columns[] = {{",\"x\"", c->x},
                   {",\"y\"", c->y},
                   {",\"z\"", c->z},
                   {",\"hp\"", c->hp},
                   {",\"progress\"", c->progress},
                   {",\"radius\"", c->radius},
                   {",\"layers\"", c->layers},
                   {",\"priority\"", c->priority}};
    size_t column_count = sizeof columns / sizeof *columns, column_bytes = 4 * (size_t)c->count;
    if (!parapet_buffer_reserve(out, PIECE_BYTES_MAX + (column_count + 1) * column_bytes))
        return false;
    char *at =
        parapet_print_integer(PUT(out->data + out->size, ",\"packed\":{\"count\":"), c->count);
    at = PUT(at, ",\"columns\":[\"id\"");
    for (size_t i = 0; i < column_count; i++)
        at = columns[i].values ? stpcpy(at, columns[i].name) : at;
    at = PUT(at, "]}}\n");
    for (uint32_t row = 0; row < c->count; row++)
        at = mempcpy(at, &(int32_t){(int32_t)tick->critter_ids[row]}, 4);
    for (size_t i = 0; i < column_count; i++)
        at = columns[i].values ? mempcpy(at, columns[i].values, column_bytes) : at;
    out->size = (size_t)(at - out->data);
    return true;
}

bool client_tick_encode(const client_tick *tick, bool packed, parapet_buffer *out) {
    if (!parapet_buffer_reserve(out, PIECE_BYTES_MAX + strlen(tick->room)))
        return false;
    char *at = stpcpy(PUT(out->data + out->size, "{\"room\":\""), tick->room);
    at = parapet_print_integer(PUT(at, "\",\"tick\":"), (int64_t)tick->tick);
    at = tick->seed ? parapet_print_integer(PUT(at, ",\"seed\":"), (int64_t)tick->seed) : at;
    out->size = (size_t)(at - out->data);
    if (tick->has_towers && !append_list(out, ",\"towers\":[", tick, tick->towers.count, put_tower))
        return false;
    if (packed)
        return append_packed(out, tick);
    return append_list(out, ",\"critters\":[", tick, tick->critters.count, put_critter) &&
           parapet_buffer_append_text(out, "}");
}

bool client_room_encode(const char *type, const char *room, parapet_buffer *out) {
    return parapet_buffer_append_text(out, "{\"type\":\"") &&
           parapet_buffer_append_text(out, type) &&
           parapet_buffer_append_text(out, "\",\"room\":\"") &&
           parapet_buffer_append_text(out, room) && parapet_buffer_append_text(out, "\"}");
}
