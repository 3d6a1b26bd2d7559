/* Reads the tokens of a list of towers or critters into rows. */
#ifndef PARAPET_PROTOCOL_READ_LIST_H
#define PARAPET_PROTOCOL_READ_LIST_H

#include "protocol/read/match.h"

/* The entity that the tokenizer is in. */
typedef struct parapet_entity {
    unsigned field, axis;       /* of the value that comes next; axis is inside a position */
    uint32_t named, named_axes; /* keys met */
    uint32_t given, given_axes; /* values stored, as null stores none */
    uint32_t nested;            /* scalars inside the values of unknown keys */
    bool position_is_list;
} parapet_entity;

/* Tries that keep failing are made less and less often. */
typedef struct parapet_patience {
    uint32_t misses; /* in a row */
    uint32_t pause;  /* entities to go before the next try */
} parapet_patience;

typedef struct parapet_skimming {
    bool is_on; /* kept from one message to the next */
    bool is_in_copy;
    uint32_t nested; /* scalars that the tokenizer has read since the matcher last did well */
    parapet_patience patience;
} parapet_skimming;

typedef struct parapet_list {
    parapet_rows rows;
    bool is_object; /* Lua's empty list, which must stay empty */
    parapet_entity entity;
    uint32_t tries; /* of the matcher, in this list */
    parapet_patience patience;
    parapet_patience segments_patience; /* with the odd entities that end a shape's runs */
    bool uses_segments;                 /* at this entity */
    bool had_short_run;                 /* so a whole block would likely be wasted */
    bool has_news;                      /* the last entity taught a segment */
    parapet_skimming skimming;
    uint32_t skimmed_lists;
    parapet_trace trace;
    parapet_cutting cutting;
    parapet_shape shape; /* these two are kept from one message to the next */
    parapet_segments segments;
} parapet_list;

/* Whether the entity that the tokenizer is in may teach a shape or segments. */
static inline bool parapet_list_is_learning(const parapet_list *list) {
    return list->trace.start || list->cutting.start;
}

static inline void parapet_list_stop_learning(parapet_list *list) {
    list->trace.start = list->cutting.start = NULL;
}

/* Drops what has been learned. */
void parapet_list_forget(parapet_list *list);

/* Takes the opening bracket. */
void parapet_list_begin(parapet_list *list, const parapet_token *token);

/* Takes each token inside the list. It may read further entities from the cursor by itself. */
void parapet_list_take(parapet_list *list, parapet_message *message, parapet_cursor *cursor);

#endif
