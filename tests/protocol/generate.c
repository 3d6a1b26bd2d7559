/* A list has one style, as a serializer's would, from which an entity now and then departs. In
 * some lists each entity has its own choice or order of keys, null for those that it lacks, or
 * unknown values that nest in their own way. */
#include "tests/protocol/generate.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t random_next(uint64_t *state) {
    uint64_t value = *state += UINT64_C(0x9E3779B97F4A7C15);
    value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
    return value ^ value >> 31;
}

void generate_decimal(uint64_t *state, unsigned style, char text[DECIMAL_BYTES]) {
    double value = ldexp((double)(random_next(state) >> 11), (int)random_below(state, 36) - 65);
    value = random_below(state, 4) ? value : -value;
    float low = (float)value;
    double halfway = ((double)low + nextafterf(low, INFINITY)) / 2;
    double beside = nextafter(halfway, random_below(state, 2) ? INFINITY : -INFINITY);
    int digits = (int)random_below(state, 24);
    switch (style) {
    case 0:
        sprintf(text, "%.2f", fmod(value, 10000));
        break;
    case 1:
        sprintf(text, "%.*f", digits % 4, value);
        break;
    case 2:
        sprintf(text, "%.17g", digits % 2 ? low : value);
        break;
    case 3:
        sprintf(text, digits % 2 ? "%.*e" : "%.*E", digits, value);
        break;
    case 4:
        sprintf(text, "%.*f", digits, halfway);
        break;
    case 5:
        sprintf(text, "%.*g", 15 + digits % 5, digits % 2 ? halfway : beside);
        break;
    case 6: /* the double is decided by a tie, or by a digit hundreds of places further on */
        sprintf(text, "%.*Lf%s", 70 + 36 * digits, ((long double)halfway + beside) / 2,
                digits % 2 ? "1" : "");
        break;
    case 7:
        sprintf(text, "%.*e", 6 + digits % 14, digits % 2 ? halfway : beside);
        break;
    default:
        sprintf(text, "%.9g", low);
    }
}

typedef struct style {
    const char *comma, *colon;
    unsigned decimals, position, ids, optional_keys, rotation, variety;
} style;

enum { ID_STYLES = 8, KEY_COUNT = 8 };
enum { OMITS_KEYS = 1, SHUFFLES_KEYS = 2, WRITES_NULLS = 4, NESTS_VALUES = 8 };

static style draw_style(uint64_t *state) {
    static const char *const commas[] = {",", ", ", ",\r\n\t\t\t", " ,\n                    "};
    style drawn = {.comma = commas[random_below(state, 4)]};
    drawn.colon = random_below(state, 2) ? ":" : ": ";
    drawn.decimals = random_below(state, DECIMAL_STYLES + 1);
    drawn.position = random_below(state, 8);
    drawn.ids = random_below(state, ID_STYLES);
    drawn.optional_keys = random_below(state, 1 << KEY_COUNT);
    drawn.rotation = random_below(state, KEY_COUNT);
    drawn.variety = random_below(state, 2) ? random_below(state, 16) : 0;
    return drawn;
}

static void put_decimal(FILE *out, uint64_t *state, const style *how, bool is_signed,
                        int size_max) {
    char text[DECIMAL_BYTES];
    generate_decimal(
        state, how->decimals < DECIMAL_STYLES ? how->decimals : random_below(state, DECIMAL_STYLES),
        text);
    fprintf(out, "%.*s", size_max, text + (!is_signed && text[0] == '-'));
}

static void put_id(FILE *out, unsigned id_style, uint32_t number) {
    uint64_t state = number;
    int64_t scattered = (int64_t)(random_next(&state) >> 28 << 16 | number) - (INT64_C(1) << 51);
    switch (id_style) {
    case 0:
        fprintf(out, "%u", number);
        break;
    case 1:
        fprintf(out, "%d.0", 3 * (int)number - 40);
        break;
    case 2:
        fprintf(out, "%" PRId64, scattered);
        break;
    case 3: /* two tight clusters, far apart */
        fprintf(out, "%" PRIu64, number + (number % 2 ? UINT64_C(99999990) : 0));
        break;
    case 4:
        fprintf(out, "\"c%u\"", number);
        break;
    case 5:
        fprintf(out, "\"wave-%u/a-critter-with-a-long-name-%05u\"", number % 3, number);
        break;
    case 6:
        fprintf(out, "\"%" PRIx64 "\"", (uint64_t)scattered);
        break;
    default:
        fprintf(out, "\"%s%u\"",
                (const char *[]){"\u5854", "a,", "\\\"", "\\u00e9", ""}[number % 5], number);
    }
}

static void put_position(FILE *out, uint64_t *state, const style *how) {
    static const char *const openings[] = {"", "\"position\":{", "\"pos\":[", "\"Position\": \"("};
    static const char *const closings[] = {"", "}", "]", ")\""};
    unsigned form = how->position % 4, axes = 2 + how->position / 4;
    fputs(openings[form], out);
    for (unsigned axis = 0; axis < axes; axis++) {
        fputs(axis == 0 ? "" : form == 3 ? ", " : how->comma, out);
        if (form < 2)
            fprintf(out, "\"%c\"%s", "xyz"[axis], how -> colon);
        put_decimal(out, state, how, true, form == 3 ? 300 : DECIMAL_BYTES);
    }
    fputs(closings[form], out);
}

/* Any value, for an unknown key. Its own keys are those that would mean something further out. */
static void put_nested(FILE *out, uint64_t *state, const style *how, unsigned depth) {
    static const char *const keys[] = {"x", "id", "a,b",
                                       "a key that is longer than a segment's end"};
    static const char *const scalars[] = {
        "null", "7", "-0.5", "true", "\"orc\"", "\"(1, 2, 3)\"", "\"]}\"", "\"a:b,\\\",\u5854\""};
    unsigned kind = random_below(state, depth ? 4 : 1) % 3;
    if (kind == 0) {
        fputs(scalars[(how->rotation + random_below(state, 3)) % 8], out);
        return;
    }
    fputc(kind == 1 ? '[' : '{', out);
    for (unsigned i = 0, count = random_below(state, 4); i < count; i++) {
        fputs(i ? how->comma : "", out);
        if (kind == 2)
            fprintf(out, "\"%s\"%s", keys[(how->rotation + random_below(state, 2)) % 4],
                    how->colon);
        put_nested(out, state, how, depth - 1);
    }
    fputc(kind == 1 ? ']' : '}', out);
}

static void put_optional(FILE *out, uint64_t *state, const style *how, unsigned key) {
    static const char *const names[] = {"hp", "Progress", "radius", "layers", "priority", "extra"};
    static const char *const extras[] = {"true", "false",         "\"orc\"", "12.5",
                                         "null", "1700000000000", "\"a,b\"", "[1,{\"x\":[]}]"};
    fprintf(out, "\"%s\"%s", names[key], how->colon);
    if (random_below(state, how->variety & WRITES_NULLS ? 3 : 100) == 0)
        fputs("null", out);
    else if (key < 3)
        put_decimal(out, state, how, key < 2, DECIMAL_BYTES);
    else if (key == 3)
        fprintf(out, "%" PRId64,
                how->rotation % 2 ? (int64_t)random_below(state, 16)
                                  : (int64_t)(random_next(state) % 6442450944) + INT32_MIN);
    else if (key == 4)
        fprintf(out, "%d",
                (int)random_below(state, 256 >> how->rotation % 2) - (how->rotation % 2 ? 0 : 128));
    else if (how->variety & NESTS_VALUES)
        put_nested(out, state, how, 1 + how->position % 2);
    else
        fputs(extras[(how->rotation + random_below(state, 2)) % 8], out);
}

static void put_critter(FILE *out, uint64_t seed, style how, uint32_t number) {
    uint64_t state = seed << 20 | number;
    unsigned id_style = how.ids;
    if (random_below(&state, seed % 4 ? 60 : 3) == 0)
        how = draw_style(&state);
    if (how.variety & OMITS_KEYS)
        how.optional_keys &= random_below(&state, 1 << KEY_COUNT);
    unsigned keys[KEY_COUNT] = {0};
    for (unsigned i = 0; i < KEY_COUNT; i++) {
        unsigned other = how.variety & SHUFFLES_KEYS ? random_below(&state, i + 1) : i;
        keys[i] = keys[other];
        keys[other] = (i + how.rotation) % KEY_COUNT;
    }
    const char *comma = "{";
    for (unsigned i = 0; i < KEY_COUNT; i++) {
        unsigned key = keys[i];
        if (key >= 2 && !(how.optional_keys >> key & 1))
            continue;
        fputs(comma, out);
        comma = how.comma;
        if (key == 0) {
            fprintf(out, "\"id\"%s", how.colon);
            put_id(out, id_style, number);
        } else if (key == 1) {
            put_position(out, &state, &how);
        } else {
            put_optional(out, &state, &how, key - 2);
        }
    }
    fputc('}', out);
}

char *generate_tick(uint64_t seed, uint32_t count, uint64_t shuffle, size_t *size) {
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    uint32_t *numbers = calloc(count + 1, sizeof *numbers);
    if (!out || !numbers)
        abort();
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = shuffle ? random_below(&shuffle, i + 1) : i;
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    uint64_t state = seed;
    style how = draw_style(&state);
    fputs("{\"critters\":[", out);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? how.comma : "", out);
        put_critter(out, seed, how, numbers[i]);
    }
    fputs("]}", out);
    free(numbers);
    fclose(out);
    return text;
}

char *generate_critters(int count, critter_writer *put, const void *context, size_t *size) {
    char *text;
    FILE *out = open_memstream(&text, size);
    if (!out)
        abort();
    uint64_t state = 1;
    for (int row = 0; row < count; row++) {
        fputs(row ? "," : "{\"critters\":[", out);
        put(out, row, &state, context);
    }
    fputs("]}", out);
    fclose(out);
    return text;
}
