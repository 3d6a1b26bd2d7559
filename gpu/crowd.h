/* Critter columns by number, for code that moves or summarises them without reading
 * their meaning. */
#ifndef PARAPET_CROWD_H
#define PARAPET_CROWD_H

#include "gpu/rule.h"

#include <assert.h>

/* One value of any critter column. */
typedef uint32_t __attribute__((may_alias)) word;

/* In the order of parapet_critters; the float columns come first. */
enum {
    COLUMN_X,
    COLUMN_Y,
    COLUMN_Z,
    COLUMN_HP,
    COLUMN_PROGRESS,
    COLUMN_RADIUS,
    COLUMN_LAYERS,
    COLUMN_PRIORITY,
    COLUMN_PLACE,
    CRITTER_COLUMNS = COLUMN_PLACE,
    CROWD_COLUMNS,
};

#define COLUMN_OFFSET(column) (offsetof(parapet_critters, x) + (column) * sizeof(void *))
static_assert(COLUMN_OFFSET(COLUMN_PRIORITY) == offsetof(parapet_critters, priority),
              "the columns lie side by side");

/* NULL if the column is absent. It is writable only if the engine laid it out itself. */
ALWAYS_INLINE word *critters_column(const parapet_critters *critters, uint32_t column) {
    return *(word *const
             __attribute__((may_alias)) *)((const char *)critters + COLUMN_OFFSET(column));
}

ALWAYS_INLINE void critters_set_column(parapet_critters *critters, uint32_t column,
                                       const void *values) {
    memcpy((char *)critters + COLUMN_OFFSET(column), &values, sizeof values);
}

ALWAYS_INLINE uint32_t critters_column_count(const parapet_critters *c) {
    return 2U + !!c->z + !!c->hp + !!c->progress + !!c->radius + !!c->layers + !!c->priority;
}

/* Some of a room's critters, which remember their places in it. */
typedef struct crowd {
    parapet_critters critters;
    const uint32_t *place; /* NULL if the places run on from first_place */
    uint32_t first_place;
} crowd;

ALWAYS_INLINE word *crowd_column(const crowd *from, uint32_t column) {
    return column == COLUMN_PLACE ? (word *)from->place : critters_column(&from->critters, column);
}

ALWAYS_INLINE uint32_t crowd_place(const crowd *from, size_t row) {
    return VALUE_OR(from->place, row, from->first_place + (uint32_t)row);
}

ALWAYS_INLINE parapet_rank crowd_rank(const rule_tower *tower, const crowd *from, uint32_t row,
                                      bool plain) {
    rule_critter critter = rule_critter_at(&from->critters, row, crowd_place(from, row), plain);
    return rule_rank(tower, &critter, plain);
}

#endif
