/* Reads a block of entities that vary: once their values are queued, each queue is a column, as
 * the rows of a shape make one. This is part of the matcher. Each function that takes a count of
 * rows returns how many of the first ones are good. */
#ifndef PARAPET_PROTOCOL_READ_VARIED_H
#define PARAPET_PROTOCOL_READ_VARIED_H

#include "protocol/read/follow.h"
#include "protocol/read/gaps.h"

/* After the opening brace of the entity that follows some rows, or NULL if none is seen to. */
static inline const char *entity_after(const block *self, uint32_t rows) {
    const char *at = self->text + self->last_commas[rows - 1][1] + 1;
    const char *end = self->match->cursor->end - 1;
    while (at < end && parapet_is_space(*at))
        at++;
    return *at == '{' ? at + 1 : NULL;
}

/* Reads the first values of a queue, and returns how many are good. `out` has room for whole
 * vectors, and moves on by `out_bytes` for each value. */
__attribute__((noinline)) static uint32_t
match_queued(const block *self, unsigned queue, uint32_t count, char *out, size_t out_bytes) {
    column values = {.match = self->match,
                     .gap = &self->match->segments->gaps[queue],
                     .text = self->text,
                     .stride = sizeof(queued_value) / sizeof(int32_t)};
    for (uint32_t done = 0; done < count; done += ROWS) {
        values.starts = &self->queues[queue][done].start;
        values.ends = &self->queues[queue][done].end;
        values.out = out + done * out_bytes;
        uint32_t size = count - done < ROWS ? count - done : ROWS;
        uint32_t good = match_values(&values, size);
        if (good < size)
            return done + good;
    }
    return count;
}

/* How many of a queue's values belong to the first rows. */
static inline uint32_t count_queued(const block *self, unsigned queue, uint32_t rows) {
    const queued_value *end = self->queue_ends[queue];
    while (end > self->queues[queue] && end[-1].row >= rows)
        end--;
    return (uint32_t)(end - self->queues[queue]);
}

static inline uint32_t match_unknown(const block *self, unsigned queue, uint32_t rows) {
    parapet_cell discarded[ROWS];
    uint32_t count = count_queued(self, queue, rows);
    uint32_t good = match_queued(self, queue, count, (char *)discarded, 0);
    return good == count ? rows : self->queues[queue][good].row;
}

/* A field that every row has, as an id must be, is read straight into its place. */
static inline uint32_t match_field(const block *self, unsigned field, uint32_t rows) {
    const queued_value *values = self->queues[field];
    uint32_t count = count_queued(self, field, rows);
    if (count == 0)
        return rows;
    parapet_cell *out = reserve_values(self->match, field, rows + LANES), given[BLOCK_ROWS_MAX];
    if (!out)
        return 0;
    size_t out_bytes = field == PARAPET_FIELD_ID ? sizeof(int64_t) : sizeof *out;
    for (size_t at = 0; at < rows * out_bytes; at += 64) /* the next block's place */
        __builtin_prefetch((char *)out + rows * out_bytes + at, 1);
    if (count == rows)
        return match_queued(self, field, count, (char *)out, out_bytes);
    uint32_t good = match_queued(self, field, count, (char *)given, sizeof *given);
    uint32_t fallback = self->match->rows->schema->fields[field].fallback.bits;
    for (uint32_t row = 0; row < rows; row++)
        out[row].bits = fallback;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < good; i++)
        out[values[i].row] = given[i];
    return good == count ? rows : values[good].row;
}

static inline void commit_field(const block *self, unsigned field, uint32_t rows) {
    parapet_rows *all = self->match->rows;
    uint32_t count = count_queued(self, field, rows), row = 0;
    if (count == 0)
        return;
    parapet_rows_commit(all, field, rows);
    if (count == rows || all->first_gap[field] < all->count)
        return;
    while (row < count && self->queues[field][row].row == row)
        row++;
    parapet_rows_note_gap(all, field, all->count + row);
}

__attribute__((noinline)) static uint32_t match_varied(const parapet_match *match) {
    parapet_cursor *cursor = match->cursor;
    const char *comma = memrchr(match->first_byte, ',', (size_t)(cursor->at - match->first_byte));
    if (!comma || match->rows->count == 0 ||
        comma - match->first_byte < match->segments->tail_size_max + REACH_BEFORE_BYTES)
        return 0;
    block self;
    self.match = match;
    self.text = comma;
    uint32_t rows = follow_segments(&self), room = match->rows->count_max - match->rows->count;
    rows = rows < room ? rows : room;
    rows -= rows > 0 && !entity_after(&self, rows);

    size_t text_size = match->rows->table->ids.text.size;
    for (unsigned field = 0; field < PARAPET_QUEUE_UNKNOWN; field++)
        rows = match_field(&self, field, rows);
    for (unsigned queue = PARAPET_QUEUE_UNKNOWN; queue < PARAPET_QUEUE_NOTHING; queue++)
        rows = match_unknown(&self, queue, rows);
    for (unsigned field = 0; rows && field < PARAPET_COLUMN_COUNT; field++)
        commit_field(&self, field, rows);
    commit_rows(match, rows, text_size);
    if (rows > 0)
        cursor->at = entity_after(&self, rows);
    return rows;
}

#endif
