/* The keys of towers and critters, and what each may hold. */
#ifndef PARAPET_PROTOCOL_READ_FIELD_H
#define PARAPET_PROTOCOL_READ_FIELD_H

#include "protocol/read/json.h"

/* A field's place in its schema, which below PARAPET_COLUMN_COUNT is also its column. */
enum {
    PARAPET_FIELD_X,
    PARAPET_FIELD_Y,
    PARAPET_FIELD_Z,

    PARAPET_FIELD_RANGE = 3,
    PARAPET_FIELD_MIN_RANGE,
    PARAPET_FIELD_MASK,
    PARAPET_FIELD_POLICY,
    PARAPET_FIELD_SHOTS,
    PARAPET_FIELD_LOCK,

    PARAPET_FIELD_HP = 3,
    PARAPET_FIELD_PROGRESS,
    PARAPET_FIELD_RADIUS,
    PARAPET_FIELD_LAYERS,
    PARAPET_FIELD_PRIORITY,

    PARAPET_FIELD_ID = PARAPET_COLUMN_COUNT,
    PARAPET_FIELD_POSITION,
    PARAPET_FIELD_COUNT,
    PARAPET_FIELD_UNKNOWN = PARAPET_FIELD_COUNT,
};

/* A set of fields has bit 1 << field. */
enum { PARAPET_AXES = 1U << PARAPET_FIELD_X | 1U << PARAPET_FIELD_Y | 1U << PARAPET_FIELD_Z };

typedef enum parapet_field_kind {
    PARAPET_HOLDS_NOTHING,
    PARAPET_HOLDS_REAL,
    PARAPET_HOLDS_INTEGER,
    PARAPET_HOLDS_POLICY,
    PARAPET_HOLDS_FLAG,
    PARAPET_HOLDS_LABEL,
    PARAPET_HOLDS_POSITION,
} parapet_field_kind;

/* One value of a column, while its list is being read. */
typedef union parapet_cell {
    float real;
    uint32_t bits;
} parapet_cell;

typedef struct parapet_field {
    parapet_key key;
    const char *name;
    parapet_field_kind kind;
    parapet_cell fallback; /* the default */
    double min, max;
    const char *bounds; /* min and max, in words */
} parapet_field;

typedef struct parapet_schema {
    const char *name;         /* "towers" or "critters" */
    const char *limit_option; /* that limits how many there are */
    parapet_field fields[PARAPET_FIELD_COUNT];
} parapet_schema;

extern const parapet_schema parapet_tower_schema, parapet_critter_schema;

/* PARAPET_FIELD_UNKNOWN if it has no such key. */
unsigned parapet_schema_find(const parapet_schema *schema, parapet_key key);

const char *parapet_policy_name(parapet_policy policy);

/* What is wrong with a value, in words that follow its place: "expected a number, got null". */
typedef struct parapet_complaint {
    char text[PARAPET_EXCERPT_JSON_BYTES + 128];
} parapet_complaint;

/* Sets the complaint, and returns false. */
__attribute__((format(printf, 2, 3))) bool parapet_complain(parapet_complaint *complaint,
                                                            const char *format, ...);

/* These return false, with a complaint, for a value that does not belong. */
bool parapet_field_read(const parapet_field *field, const parapet_token *token, parapet_cell *cell,
                        parapet_complaint *complaint);
bool parapet_field_check(const parapet_field *field, double value, parapet_complaint *complaint);
bool parapet_read_label(const parapet_token *token, parapet_label *label,
                        parapet_complaint *complaint);
bool parapet_read_integer(const parapet_token *token, int64_t *integer,
                          parapet_complaint *complaint);

#endif
