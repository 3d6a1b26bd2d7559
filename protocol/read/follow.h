/* Follows a block of entities from comma to comma, by their segments, and queues the values. This
 * is part of the matcher. */
#ifndef PARAPET_PROTOCOL_READ_FOLLOW_H
#define PARAPET_PROTOCOL_READ_FOLLOW_H

#include "protocol/read/sieve.h"

/* A row has at least two commas, as x and y have one each. */
enum { BLOCK_COMMAS_MAX = 1024, BLOCK_ROWS_MAX = BLOCK_COMMAS_MAX / 2, BLOCK_BYTES_MAX = 1 << 18 };

/* How far loads may reach before a tail and after a head. */
enum { REACH_BEFORE_BYTES = 8, REACH_AFTER_BYTES = 32 };

/* The search for commas would otherwise wait for memory, which rests while they are followed. */
enum { PREFETCH_BYTES = 8192 };

/* Offsets count from the block's text. */
typedef struct queued_value {
    int32_t start, end;
    uint32_t row;
} queued_value;

typedef struct block {
    queued_value *queue_ends[PARAPET_QUEUE_COUNT], *queues[PARAPET_QUEUE_COUNT];
    const parapet_match *match;
    const char *text; /* the comma before the first entity */
    parapet_state state;
    int32_t last_commas[BLOCK_ROWS_MAX + 1][2]; /* around each row's last segment */
    queued_value of_fields[PARAPET_QUEUE_UNKNOWN][BLOCK_ROWS_MAX + 1];
    queued_value of_others[PARAPET_QUEUE_COUNT - PARAPET_QUEUE_UNKNOWN][BLOCK_COMMAS_MAX];
} block;

static inline uint32_t rows_in(parapet_state state) {
    return (uint16_t)state;
}

static inline bool may_come(const parapet_segment *segment, parapet_state state) {
    return (state & segment->tested) == segment->expected;
}

/* Queues the value between two commas, and returns the next state. The first sum never carries, so
 * one addition moves both ends. A gap that is empty, or that ends before it starts, is left for its
 * queue to refuse. */
static inline parapet_state take_segment(block *self, const parapet_segment *segment,
                                         const int32_t *commas, parapet_state state) {
    uint64_t ends = load_word((const char *)commas);
    memcpy(self->last_commas[rows_in(state)], &ends, sizeof ends);
    ends += load_word((const char *)segment->to_gap);
    queued_value *value = self->queue_ends[segment->queue]++;
    memcpy(value, &ends, sizeof ends);
    value->row = rows_in(state);
    return (state & segment->kept) + segment->added;
}

/* Takes segments from number `i` on while each has one comma and is the first with its text, and
 * returns the next. Not inlined, so that this loop has the registers to itself. */
__attribute__((noinline)) static size_t take_usual(block *self, const int32_t *commas,
                                                   const uint8_t *places, size_t i) {
    const parapet_segment *known = (const parapet_segment *)self->match->segments->known.data;
    parapet_state state = self->state;
    const char *ahead = self->text + PREFETCH_BYTES;
#pragma GCC unroll 4
    for (; may_come(&known[places[i]], state); i++) {
        __builtin_prefetch(ahead + (uint32_t)commas[i]);
        state = take_segment(self, &known[places[i]], commas + i, state);
    }
    self->state = state;
    return i;
}

/* Segments may share a text, as "y":2} ends various objects. This finds the one for the state. */
static inline const parapet_segment *find_segment(const block *self, size_t place) {
    const parapet_segments *segments = self->match->segments;
    const parapet_segment *known = (const parapet_segment *)segments->known.data;
    while (!may_come(&known[place], self->state | PARAPET_STATE_WITH_CARE)) {
        if (++place == parapet_segments_count(segments) || !known[place].repeats_text)
            return NULL;
    }
    return &known[place];
}

/* Takes the segments between the first comma and number `last`, and returns the comma reached. */
static inline size_t follow_batch(block *self, int32_t *commas, size_t last) {
    uint8_t places[BATCH_COMMAS];
    sieve_segments(self->match->segments, self->text, commas, places);
    places[last] = 0; /* which fits nothing */
    for (size_t i = 0;; i++) {
        i = take_usual(self, commas, places, i);
        const parapet_segment *segment = find_segment(self, places[i]);
        if (!segment || i + parapet_segment_commas(segment) > last)
            return i;
        int32_t before = commas[i];
        i += parapet_segment_commas(segment) - 1;
        commas[i] = before;
        self->state = take_segment(self, segment, commas + i, self->state);
    }
}

/* Fills the queues, and returns how many rows have all their segments there. It goes on to the end
 * of a batch, so they may be more than are wanted. */
static inline uint32_t follow_segments(block *self) {
    for (unsigned i = 0; i < PARAPET_QUEUE_COUNT; i++)
        self->queues[i] = self->queue_ends[i] = i < PARAPET_QUEUE_UNKNOWN
                                                    ? self->of_fields[i]
                                                    : self->of_others[i - PARAPET_QUEUE_UNKNOWN];
    self->state = 0;
    const parapet_match *match = self->match;
    ptrdiff_t size =
        match->cursor->end - self->text - match->segments->head_size_max - REACH_AFTER_BYTES;
    size = size < BLOCK_BYTES_MAX ? size : BLOCK_BYTES_MAX;
    int32_t commas[BATCH_COMMAS + SPARE_COMMAS], *full = commas + BATCH_COMMAS;
    commas[0] = 0;
    for (int batch = 0; batch < BLOCK_COMMAS_MAX / BATCH_COMMAS; batch++) {
        int32_t *end = find_commas(self->text, commas[0] + 1, size, commas + 1, full);
        size_t last = (size_t)((end < full ? end : full) - commas) - 1;
        if (last == 0)
            break;
        if (end < full)
            memset(end, 0, (size_t)(full - end) * sizeof *end);
        size_t reached = follow_batch(self, commas, last);
        bool is_stuck = reached + PARAPET_SEGMENT_COMMAS_MAX < BATCH_COMMAS;
        if (is_stuck || rows_in(self->state) >= match->wanted)
            break;
        commas[0] = commas[reached];
    }
    return rows_in(self->state);
}

#endif
