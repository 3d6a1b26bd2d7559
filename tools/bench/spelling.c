#include "tools/bench/spelling.h"

#include "gpu/sizes.h"
#include "tools/common/program.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SCRIPT_CRITTERS = 1 << 17, SCRIPT_TICKS_MIN = 3, ENTITY_BYTES_MAX = 512 };

/* JSON has no infinity. */
#define RANGE_MAX 1e9F

/* What a critter's format cannot say. */
typedef enum twist {
    AS_FORMATTED,
    WIDE_IDS,
    UUIDS,
    TIMED_UUIDS,
    NAMED_IDS,
    KIND_IDS,
    OPTIONAL_KEYS,
    SHUFFLED_KEYS,
    NESTED_EXTRAS,
    PATHS,
    MAPS,
    RARE_KEYS
} twist;

/* An entity's format takes its id, x, y and, for a tower, range. With wide ids it takes x, y
 * and the id's two halves. */
static const struct {
    const char *name, *tower, *critter;
    bool shuffled;
    twist critter_twist;
} spellings[SPELLING_COUNT] = {
#define TIDY "{\"id\":%u,\"x\":%.7g,\"y\":%.7g"
    [SPELLING_TIDY] = {"tidy", TIDY ",\"range\":%.7g}", TIDY "}", false, AS_FORMATTED},
    [SPELLING_PYTHON] = {"Python", " {\"id\": %u, \"x\": %.17g, \"y\": %.17g, \"range\": %.17g}",
                         " {\"id\": %u, \"x\": %.17g, \"y\": %.17g}", true, AS_FORMATTED},
    [SPELLING_PACKED] = {"packed", NULL, NULL, false, AS_FORMATTED},
    [SPELLING_SHUFFLED] = {"shuffled", TIDY ",\"range\":%.7g}", TIDY "}", true, AS_FORMATTED},
    [SPELLING_SORTED_KEYS] = {"sorted keys",
                              "{\"id\":%1$u.0,\"range\":%4$.1f,\"x\":%2$.7g,\"y\":%3$.7g}",
                              "{\"id\":%u.0,\"x\":%.7g,\"y\":%.7g}", false, AS_FORMATTED},
    [SPELLING_NESTED] =
        {"nested positions",
         "{\"id\":%u,\"position\":{\"x\":%.7g,\"y\":%.7g,\"z\":0.0},\"range\":%.7g}",
         "{\"id\":%u,\"position\":{\"x\":%.7g,\"y\":%.7g,\"z\":0.0}}", false, AS_FORMATTED},
    [SPELLING_UNKNOWN_KEYS] =
        {"unknown keys", TIDY ",\"range\":%.7g,\"level\":3}",
         "{\"id\":%1$u,\"kind\":\"orc\",\"x\":%2$.7g,\"y\":%3$.7g,\"angle\":%2$.1f}", false,
         AS_FORMATTED},
    [SPELLING_STRING_IDS] = {"string ids",
                             "{\"id\":\"t%07u\",\"x\":%.7g,\"y\":%.7g,\"range\":%.7g}",
                             "{\"id\":\"c%08u\",\"x\":%.7g,\"y\":%.7g}", false, AS_FORMATTED},
    [SPELLING_PRETTY] =
        {"pretty-printed",
         "\n  {\n    \"id\": %u,\n    \"x\": %.7g,\n    \"y\": %.7g,\n    \"range\": %.7g\n  }",
         "\n  {\n    \"id\": %u,\n    \"x\": %.7g,\n    \"y\": %.7g\n  }", false, AS_FORMATTED},
    [SPELLING_EXPONENTS] = {"exponents", "{\"id\":%u,\"x\":%e,\"y\":%e,\"range\":%e}",
                            "{\"id\":%u,\"x\":%e,\"y\":%e}", false, AS_FORMATTED},
    [SPELLING_RANDOM_IDS] = {"random ids", TIDY ",\"range\":%.7g}",
                             "{\"x\":%.7g,\"y\":%.7g,\"id\":%" PRIu64 "}", true, WIDE_IDS},
    [SPELLING_HEX_IDS] = {"hex ids", TIDY ",\"range\":%.7g}",
                          "{\"x\":%.7g,\"y\":%.7g,\"id\":\"%016" PRIx64 "%016" PRIx64 "\"}", true,
                          WIDE_IDS},
    [SPELLING_UUIDS] = {"UUIDs", TIDY ",\"range\":%.7g}", NULL, true, UUIDS},
    [SPELLING_TIMED_UUIDS] = {"UUIDv7s", TIDY ",\"range\":%.7g}", NULL, true, TIMED_UUIDS},
    [SPELLING_NAMED_IDS] = {"named ids", TIDY ",\"range\":%.7g}",
                            "{\"id\":\"enemy_%u\",\"x\":%.7g,\"y\":%.7g}", false, NAMED_IDS},
    [SPELLING_KIND_IDS] = {"ids by kind", TIDY ",\"range\":%.7g}", NULL, true, KIND_IDS},
    [SPELLING_NESTED_EXTRAS] = {"nested extras", TIDY ",\"range\":%.7g}", NULL, false,
                                NESTED_EXTRAS},
    [SPELLING_PATHS] = {"paths", TIDY ",\"range\":%.7g}", NULL, false, PATHS},
    [SPELLING_MAPS] = {"maps", TIDY ",\"range\":%.7g}", NULL, false, MAPS},
    [SPELLING_RARE_KEYS] = {"rare keys", TIDY ",\"range\":%.7g}", NULL, false, RARE_KEYS},
    [SPELLING_OPTIONAL_KEYS] = {"optional keys", TIDY ",\"range\":%.7g}", NULL, false,
                                OPTIONAL_KEYS},
    [SPELLING_SHUFFLED_KEYS] = {"shuffled keys", TIDY ",\"range\":%.7g}", NULL, false,
                                SHUFFLED_KEYS},
};

const char *spelling_name(spelling how) {
    return spellings[how].name;
}

bool script_make(script *self, bench *owner, const scene *shape) {
    scene one_room = *shape;
    one_room.rooms = 1;
    one_room.range = fminf(shape->range, RANGE_MAX);
    *self = (script){0};
    if (!workload_make(&self->work, &one_room, SCENE_LANES, &(variation){0}, owner->seed))
        return FAIL_MEMORY(owner->trouble);
    size_t ticks = groups_of(shape->critters, SCRIPT_CRITTERS);
    ticks = ticks < SCRIPT_TICKS_MIN ? SCRIPT_TICKS_MIN : lesser(ticks, SCRIPT_TICKS_MAX);
    self->count = lesser(ticks, self->work.inputs);
    for (const parapet_room *room = self->work.rooms; room < self->work.rooms + self->count;
         room++) {
        scene_round_positions((float *)room->towers.x, (float *)room->towers.y, shape->towers);
        scene_round_positions((float *)room->critters.x, (float *)room->critters.y,
                              shape->critters);
    }
    parapet_engine *engine = engine_named("cpu", owner->trouble);
    bool answered = engine && parapet_target(engine, self->work.rooms, self->count) == PARAPET_OK;
    parapet_engine_destroy(engine);
    return answered || FAIL(owner->trouble, "the CPU engine refused %s", shape->name);
}

void script_release(script *self) {
    workload_release(&self->work);
    for (size_t i = 0; i < self->count; i++)
        parapet_buffer_release(&self->ticks[i]);
}

/* The ids 0 to count - 1, which the caller frees. */
static int64_t *list_ids(uint32_t count, uint64_t *shuffle) {
    int64_t *ids = calloc(count, sizeof *ids);
    for (uint32_t i = 0; ids && i < count; i++) {
        uint32_t other = shuffle ? scene_random_bits(shuffle) % (i + 1) : i;
        ids[i] = ids[other];
        ids[other] = i;
    }
    return ids;
}

/* Puts at ids[n - 1] the place of the number n, when numbers are ordered as text: 1, 10, 11, 2. */
static void order_as_text(int64_t *ids, uint32_t count) {
    for (uint32_t place = 0, number = 1; place < count; place++) {
        ids[number - 1] = place;
        if (number <= count / 10) {
            number *= 10;
            continue;
        }
        while (number % 10 == 9 || number == count)
            number /= 10;
        number++;
    }
}

static void spell_uuid(char *entity, uint32_t id, const parapet_towers *rows, uint64_t high,
                       uint64_t low) {
    sprintf(entity, "{\"id\":\"%08x-%04x-4%03x-a%03x-%012" PRIx64 "\",\"x\":%.7g,\"y\":%.7g}",
            (unsigned)(high >> 30), (uint16_t)(high >> 14), (unsigned)high >> 2 & 0xFFF,
            (unsigned)low & 0xFFF, low >> 16, rows->x[id], rows->y[id]);
}

/* The milliseconds and the twelve bits after them rise with the place. */
static void spell_timed_uuid(char *entity, uint32_t id, const parapet_towers *rows,
                             uint64_t noise) {
    uint64_t share = (UINT64_C(600000) << 12) / rows->count;
    uint64_t time = (UINT64_C(1800000000000) << 12) + id * share + noise % share;
    sprintf(entity, "{\"id\":\"%08x-%04x-7%03x-a%03x-%012" PRIx64 "\",\"x\":%.7g,\"y\":%.7g}",
            (unsigned)(time >> 28), (uint16_t)(time >> 12), (unsigned)time & 0xFFF,
            (unsigned)noise & 0xFFF, noise >> 16, rows->x[id], rows->y[id]);
}

/* Each kind has a quarter of the places. The numbers, all of one length, are one counter's. */
static void spell_kind(char *entity, uint32_t id, const parapet_towers *rows) {
    static const char *const kinds[] = {"bat", "goblin", "orc", "skeleton"};
    uint32_t share = (uint32_t)groups_of(4, rows->count), first = 1;
    while (first < rows->count)
        first *= 10;
    sprintf(entity, "{\"id\":\"%s_%u\",\"x\":%.7g,\"y\":%.7g}", kinds[id / share],
            first + id % share * 4 + id / share, rows->x[id], rows->y[id]);
}

static void spell_path(char *entity, uint32_t id, const parapet_towers *rows, uint64_t *seed) {
    char *at = entity + sprintf(entity, TIDY ",\"path\":", id, rows->x[id], rows->y[id]);
    for (unsigned i = 0, count = 2 + scene_random_bits(seed) % 12; i < count; i++) {
        uint32_t near = scene_random_bits(seed) % rows->count;
        at += sprintf(at, "%c[%.7g,%.7g]", i ? ',' : '[', rows->x[near], rows->y[near]);
    }
    stpcpy(at, "]}");
}

static void spell_map(char *entity, uint32_t id, const parapet_towers *rows, uint64_t *seed) {
    char *at = entity + sprintf(entity, TIDY ",\"hits\":", id, rows->x[id], rows->y[id]);
    for (unsigned i = 0, count = 1 + scene_random_bits(seed) % 3; i < count; i++) {
        uint64_t drawn = scene_random_bits(seed);
        at += sprintf(at, "%c\"t%u\":%u", i ? ',' : '{', (unsigned)(drawn >> 44),
                      (unsigned)(drawn % 100));
    }
    stpcpy(at, "}}");
}

static void spell_rare_key(char *entity, uint32_t id, const parapet_towers *rows, uint64_t *seed) {
    char *at = entity + sprintf(entity, TIDY, id, rows->x[id], rows->y[id]);
    if (scene_random_bits(seed) % 100 == 0)
        at += sprintf(at, ",\"quest%u\":1", id);
    stpcpy(at, "}");
}

/* Writes id, x, y and an unknown list of up to three objects. */
static void spell_extras(char *entity, uint32_t id, const parapet_towers *rows, uint64_t *seed) {
    static const char *const kinds[] = {"slow", "burn", "poison"};
    char *at = entity + sprintf(entity, TIDY ",\"buffs\":[", id, rows->x[id], rows->y[id]);
    for (unsigned i = 0, count = scene_random_bits(seed) % 4; i < count; i++) {
        uint64_t drawn = scene_random_bits(seed);
        at += sprintf(at, "%s{\"kind\":\"%s\",\"left\":%.1f}", i ? "," : "", kinds[drawn % 3],
                      (double)(drawn % 100) / 10);
    }
    stpcpy(at, "]}");
}

/* Writes id, x, y and a random choice of the optional keys. */
static void spell_keys(char *entity, uint32_t id, const parapet_towers *rows, bool shuffles,
                       uint64_t *seed) {
    enum { REQUIRED = 3, KEYS = 7 };
    static const char *const names[KEYS] = {"id", "x", "y", "hp", "radius", "layers", "priority"};
    uint64_t drawn = scene_random_bits(seed);
    double values[KEYS] = {id,
                           rows->x[id],
                           rows->y[id],
                           (double)(1 + drawn % 500),
                           (double)(drawn % 7) / 4,
                           (double)(1 + drawn % 3),
                           (double)(drawn % 11)};
    unsigned order[KEYS] = {0};
    for (unsigned i = 0; i < KEYS; i++) {
        unsigned other = shuffles ? scene_random_bits(seed) % (i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    char *at = entity;
    for (unsigned i = 0; i < KEYS; i++) {
        unsigned key = order[i];
        if (key < REQUIRED || drawn >> (32 + key) & 1)
            at += sprintf(at, "%c\"%s\":%.7g", at == entity ? '{' : ',', names[key], values[key]);
    }
    stpcpy(at, "}");
}

/* `id` is the entity's place in id order, and `position` its place in the list. */
static void spell_entity(char *entity, const char *format, twist how, const parapet_towers *rows,
                         uint32_t id, uint32_t position, uint64_t *seed) {
    uint64_t share = (UINT64_C(1) << 62) / rows->count; /* of the wide ids, for each place */
    uint64_t noise = how == WIDE_IDS || how == UUIDS ? scene_random_bits(seed) : 0;
    uint64_t wide = id * share + noise % share;
    if (how == AS_FORMATTED || how == NAMED_IDS)
        snprintf(entity, ENTITY_BYTES_MAX, format, how == NAMED_IDS ? position + 1 : id,
                 rows->x[id], rows->y[id], VALUE_OR(rows->range, id, 0));
    else if (how == WIDE_IDS)
        snprintf(entity, ENTITY_BYTES_MAX, format, rows->x[id], rows->y[id], wide, noise);
    else if (how == UUIDS)
        spell_uuid(entity, id, rows, wide, noise);
    else if (how == TIMED_UUIDS)
        spell_timed_uuid(entity, id, rows, scene_random_bits(seed));
    else if (how == KIND_IDS)
        spell_kind(entity, id, rows);
    else if (how == NESTED_EXTRAS)
        spell_extras(entity, id, rows, seed);
    else if (how == PATHS)
        spell_path(entity, id, rows, seed);
    else if (how == MAPS)
        spell_map(entity, id, rows, seed);
    else if (how == RARE_KEYS)
        spell_rare_key(entity, id, rows, seed);
    else
        spell_keys(entity, id, rows, how == SHUFFLED_KEYS, seed);
}

static bool append_list(parapet_buffer *out, const char *format, twist how,
                        const parapet_towers *rows, bool shuffled, uint64_t *seed) {
    int64_t *ids = list_ids(rows->count, shuffled ? seed : NULL);
    bool good = ids;
    if (good && how == NAMED_IDS)
        order_as_text(ids, rows->count);
    for (uint32_t i = 0; good && i < rows->count; i++) {
        char entity[ENTITY_BYTES_MAX];
        spell_entity(entity, format, how, rows, ids[i], i, seed);
        good = parapet_buffer_append_text(out, i ? "," : "[") &&
               parapet_buffer_append_text(out, entity);
    }
    free(ids);
    return good;
}

static bool spell_packed(parapet_buffer *out, const parapet_room *room) {
    uint32_t towers = room->towers.count, critters = room->critters.count;
    int64_t *ids = list_ids(towers > critters ? towers : critters, NULL);
    client_tick tick = {.room = "default",
                        .has_towers = true,
                        .towers = room->towers,
                        .critters = room->critters,
                        .tower_ids = ids,
                        .critter_ids = ids};
    bool good = ids && client_tick_encode(&tick, true, out);
    free(ids);
    return good;
}

static bool spell_text(parapet_buffer *out, const parapet_room *room, spelling how,
                       uint64_t *seed) {
    parapet_towers critters = {
        .count = room->critters.count, .x = room->critters.x, .y = room->critters.y};
    bool shuffled = spellings[how].shuffled;
    return parapet_buffer_append_text(out, "{\"tick\":1,\"towers\":") &&
           append_list(out, spellings[how].tower, AS_FORMATTED, &room->towers, shuffled, seed) &&
           parapet_buffer_append_text(out, "],\"critters\":") &&
           append_list(out, spellings[how].critter, spellings[how].critter_twist, &critters,
                       shuffled, seed) &&
           parapet_buffer_append_text(out, "]}\n");
}

bool script_spell(script *self, bench *owner, spelling how) {
    uint64_t seed = owner->seed;
    for (size_t i = 0; i < self->count; i++) {
        parapet_buffer *out = &self->ticks[i];
        const parapet_room *room = &self->work.rooms[i];
        out->size = 0;
        if (!(how == SPELLING_PACKED ? spell_packed(out, room) : spell_text(out, room, how, &seed)))
            return FAIL_MEMORY(owner->trouble);
    }
    return true;
}
