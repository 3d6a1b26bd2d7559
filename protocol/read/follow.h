/* Follows a block of entities from comma to comma, by their segments, and queues the values. This
 * is part of the matcher. */
#ifndef PARAPET_PROTOCOL_READ_FOLLOW_H
#define PARAPET_PROTOCOL_READ_FOLLOW_H

#include "protocol/read/column.h"

enum { BLOCK_COMMAS_MAX = 1024, BLOCK_BYTES_MAX = 1 << 16 };
enum { BATCH_COMMAS_MAX = 256, BATCH_SPACE = 1 + BATCH_COMMAS_MAX + SPARE_COMMAS };

/* How far before and after a comma the loads may reach. */
enum { REACH_BEFORE_BYTES = PARAPET_SEGMENT_END_BYTES, REACH_AFTER_BYTES = 64 };

/* Offsets count from the block's text. */
typedef struct queued_value {
    int32_t start, end, row;
} queued_value;

typedef struct block {
    const parapet_match *match;
    const char *text; /* the comma before the first entity */
    parapet_state state;
    int32_t row_ends[ROWS]; /* the comma after each row */
    queued_value *queues[PARAPET_QUEUE_COUNT], *queue_ends[PARAPET_QUEUE_COUNT];
    queued_value of_fields[PARAPET_QUEUE_UNKNOWN][ROWS];
    queued_value of_others[PARAPET_QUEUE_COUNT - PARAPET_QUEUE_UNKNOWN]
                          [BLOCK_COMMAS_MAX + BATCH_SPACE];
} block;

static inline uint32_t rows_in(parapet_state state) {
    return (uint8_t)state;
}

static inline bool has_wanted_rows(const block *self) {
    return rows_in(self->state) == self->match->wanted;
}

/* For the segment after each of `count` commas, links to the first one in its slot. Short loops
 * keep the processor busier than one whose every step waits for the last. */
__attribute__((noinline)) static void guess_segments(const block *self, const int32_t *commas,
                                                     size_t count, uint16_t *links) {
    const parapet_segments *segments = self->match->segments;
    const char *text = self->text;
    int32_t colons[BATCH_SPACE];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        colons[i] = __builtin_ctzll(short_byte_bits(text + commas[i] + 1, ':') | UINT64_C(1) << 32);
    for (size_t i = 0; i < count; i++)
        colons[i] &= commas[i] + colons[i] < commas[i + 1] ? PARAPET_SEGMENT_END_BYTES - 1 : 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t code =
            parapet_segment_code(text + commas[i] + 1, (size_t)colons[i], text + commas[i + 1]);
        links[i] = *parapet_segment_slot(segments, code);
    }
}

static inline short_lanes differences(const char *text, const parapet_segment_end *end, size_t at) {
    return (*(const short_lanes *)(text + at) ^ *(const short_lanes *)(end->bytes + at)) &
           *(const short_lanes *)(end->mask + at);
}

/* A gap that is empty, or that ends before it starts, is left for its queue to refuse. */
static inline bool fits(const parapet_segment *segment, const char *start, const char *end,
                        parapet_state state) {
    short_lanes differ = {0};
    for (size_t at = 0; at < PARAPET_SEGMENT_END_BYTES; at += sizeof differ)
        differ |= differences(start, &segment->first, at) |
                  differences(end - PARAPET_SEGMENT_END_BYTES, &segment->last, at);
    return lane_bits(differ == 0) == (UINT64_C(1) << sizeof differ) - 1 &&
           (state & segment->tested) == segment->expected;
}

static inline bool has_whole_text(const parapet_segment *segment, const char *start,
                                  const char *end) {
    size_t head = (size_t)segment->to_gap[0] - 1, tail = (size_t)-segment->to_gap[1];
    return head + tail <= PARAPET_SEGMENT_END_BYTES ||
           (head + tail <= (size_t)(end - start) && memcmp(start, segment->text, head) == 0 &&
            memcmp(end - tail, segment->text + head, tail) == 0);
}

/* The longest segment of a slot that fits after the first comma, which `count` more follow. */
static inline const parapet_segment *find_segment(const block *self, size_t link,
                                                  const int32_t *commas, size_t count) {
    const char *start = self->text + commas[0] + 1;
    for (const parapet_segment *segment; link; link = segment->next) {
        segment = parapet_segment_at(self->match->segments, link);
        if (segment->inner_commas >= count)
            continue;
        const char *end = self->text + commas[1 + segment->inner_commas];
        if (fits(segment, start, end, self->state | PARAPET_STATE_WITH_CARE) &&
            has_whole_text(segment, start, end))
            return segment;
    }
    return NULL;
}

/* Queues the value between two commas, and returns the next state. The first sum never carries, so
 * one addition moves both ends. */
static inline parapet_state take_segment(block *self, const parapet_segment *segment,
                                         const int32_t *commas, parapet_state state) {
    uint64_t ends = load_word((const char *)commas) + load_word((const char *)segment->to_gap);
    self->row_ends[rows_in(state)] = commas[1];
    queued_value *value = self->queue_ends[segment->queue]++;
    memcpy(value, &ends, sizeof ends);
    value->row = (int32_t)rows_in(state);
    return (state & segment->kept) + segment->added;
}

/* Takes segments from number `i` on while the guesses fit and rows are wanted, and returns the
 * next. Not inlined, so that this loop has the registers to itself. */
__attribute__((noinline)) static size_t take_guesses(block *self, const int32_t *commas,
                                                     const uint16_t *links, size_t i) {
    const char *text = self->text, *known = self->match->segments->known.data;
    const uint32_t wanted = self->match->wanted;
    parapet_state state = self->state;
    for (; rows_in(state) != wanted; i++) {
        const parapet_segment *segment = (const parapet_segment *)(known + links[i]);
        if (!fits(segment, text + commas[i] + 1, text + commas[i + 1], state))
            break;
        state = take_segment(self, segment, commas + i, state);
    }
    self->state = state;
    return i;
}

/* Takes the segments between `count` commas and one more, and returns the last comma reached. */
static inline size_t follow_batch(block *self, int32_t *commas, size_t count) {
    uint16_t links[BATCH_SPACE];
    guess_segments(self, commas, count, links);
    links[count] = 0; /* which fits nothing, and so ends the guesses */
    commas[count + 1] = commas[count];
    for (size_t i = 0;; i++) {
        i = take_guesses(self, commas, links, i);
        const parapet_segment *segment = find_segment(self, links[i], commas + i, count - i);
        if (!segment || has_wanted_rows(self))
            return i;
        commas[i + segment->inner_commas] = commas[i];
        i += segment->inner_commas;
        self->state = take_segment(self, segment, commas + i, self->state);
    }
}

/* How many more commas the wanted rows likely have, after `taken`. Most rows have at least 3. */
static inline uint32_t commas_to_go(const block *self, uint32_t taken) {
    uint32_t rows = rows_in(self->state), left = self->match->wanted - rows;
    uint32_t likely = 3 + (rows ? left * taken / rows : 3 * left + taken);
    return likely < BATCH_COMMAS_MAX ? likely : BATCH_COMMAS_MAX;
}

/* Fills the queues, and returns how many rows have all their segments there. */
static inline uint32_t follow_segments(block *self) {
    for (unsigned i = 0; i < PARAPET_QUEUE_COUNT; i++)
        self->queues[i] = self->queue_ends[i] = i < PARAPET_QUEUE_UNKNOWN
                                                    ? self->of_fields[i]
                                                    : self->of_others[i - PARAPET_QUEUE_UNKNOWN];
    self->state = 0;
    ptrdiff_t size = self->match->cursor->end - self->text - REACH_AFTER_BYTES;
    size = size < BLOCK_BYTES_MAX ? size : BLOCK_BYTES_MAX;
    int32_t commas[BATCH_SPACE];
    commas[0] = 0;
    for (uint32_t taken = 0; taken < BLOCK_COMMAS_MAX && !has_wanted_rows(self);) {
        int32_t *first = commas + 1, *enough = first + commas_to_go(self, taken);
        size_t count =
            (size_t)(find_commas(self->text, commas[0] + 1, size, first, enough) - first);
        size_t reached = follow_batch(self, commas, count);
        if (reached == 0 || count - reached > PARAPET_SEGMENT_INNER_COMMAS_MAX)
            break; /* more commas would not help */
        commas[0] = commas[reached];
        taken += (uint32_t)reached;
    }
    return rows_in(self->state);
}

#endif
