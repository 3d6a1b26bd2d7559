#include "tools/common/tick.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed columns are copied as they lie");

/* More than a tower, a critter, or the keys around the lists can take, the room's name apart. */
enum { PIECE_BYTES_MAX = 320 };

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* Adds `,"key":value` if the column is there. */
#define PUT_COLUMN(at, list, key, row, put)                                                        \
    ((list)->key ? put(PUT(at, ",\"" #key "\":"), (list)->key[row]) : (at))

const char *policy_name(unsigned policy) {
    static const char *const names[] = {"nearest",   "farthest", "first", "last",
                                        "strongest", "weakest",  "random"};
    return policy < sizeof names / sizeof *names ? names[policy] : NULL;
}

static char *put_integer(char *at, int64_t value) {
    uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *at = '-';
    at += value < 0;
    for (uint64_t power = 10; power <= left; power *= 10)
        at++;
    char *end = at + 1;
    do
        *at-- = (char)('0' + left % 10);
    while (left /= 10);
    return end;
}

/* Reads back as the same float. Hundredths, which nearly all values are, need no printf. */
static char *put_float(char *at, float value) {
    double size = fabsf(value);
    uint32_t hundredths = size < 1e7 ? (uint32_t)(size * 100 + 0.5) : 0;
    if ((float)(hundredths / 100.0) != size)
        return isinf(value) ? PUT(at, "1e39") : at + snprintf(at, 24, "%.9g", value);
    *at = '-';
    at = put_integer(at + (value < 0), hundredths / 100);
    hundredths %= 100;
    at[0] = '.';
    at[1] = (char)('0' + hundredths / 10);
    at[2] = (char)('0' + hundredths % 10);
    return at + (hundredths ? 3 : 0);
}

static char *put_policy(char *at, uint8_t policy) {
    return PUT(stpcpy(PUT(at, "\""), policy_name(policy)), "\"");
}

static char *put_flag(char *at, uint8_t flag) {
    return stpcpy(at, flag ? "true" : "false");
}

static char *put_tower(char *at, const client_tick *tick, uint32_t row) {
    const parapet_towers *towers = &tick->towers;
    at = put_integer(PUT(at, "{\"id\":"), tick->tower_ids[row]);
    at = PUT_COLUMN(at, towers, x, row, put_float);
    at = PUT_COLUMN(at, towers, y, row, put_float);
    at = PUT_COLUMN(at, towers, z, row, put_float);
    at = PUT_COLUMN(at, towers, range, row, put_float);
    at = PUT_COLUMN(at, towers, min_range, row, put_float);
    at = PUT_COLUMN(at, towers, policy, row, put_policy);
    at = PUT_COLUMN(at, towers, mask, row, put_integer);
    at = PUT_COLUMN(at, towers, shots, row, put_integer);
    return PUT_COLUMN(at, tick, lock, row, put_flag);
}

static char *put_critter(char *at, const client_tick *tick, uint32_t row) {
    const parapet_critters *critters = &tick->critters;
    at = put_integer(PUT(at, "{\"id\":"), tick->critter_ids[row]);
    at = PUT_COLUMN(at, critters, x, row, put_float);
    at = PUT_COLUMN(at, critters, y, row, put_float);
    at = PUT_COLUMN(at, critters, z, row, put_float);
    at = PUT_COLUMN(at, critters, hp, row, put_float);
    at = PUT_COLUMN(at, critters, progress, row, put_float);
    at = PUT_COLUMN(at, critters, radius, row, put_float);
    at = PUT_COLUMN(at, critters, layers, row, put_integer);
    return PUT_COLUMN(at, critters, priority, row, put_integer);
}

static bool append_text(parapet_buffer *out, const char *text) {
    return parapet_buffer_append(out, text, strlen(text));
}

static bool append_list(parapet_buffer *out, const char *opening, const client_tick *tick,
                        uint32_t count, char *put_row(char *, const client_tick *, uint32_t)) {
    if (!append_text(out, opening))
        return false;
    for (uint32_t row = 0; row < count; row++) {
        if (!parapet_buffer_reserve(out, PIECE_BYTES_MAX))
            return false;
        char *end = PUT(put_row(out->data + out->size, tick, row), "},");
        out->size = (size_t)(end - out->data) - (row + 1 == count);
    }
    return append_text(out, "]");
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
    char *at = put_integer(PUT(out->data + out->size, ",\"packed\":{\"count\":"), c->count);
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
    at = put_integer(PUT(at, "\",\"tick\":"), (int64_t)tick->tick);
    at = tick->seed ? put_integer(PUT(at, ",\"seed\":"), (int64_t)tick->seed) : at;
    out->size = (size_t)(at - out->data);
    if (tick->has_towers && !append_list(out, ",\"towers\":[", tick, tick->towers.count, put_tower))
        return false;
    if (packed)
        return append_packed(out, tick);
    return append_list(out, ",\"critters\":[", tick, tick->critters.count, put_critter) &&
           append_text(out, "}");
}
