/* Reads a block of entities whose members vary. Each comma's key says which member follows, and the
 * occurrences of one member then make columns, as the rows of a shape do. This is part of the
 * matcher. A set of rows has bit 1 << row. */
#ifndef PARAPET_PROTOCOL_READ_VARIED_H
#define PARAPET_PROTOCOL_READ_VARIED_H

#include "protocol/read/gaps.h"

enum { BLOCK_COMMAS_MAX = 2048, BLOCK_BYTES_MAX = 1 << 16, COMMAS_AT_ONCE = 48 };
enum { COMMAS_SPACE = BLOCK_COMMAS_MAX + COMMAS_AT_ONCE + SPARE_COMMAS };

/* How far past a comma its key is looked for. */
enum { KEY_REACH_BYTES = 64 + 8 };

typedef struct block {
    const parapet_match *match;
    const parapet_member *known;
    uint32_t known_count;
    const char *text; /* the comma before the first entity */

    uint32_t comma_count, opened; /* commas and rows so far */
    uint32_t next_head;           /* the first comma after the last member */

    /* For each comma: */
    int32_t commas[COMMAS_SPACE];     /* its place, or for a head's, where the head starts */
    uint8_t slots[COMMAS_SPACE + 64]; /* the member's place plus 1, or 0 inside one */
    uint8_t rows[COMMAS_SPACE];

    /* For each member: */
    uint64_t rows_with[PARAPET_MEMBERS_MAX];
    const int32_t *heads[PARAPET_MEMBERS_MAX]; /* which commas are its heads' */
    int32_t heads_space[COMMAS_SPACE + SPARE_COMMAS];
} block;

static inline uint64_t first_rows(uint32_t count) {
    return (UINT64_C(1) << count) - 1;
}

/* The first row of the set, or `limit` if that is less. */
static inline uint32_t first_of(uint64_t set, uint32_t limit) {
    return (uint32_t)__builtin_ctzll(set | UINT64_C(1) << limit);
}

static inline uint64_t without_first(uint64_t set, uint32_t count) {
    for (; count > 0; count--)
        set &= set - 1;
    return set;
}

/* Guesses the member at each of these commas from the key after it. Two short loops keep the
 * processor busier than one whose every step waits for the last. */
static inline void guess_members(block *self, size_t from, size_t to) {
    const uint8_t *slots = self->match->members->slots;
    const uint64_t multiplier = self->match->members->multiplier;
    const bool minds_null = self->match->members->has_nulls;
    const char *text = self->text;
    uint8_t distances[COMMAS_AT_ONCE + SPARE_COMMAS];
#pragma GCC unroll 4
    for (size_t i = from; i < to; i++)
        distances[i - from] = (uint8_t)first_of(byte_bits(text + self->commas[i], ':'), 63);
#pragma GCC unroll 4
    for (size_t i = from; i < to; i++) {
        size_t distance = distances[i - from];
        uint64_t code =
            parapet_member_code(text + self->commas[i] + distance, distance, minds_null);
        self->slots[i] = slots[parapet_member_slot(code, multiplier)];
    }
}

/* Follows the guesses from member to member, up to the comma `to`. False once it has passed the
 * opening of row `wanted`, or come to a key that it does not know. */
static inline bool follow_members(block *self, size_t to, uint32_t wanted) {
    const parapet_member *known = self->known;
    size_t i = self->comma_count, next_head = self->next_head;
    uint32_t opened = self->opened;
    for (; i < to && opened <= wanted; i++) {
        if (__builtin_expect(i < next_head, 0)) {
            self->slots[i] = self->rows[i] = 0;
            continue;
        }
        if (self->slots[i] == 0)
            break;
        const parapet_member *member = &known[self->slots[i] - 1];
        opened += member->opens;
        next_head = i + member->comma_count;
        self->commas[i] -= member->comma_offset;
        self->rows[i] = (uint8_t)(opened - 1);
    }
    self->comma_count = (uint32_t)i;
    self->next_head = (uint32_t)next_head;
    self->opened = opened;
    return i == to && opened <= wanted;
}

/* Returns how many rows are followed by another's opening. */
static inline uint32_t find_members(block *self, ptrdiff_t size, uint32_t wanted) {
    self->comma_count = self->next_head = self->opened = 0;
    int32_t scanned = 0;
    uint32_t at_once = 4 * wanted < COMMAS_AT_ONCE ? 4 * wanted : COMMAS_AT_ONCE;
    for (bool goes_on = true; goes_on && self->comma_count < BLOCK_COMMAS_MAX;) {
        int32_t *from = self->commas + self->comma_count;
        int32_t *end = find_commas(self->text, &scanned, size, from, from + at_once);
        if (end == from)
            break;
        size_t to = (size_t)(end - self->commas);
        guess_members(self, self->comma_count, to);
        goes_on = follow_members(self, to, wanted);
    }
    memset(self->slots + self->comma_count, 0, 64);
    return self->opened > 0 && self->rows[0] == 0 ? self->opened - 1 : 0;
}

/* Lists each member's occurrences. A row is good if it has none twice. */
static inline uint32_t list_heads(block *self, uint32_t rows) {
    int32_t *end = self->heads_space;
    uint64_t twice = 0;
    for (uint32_t place = 0; place < self->known_count; place++) {
        const int32_t *head = self->heads[place] = end;
        for (int32_t at = 0; at < (int32_t)self->comma_count; at += 64)
            end = append_places(end, byte_bits((char *)self->slots + at, (char)(place + 1)), at);
        uint64_t rows_with = 0;
#pragma GCC unroll 4
        for (; head < end; head++) {
            uint64_t row = UINT64_C(1) << self->rows[*head];
            twice |= rows_with & row;
            rows_with |= row;
        }
        self->rows_with[place] = rows_with;
    }
    return first_of(twice, rows);
}

/* For each of a member's first `count` occurrences, the place of its comma number `comma`. One past
 * its last is where the next member starts. */
static inline void gather_commas(const block *self, uint32_t place, uint32_t comma, uint32_t count,
                                 int32_t *out) {
    const int32_t *commas = self->commas + comma, *heads = self->heads[place];
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
        out[i] = commas[heads[i]];
}

/* Puts the values of a member's occurrences in the rows that they belong to. */
static inline void scatter(char *out, const char *values, size_t cell_bytes, uint64_t rows) {
    for (; rows; rows &= rows - 1, values += cell_bytes)
        memcpy(out + __builtin_ctzll(rows) * cell_bytes, values, cell_bytes);
}

/* Reads one member into `outs`, which has each field's space. The row after the last is there only
 * for its opening, which must be right too, as it closes the row before. */
static inline uint32_t match_member(const block *self, uint32_t place, uint32_t rows,
                                    char *const *outs) {
    const parapet_member *member = &self->known[place];
    uint64_t own = self->rows_with[place] & first_rows(rows);
    uint32_t count = count_bits(own),
             heads = count + (member->opens & self->rows_with[place] >> rows);
    int32_t commas[2][ROWS];
    int64_t cells[ROWS];
    gather_commas(self, place, 0, heads, commas[0]);
    column values = {
        .match = self->match, .text = self->text, .ends = commas[0], .stride = 1, .out = cells};
    uint32_t good = match_literal(values, heads, member->text, (size_t)member->head_size);
    if (good < heads) {
        uint32_t row = first_of(without_first(self->rows_with[place], good), rows);
        return row - (member->opens && row > 0);
    }

    values.start_offset = member->head_size;
    good = count;
    for (uint32_t i = 0; i < member->gap_count && good == count; i++) {
        const parapet_gap *gap = values.gap = &member->gaps[i];
        bool is_last = i + 1 == member->gap_count;
        gather_commas(self, place, is_last ? member->comma_count : member->head_commas + gap->comma,
                      count, commas[~i & 1]);
        values.starts = commas[i & 1];
        values.ends = commas[~i & 1];
        values.end_offset = is_last ? -gap->literal_size : -gap->comma_offset;
        good = match_literal(values, good, member->text + gap->end, gap->literal_size);
        good = good ? match_values(&values, good) : 0;
        if (good == count && gap->field == PARAPET_FIELD_ID)
            scatter(outs[gap->field], (char *)cells, sizeof(int64_t), own);
        else if (good == count && gap->field != PARAPET_FIELD_UNKNOWN)
            scatter(outs[gap->field], (char *)cells, sizeof(parapet_cell), own);
        values.start_offset = gap->literal_size - gap->comma_offset;
    }
    if (member->gap_count == 0) {
        gather_commas(self, place, member->comma_count, count, commas[1]);
        for (good = 0; good < count && commas[1][good] - commas[0][good] == member->head_size;)
            good++;
    }
    return good == count ? rows : first_of(without_first(own, good), rows);
}

/* A row is good if its members leave out nothing that is required and claim nothing twice. Sets
 * the rows that have a value for each field. */
static inline uint32_t check_fields(const block *self, uint32_t rows, uint64_t *given) {
    uint64_t claimed[PARAPET_FIELD_COUNT] = {0}, wrong = 0;
    for (uint32_t place = 0; place < self->known_count; place++) {
        const parapet_member *member = &self->known[place];
        for (uint32_t claims = member->claims; claims; claims &= claims - 1) {
            wrong |= claimed[__builtin_ctz(claims)] & self->rows_with[place];
            claimed[__builtin_ctz(claims)] |= self->rows_with[place];
        }
        for (uint32_t i = 0; i < member->gap_count; i++)
            given[member->gaps[i].field] |= self->rows_with[place];
    }
    wrong |= ~given[PARAPET_FIELD_X] | ~given[PARAPET_FIELD_Y];
    wrong |= self->match->id_kind == PARAPET_LABEL_ABSENT ? 0 : ~given[PARAPET_FIELD_ID];
    return first_of(wrong, rows);
}

/* Reserves each given field's space, with the default in every cell. */
static inline bool reserve_fields(const parapet_match *match, const uint64_t *given, char **outs) {
    for (unsigned field = 0; field <= PARAPET_FIELD_ID; field++) {
        if (!given[field])
            continue;
        outs[field] = reserve_values(match, field);
        if (!outs[field])
            return false;
        uint32_t *cells = (uint32_t *)outs[field];
        uint32_t fallback = match->rows->schema->fields[field].fallback.bits;
        for (uint32_t row = 0; row < ROWS; row++)
            cells[row] = fallback;
    }
    return true;
}

/* A row that fails leaves those before it half read, so they are then read afresh. */
static inline uint32_t match_members(const block *self, uint32_t rows, char *const *outs) {
    parapet_buffer *id_text = &self->match->rows->table->ids.text;
    size_t text_size = id_text->size;
    uint32_t tried;
    do {
        id_text->size = text_size;
        tried = rows;
        for (uint32_t place = 0; rows && place < self->known_count; place++)
            rows = self->rows_with[place] ? match_member(self, place, rows, outs) : rows;
    } while (rows < tried);
    return rows;
}

/* After the opening brace of the row that follows the good ones. */
static inline const char *entity_start(const block *self, uint32_t row) {
    const uint8_t *head = rawmemchr(self->rows, (int)row);
    return (const char *)rawmemchr(self->text + self->commas[head - self->rows], '{') + 1;
}

__attribute__((noinline)) static uint32_t match_varied(const parapet_match *match) {
    parapet_cursor *cursor = match->cursor;
    const char *text = memrchr(match->first_byte, ',', (size_t)(cursor->at - match->first_byte));
    /* A wrong guess may lay two members' literals on one side of a comma. */
    ptrdiff_t reach = 2 * (ptrdiff_t)match->members->size_max + OVERREAD_BYTES;
    if (!text || match->rows->count == 0 || text - match->first_byte < reach)
        return 0;
    block self;
    self.match = match;
    self.known = (const parapet_member *)match->members->known.data;
    self.known_count = parapet_members_count(match->members);
    self.text = text;

    ptrdiff_t size = cursor->end - text - (reach > KEY_REACH_BYTES ? reach : KEY_REACH_BYTES);
    uint32_t rows =
        find_members(&self, size < BLOCK_BYTES_MAX ? size : BLOCK_BYTES_MAX, match->wanted);
    if (rows == 0)
        return 0;
    uint64_t given[PARAPET_FIELD_UNKNOWN + 1] = {0};
    char *outs[PARAPET_FIELD_ID + 1] = {0};
    rows = check_fields(&self, list_heads(&self, rows), given);
    rows = rows && reserve_fields(match, given, outs) ? match_members(&self, rows, outs) : 0;
    if (rows == 0)
        return 0;

    for (unsigned field = 0; field < PARAPET_COLUMN_COUNT; field++) {
        if (!given[field])
            continue;
        if (~given[field] & first_rows(rows))
            parapet_rows_note_gap(match->rows, field,
                                  match->rows->count + first_of(~given[field], rows));
        parapet_rows_commit(match->rows, field, rows);
    }
    commit_rows(match, rows);
    cursor->at = entity_start(&self, rows);
    return rows;
}

#endif
