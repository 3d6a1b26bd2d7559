/* The two schemas, and the way from a token to a checked value. */
#include "protocol/read/field.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define REAL(key, name, fallback, min, max, bounds)                                                \
    { {key}, name, PARAPET_HOLDS_REAL, {.real = (fallback)}, min, max, bounds }
#define WHOLE(kind, name, fallback, min, max, bounds)                                              \
    { {name}, name, PARAPET_HOLDS_##kind, {.bits = (fallback)}, min, max, bounds }

#define COORDINATE(name)                                                                           \
    REAL(name, name, 0, -PARAPET_COORDINATE_MAX, PARAPET_COORDINATE_MAX,                           \
         "from -16777216 to 16777216")
#define FINITE(name, fallback) REAL(name, name, fallback, -FLT_MAX, FLT_MAX, "a finite float32")
#define LENGTH(key, name) REAL(key, name, 0, 0, FLT_MAX, "finite, and 0 or more")
#define BITS(name, fallback)                                                                       \
    WHOLE(INTEGER, name, fallback, INT32_MIN, UINT32_MAX, "32 bits, signed or unsigned")

#define COMMON_FIELDS                                                                              \
    [PARAPET_FIELD_X] = COORDINATE("x"), [PARAPET_FIELD_Y] = COORDINATE("y"),                      \
    [PARAPET_FIELD_Z] = COORDINATE("z"), [PARAPET_FIELD_ID] = WHOLE(LABEL, "id", 0, 0, 0, ""),     \
    [PARAPET_FIELD_POSITION] = WHOLE(POSITION, "position", 0, 0, 0, "")

const parapet_schema parapet_tower_schema = {
    "towers",
    "--max-towers",
    {
        COMMON_FIELDS,
        [PARAPET_FIELD_RANGE] =
            REAL("range", "range", INFINITY, 0, INFINITY, "0 or more, or left out for no limit"),
        [PARAPET_FIELD_MIN_RANGE] = LENGTH("minrange", "min_range"),
        [PARAPET_FIELD_MASK] = BITS("mask", UINT32_MAX),
        [PARAPET_FIELD_POLICY] = WHOLE(POLICY, "policy", PARAPET_NEAREST, 0, 0, ""),
        [PARAPET_FIELD_SHOTS] = WHOLE(INTEGER, "shots", 1, 0, PARAPET_SHOTS_MAX, "from 0 to 16"),
        [PARAPET_FIELD_LOCK] = WHOLE(FLAG, "lock", 0, 0, 1, "true, false, 1 or 0"),
    },
};

const parapet_schema parapet_critter_schema = {
    "critters",
    "--max-critters",
    {
        COMMON_FIELDS,
        [PARAPET_FIELD_HP] = FINITE("hp", 1),
        [PARAPET_FIELD_PROGRESS] = FINITE("progress", 0),
        [PARAPET_FIELD_RADIUS] = LENGTH("radius", "radius"),
        [PARAPET_FIELD_LAYERS] = BITS("layers", 1),
        [PARAPET_FIELD_PRIORITY] =
            WHOLE(INTEGER, "priority", 0, INT8_MIN, INT8_MAX, "from -128 to 127"),
    },
};

unsigned parapet_schema_find(const parapet_schema *schema, parapet_key key) {
    static const parapet_key short_position = {"pos"};
    unsigned found =
        key.code == short_position.code ? PARAPET_FIELD_POSITION : PARAPET_FIELD_UNKNOWN;
    for (unsigned i = 0; i < PARAPET_FIELD_COUNT; i++)
        found = schema->fields[i].key.code == key.code ? i : found;
    return key.code ? found : PARAPET_FIELD_UNKNOWN;
}

const char *parapet_policy_name(parapet_policy policy) {
    static const char *const names[] = {
        [PARAPET_NEAREST] = "nearest",     [PARAPET_FARTHEST] = "farthest",
        [PARAPET_FIRST] = "first",         [PARAPET_LAST] = "last",
        [PARAPET_STRONGEST] = "strongest", [PARAPET_WEAKEST] = "weakest",
        [PARAPET_RANDOM] = "random",
    };
    return names[policy];
}

bool parapet_complain(parapet_complaint *complaint, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint->text, sizeof complaint->text, format, arguments);
    va_end(arguments);
    return false;
}

static bool mismatch(const char *expected, const parapet_token *token,
                     parapet_complaint *complaint) {
    return parapet_complain(complaint, "expected %s, got %s", expected,
                            parapet_token_describe(token));
}

bool parapet_field_check(const parapet_field *field, double value, parapet_complaint *complaint) {
    if (value >= field->min && value <= field->max)
        return true;
    if (isnan(value))
        return parapet_complain(complaint, "must be %s, but is NaN", field->bounds);
    if (isinf(value))
        return parapet_complain(complaint, "must be %s, but is infinite as a float32",
                                field->bounds);
    return parapet_complain(complaint, "must be %s, but is %.*g", field->bounds,
                            field->kind == PARAPET_HOLDS_REAL && fabs(value) < 1e6 ? 6 : 16, value);
}

bool parapet_read_integer(const parapet_token *token, int64_t *integer,
                          parapet_complaint *complaint) {
    *integer = 0;
    if (token->kind != PARAPET_TOKEN_NUMBER)
        return mismatch("an integer", token, complaint);
    return parapet_number_to_integer(&token->number, integer) ||
           parapet_complain(complaint, "expected an integer: a whole number that fits 64 signed "
                                       "bits, or 53 if it has a point or an exponent");
}

bool parapet_read_label(const parapet_token *token, parapet_label *label,
                        parapet_complaint *complaint) {
    label->size = 0;
    label->integer = 0;
    label->kind =
        token->kind == PARAPET_TOKEN_NUMBER ? PARAPET_LABEL_INTEGER : PARAPET_LABEL_STRING;
    if (token->kind == PARAPET_TOKEN_NUMBER)
        return parapet_read_integer(token, &label->integer, complaint);
    if (token->kind != PARAPET_TOKEN_STRING)
        return mismatch("an integer or a string", token, complaint);
    if (token->text.size > PARAPET_LABEL_BYTES_MAX)
        return parapet_complain(complaint, "must be at most %d bytes long, but is %zu",
                                PARAPET_LABEL_BYTES_MAX, token->text.size);
    if (token->text.has_lone_surrogate)
        return parapet_complain(complaint, "has a lone surrogate; a \\u escape from D800 to DFFF "
                                           "must be one of a pair");
    label->size = (uint32_t)token->text.size;
    memcpy(label->text, token->text.bytes, label->size);
    return true;
}

static bool read_policy(const parapet_token *token, parapet_cell *cell,
                        parapet_complaint *complaint) {
    char got[PARAPET_EXCERPT_JSON_BYTES];
    if (token->kind == PARAPET_TOKEN_STRING) {
        for (cell->bits = 0; cell->bits <= PARAPET_RANDOM; cell->bits++) {
            if (parapet_text_is(&token->text, parapet_policy_name(cell->bits)))
                return true;
        }
        cell->bits = PARAPET_NEAREST;
        if (token->text.size == 0 || parapet_text_is(&token->text, "closest"))
            return true;
        parapet_text_excerpt(&token->text, got);
    }
    return parapet_complain(
        complaint, "expected nearest, farthest, first, last, strongest, weakest or random, got %s",
        token->kind == PARAPET_TOKEN_STRING ? got : parapet_token_describe(token));
}

bool parapet_field_read(const parapet_field *field, const parapet_token *token, parapet_cell *cell,
                        parapet_complaint *complaint) {
    if (field->kind == PARAPET_HOLDS_REAL) {
        if (token->kind != PARAPET_TOKEN_NUMBER)
            return mismatch("a number", token, complaint);
        cell->real = parapet_number_to_float(&token->number);
        return parapet_field_check(field, cell->real, complaint);
    }
    if (field->kind == PARAPET_HOLDS_POLICY)
        return read_policy(token, cell, complaint);
    if (field->kind == PARAPET_HOLDS_FLAG && token->kind != PARAPET_TOKEN_NUMBER) {
        cell->bits = token->kind == PARAPET_TOKEN_TRUE;
        return cell->bits || token->kind == PARAPET_TOKEN_FALSE ||
               mismatch("true or false", token, complaint);
    }
    int64_t integer;
    if (!parapet_read_integer(token, &integer, complaint))
        return false;
    cell->bits = (uint32_t)integer;
    return parapet_field_check(field, (double)integer, complaint);
}
