/* What a client sent, once it has been read and checked. */
#ifndef PARAPET_PROTOCOL_MESSAGE_H
#define PARAPET_PROTOCOL_MESSAGE_H

#include "gpu/parapet.h"
#include "protocol/error.h"
#include "protocol/limits.h"
#include "protocol/table.h"

#define PARAPET_TOKEN_BYTES_MAX 1024
#define PARAPET_IGNORED_KEYS_MAX 16

/* Towers in id order. The list owns its memory and holds no pointer into itself, so a room takes a
 * message's towers by swapping the two structs; the message then reuses the room's old memory. All
 * zeros is an empty list. */
typedef struct parapet_tower_list {
    parapet_towers columns; /* NULL where every tower has the default */
    const uint8_t *lock;    /* 0 or 1 for each tower; NULL if none locks */
    uint32_t shots_max;     /* the most that any tower wants, but at least 1: the hits_per_tower */
    uint32_t policies;      /* bit 1 << policy of each policy in use */
    parapet_table table;    /* table.ids has the labels */
} parapet_tower_list;

/* Critters in id order. */
typedef struct parapet_critter_list {
    parapet_critters columns; /* NULL where every critter has the default */
    /* The first place, in the order sent, that lacks the key; columns.count if none does. */
    uint32_t first_without_hp, first_without_progress;
    parapet_table table; /* table.ids has the labels */
} parapet_critter_list;

void parapet_tower_list_release(parapet_tower_list *towers);
size_t parapet_tower_list_bytes(const parapet_tower_list *towers);

typedef enum parapet_message_type {
    PARAPET_MESSAGE_TICK,
    PARAPET_MESSAGE_HELLO,
    PARAPET_MESSAGE_LEAVE,
    PARAPET_MESSAGE_STATS,
    PARAPET_MESSAGE_REFUSED, /* only error, room and tick have a meaning */
} parapet_message_type;

/* Owns all that it points to, and keeps its memory from one use to the next: any reader may read
 * into it again once its reply is written. It is tied to no thread. */
typedef struct parapet_message {
    parapet_message_type type;
    bool has_room, has_tick, has_towers;
    bool needs_sort;    /* a tick that is not ready before parapet_message_sort */
    parapet_label room; /* "default" unless has_room */
    uint64_t tick;      /* 0 unless has_tick */
    uint64_t seed;
    parapet_tower_list towers; /* if has_towers */
    parapet_critter_list critters;
    parapet_buffer token;   /* hello's, not terminated; empty if there was none */
    parapet_buffer ignored; /* unknown keys, as the JSON strings that a reply lists, with commas */
    parapet_error error;
    struct parapet_parser *parser; /* the reader's place inside this message */
} parapet_message;

/* NULL when memory runs out. Destroying NULL does nothing. */
parapet_message *parapet_message_create(void);
void parapet_message_destroy(parapet_message *message);

/* All the memory that it holds, in use or kept. It may be asked in the middle of a message. */
size_t parapet_message_bytes(const parapet_message *message);

/* Puts the lists in id order, on any thread. A repeated id, or a failed allocation, makes the
 * message PARAPET_MESSAGE_REFUSED. The reader calls this itself, up to its sort_rows_max. */
void parapet_message_sort(parapet_message *message);

/* The checks that join a tick's critters with the towers that will face them, the tick's own or the
 * room's: hp or progress that a policy needs, ids that a lock needs, and towers times critters. On
 * failure it sets `error`, which is never fatal. */
bool parapet_check_tick(const parapet_tower_list *towers, const parapet_critter_list *critters,
                        const parapet_limits *limits, parapet_error *error);

#endif
