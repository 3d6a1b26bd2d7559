#include "tools/game/units.h"

#include "protocol/read/field.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define LENGTH_MAX 1e6
#define AMOUNT_MAX 1e9

uint32_t read_steps(const json_place *object, const char *key, double fallback_s) {
    return (uint32_t)(json_number(object, key, 0, 3600, fallback_s) * STEPS_PER_SECOND + 0.5);
}

static uint32_t find_name(const unit_names *known, const char *name) {
    uint32_t number = 0;
    while (number < known->count && strcasecmp(known->names[number], name) != 0)
        number++;
    return number;
}

uint32_t unit_named(const unit_names *known, const json_place *place) {
    const char *name = json_as_text(place, NULL);
    uint32_t number = find_name(known, name);
    if (number < known->count)
        return number;
    char choices[320] = "";
    for (uint32_t i = 0; i < known->count; i++) {
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", known->names[i]);
    }
    json_complain(place, "\"%.64s\" is not one of: %s", name, choices);
    return 0;
}

/* Names go into reports, which must be JSON. */
static bool is_utf8(const char *name) {
    char copy[UNIT_NAME_BYTES], *from = (char *)name, *to = copy;
    iconv_t same = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)same == -1)
        return false;
    size_t unread = strlen(name);
    iconv(same, &from, &unread, &to, &(size_t){sizeof copy});
    iconv_close(same);
    return unread == 0;
}

static void add_name(unit_names *known, const json_place *place) {
    const char *name = json_as_text(place, NULL);
    if (!*name || strlen(name) >= UNIT_NAME_BYTES)
        json_complain(place, "a name has from 1 to %d bytes", UNIT_NAME_BYTES - 1);
    else if (!is_utf8(name))
        json_complain(place, "not UTF-8 text; save the file as UTF-8");
    else if (find_name(known, name) < known->count)
        json_complain(place, "\"%s\" is given twice", name);
    else if (known->count == UNIT_KINDS_MAX)
        json_complain(place, "the list may have at most %d items", UNIT_KINDS_MAX);
    else
        snprintf(known->names[known->count++], UNIT_NAME_BYTES, "%s", name);
}

static uint32_t read_layers(const units *table, const json_place *kind, const char *key,
                            uint32_t fallback) {
    json_place list = json_at(kind, key);
    if (!list.node)
        return fallback;
    if (!table->layer_names.count)
        json_complain(&list, "the file names no layers; list them in \"layers\" at its top");
    uint32_t bits = 0;
    JSON_EACH (layer, &list)
        bits |= 1U << unit_named(&table->layer_names, &layer);
    if (!bits)
        json_complain(&list, "is empty, so nothing would be hit; name a layer, or leave it out");
    return bits;
}

static uint8_t read_policy(const json_place *kind) {
    unit_names policies = {0};
    for (; policies.count <= PARAPET_RANDOM; policies.count++)
        snprintf(policies.names[policies.count], UNIT_NAME_BYTES, "%s",
                 parapet_policy_name(policies.count));
    json_place place = json_at(kind, "policy");
    bool nearest = strcasecmp(json_as_text(&place, "closest"), "closest") == 0;
    return nearest ? PARAPET_NEAREST : (uint8_t)unit_named(&policies, &place);
}

static void read_critter(const units *table, const json_place *place, critter_kind *kind) {
    json_check_keys(place, "name, hp, speed, bounty, lives, radius, altitude, layers, priority");
    kind->hp = (float)json_number(place, "hp", 0.01, AMOUNT_MAX, JSON_REQUIRED);
    kind->speed = json_number(place, "speed", 0.01, 1000, JSON_REQUIRED) / STEPS_PER_SECOND;
    kind->bounty = (uint32_t)json_integer(place, "bounty", 0, AMOUNT_MAX, 0);
    kind->lives = (uint32_t)json_integer(place, "lives", 0, AMOUNT_MAX, 1);
    kind->radius = (float)json_number(place, "radius", 0, LENGTH_MAX, 0);
    kind->altitude = (float)json_number(place, "altitude", 0, LENGTH_MAX, 0);
    kind->layers = read_layers(table, place, "layers", 1);
    kind->priority = (int32_t)json_integer(place, "priority", -128, 127, 0);
}

static void read_tower(const units *table, const json_place *place, tower_kind *kind) {
    json_check_keys(place,
                    "name, cost, damage, cooldown_s, range, min_range, height, policy, hits, "
                    "shots, lock, splash, slow, slow_s");
    kind->cost = (uint32_t)json_integer(place, "cost", 1, AMOUNT_MAX, JSON_REQUIRED);
    kind->damage = (float)json_number(place, "damage", 0, AMOUNT_MAX, JSON_REQUIRED);
    kind->cooldown_steps = read_steps(place, "cooldown_s", JSON_REQUIRED);
    double range = json_number(place, "range", 0, LENGTH_MAX, JSON_REQUIRED);
    kind->range = (float)range;
    kind->min_range = (float)json_number(place, "min_range", 0, range, 0);
    kind->height = (float)json_number(place, "height", 0, LENGTH_MAX, 0);
    kind->policy = read_policy(place);
    kind->mask = read_layers(table, place, "hits", UINT32_MAX);
    kind->shots = (uint8_t)json_integer(place, "shots", 0, PARAPET_SHOTS_MAX, 1);
    kind->lock = json_flag(place, "lock");
    kind->splash = (float)json_number(place, "splash", 0, LENGTH_MAX, 0);
    kind->slow = (float)json_number(place, "slow", 0, 0.95, 0);
    kind->slow_steps = read_steps(place, "slow_s", 1);
}

static void read_names(unit_names *known, const json_place *list) {
    JSON_EACH (item, list) {
        json_place name = json_at(&item, "name");
        add_name(known, &name);
    }
    if (!known->count)
        json_complain(list, "expected a list of one kind or more");
}

bool units_load(units *loaded, const char *file, problem *trouble) {
    json_place root = json_open(file, trouble);
    json_check_keys(&root, "about, layers, critters, towers");
    json_place layers = json_at(&root, "layers"), critters = json_at(&root, "critters"),
               towers = json_at(&root, "towers");
    JSON_EACH (layer, &layers)
        add_name(&loaded->layer_names, &layer);
    read_names(&loaded->critter_names, &critters);
    read_names(&loaded->tower_names, &towers);
    JSON_EACH (critter, &critters)
        read_critter(loaded, &critter, &loaded->critters[critter.index]);
    JSON_EACH (tower, &towers)
        read_tower(loaded, &tower, &loaded->towers[tower.index]);
    json_close(&root);
    return !problem_found(trouble);
}
