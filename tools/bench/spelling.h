/* A scene's rooms as ticks on the wire, in the ways that clients write them. */
#ifndef TOOLS_BENCH_SPELLING_H
#define TOOLS_BENCH_SPELLING_H

#include "tools/bench/bench.h"
#include "tools/bench/workload.h"

typedef enum spelling {
    SPELLING_TIDY,   /* compact, two decimals, ids rising */
    SPELLING_PYTHON, /* json.dumps' spaces and digits, ids shuffled */
    SPELLING_PACKED,
    SPELLING_SHUFFLED, /* tidy but for the order */
    SPELLING_SORTED_KEYS,
    SPELLING_NESTED,
    SPELLING_UNKNOWN_KEYS,
    SPELLING_STRING_IDS,
    SPELLING_PRETTY,
    SPELLING_EXPONENTS,
    SPELLING_RANDOM_IDS,    /* 62 bits each, shuffled */
    SPELLING_HEX_IDS,       /* 32 digits each, shuffled */
    SPELLING_UUIDS,         /* random, so shuffled */
    SPELLING_TIMED_UUIDS,   /* version 7, from one span of ten minutes, shuffled */
    SPELLING_NAMED_IDS,     /* "enemy_1" and so on, which as text are out of order */
    SPELLING_KIND_IDS,      /* "bat_7", "goblin_8" and two more kinds, shuffled */
    SPELLING_NESTED_EXTRAS, /* an unknown key with a list of up to three objects */
    SPELLING_PATHS,         /* an unknown key with 2 to 13 waypoints */
    SPELLING_MAPS,          /* an unknown key with an object of 1 to 3 keys that never repeat */
    SPELLING_RARE_KEYS,     /* one critter in 100 has a key of its own */
    SPELLING_OPTIONAL_KEYS, /* each critter has each of four, or not */
    SPELLING_SHUFFLED_KEYS, /* the same, in each critter's own order */
    SPELLING_COUNT,
} spelling;

const char *spelling_name(spelling how);

enum { SCRIPT_TICKS_MAX = 128 };

/* Tick i spells work.rooms[i], whose hits are its answer. Ids rise with places. */
typedef struct script {
    workload work;
    size_t count;
    parapet_buffer ticks[SCRIPT_TICKS_MAX];
} script;

/* Positions are rounded to hundredths, so that all spellings say the same. It is released even
 * after a failure. */
bool script_make(script *self, bench *owner, const scene *shape);
void script_release(script *self);

/* Writes the ticks afresh. */
bool script_spell(script *self, bench *owner, spelling how);

#endif
