/* Cutting a traced entity into segments, and finding each a slot. */
#include "protocol/read/segments.h"

#include <sys/param.h>

enum { MULTIPLIERS_TRIED = 8, CODE_LOOKBACK_BYTES = 8 };
enum { SLOTS_BYTES = sizeof(uint16_t) << PARAPET_SEGMENT_SLOT_BITS };

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* A segment, in a copy of its entity. */
typedef struct cutting {
    const char *start, *end, *gap_start, *gap_end;
    const parapet_gap *gap; /* NULL if it has none */
    parapet_state before, after;
} cutting;

void parapet_segments_forget(parapet_segments *segments) {
    segments->known.size = 0;
}

void parapet_segments_release(parapet_segments *segments) {
    parapet_buffer_release(&segments->known);
    parapet_buffer_release(&segments->slots);
}

size_t parapet_segments_bytes(const parapet_segments *segments) {
    return segments->known.capacity + segments->slots.capacity;
}

/* No key may be named twice, nor the position be given both ways. */
static void set_change(parapet_segment *segment, parapet_state before, parapet_state after) {
    const parapet_state axes = (parapet_state)PARAPET_AXES << PARAPET_STATE_GIVEN,
                        position = UINT64_C(1) << (PARAPET_STATE_GIVEN + PARAPET_FIELD_POSITION);
    parapet_state news = after & ~before & ~PARAPET_STATE_PLACE_MASK;
    segment->tested |= PARAPET_STATE_PLACE_MASK | news | (news & axes ? position : 0) |
                       (news & position ? axes : 0);
    segment->expected |= before & PARAPET_STATE_PLACE_MASK;
    segment->kept = ~PARAPET_STATE_PLACE_MASK;
    segment->added = (after & PARAPET_STATE_PLACE_MASK) | news;
}

/* An entity may end only when it has all that is required. */
static void set_ending(parapet_segment *segment, parapet_label_kind id_kind) {
    const parapet_state x_and_y = 1U << PARAPET_FIELD_X | 1U << PARAPET_FIELD_Y;
    parapet_state required = x_and_y << PARAPET_STATE_GIVEN_AXES;
    if (id_kind != PARAPET_LABEL_ABSENT)
        required |= UINT64_C(1) << (PARAPET_STATE_GIVEN + PARAPET_FIELD_ID);
    segment->tested |= required;
    segment->expected |= required & ~segment->added;
    segment->kept = PARAPET_STATE_ROWS_MASK;
    segment->added = 1;
}

/* So that the right one of similar segments fits, a string's closing quote is compared with the
 * tail, and where there is no gap, the comma with the head. False if it is too large. */
static bool set_text(parapet_segment *segment, const cutting *cut) {
    size_t head = (size_t)(cut->gap_start - cut->start), tail = (size_t)(cut->end - cut->gap_end);
    uint32_t inner_commas = parapet_count_commas(cut->start, cut->end);
    if (head + tail > PARAPET_SEGMENT_BYTES_MAX || inner_commas > PARAPET_SEGMENT_INNER_COMMAS_MAX)
        return false;
    size_t quotes = cut->gap && cut->gap_end[-1] == '"', commas = !cut->gap;
    size_t first = MIN(head + commas, PARAPET_SEGMENT_END_BYTES),
           last = MIN(tail + quotes, PARAPET_SEGMENT_END_BYTES),
           unused = PARAPET_SEGMENT_END_BYTES - last;
    memcpy(segment->first.bytes, cut->start, first);
    memset(segment->first.mask, 0xFF, first);
    memcpy(segment->last.bytes + unused, cut->end - last, last);
    memset(segment->last.mask + unused, 0xFF, last);
    memcpy(mempcpy(segment->text, cut->start, head), cut->gap_end, tail);
    segment->to_gap[0] = 1 + (int32_t)head;
    segment->to_gap[1] = -(int32_t)tail;
    segment->compared_size = (uint8_t)(head + tail + quotes + commas);
    segment->inner_commas = (uint8_t)inner_commas;
    if (first < head || last < tail || inner_commas > 0)
        segment->tested = segment->expected = PARAPET_STATE_WITH_CARE;
    return true;
}

/* The matcher has only the bytes up to the first comma to go by. */
static uint64_t code_of(const char *start) {
    const char *end = rawmemchr(start, ',');
    const char *colon = memchr(start, ':', MIN((size_t)(end - start), PARAPET_SEGMENT_END_BYTES));
    return parapet_segment_code(start, colon ? (size_t)(colon - start) : 0, end);
}

/* Of two segments that fit the same bytes, the shorter would take a bracket or a null for part of
 * its value, so it comes later in the slot. False if the slot already had another code. */
static bool put_in_slot(parapet_segments *segments, size_t offset) {
    parapet_segment *segment = parapet_segment_at(segments, offset);
    uint16_t *link = parapet_segment_slot(segments, segment->code);
    bool is_own = *link == 0 || parapet_segment_at(segments, *link)->code == segment->code;
    while (*link && parapet_segment_at(segments, *link)->compared_size >= segment->compared_size)
        link = &parapet_segment_at(segments, *link)->next;
    segment->next = *link;
    *link = (uint16_t)offset;
    return is_own;
}

/* Starts afresh with another multiplier. False if two codes then share a slot. */
static bool refill_slots(parapet_segments *segments) {
    bool distinct = true;
    segments->multiplier = (segments->multiplier + 1) * GOLDEN_RATIO | 1;
    memset(segments->slots.data, 0, SLOTS_BYTES);
    for (size_t i = 1; i < parapet_segments_count(segments); i++)
        distinct &= put_in_slot(segments, i * sizeof(parapet_segment));
    return distinct;
}

static bool is_known(const parapet_segments *segments, const parapet_segment *segment) {
    for (size_t i = 1; i < parapet_segments_count(segments); i++) {
        const parapet_segment *known = parapet_segment_at(segments, i * sizeof *known);
        if (known->code == segment->code &&
            memcmp(known, segment, offsetof(parapet_segment, next)) == 0)
            return true;
    }
    return false;
}

/* Returns whether the segment was new and is kept. */
static bool keep(parapet_segments *segments, const parapet_segment *segment) {
    _Static_assert(PARAPET_SEGMENTS_MAX * sizeof *segment <= UINT16_MAX, "links fit");
    static const parapet_segment misfit = {.expected = 1};
    parapet_buffer *known = &segments->known;
    bool is_first = known->size == 0;
    if (parapet_segments_count(segments) == PARAPET_SEGMENTS_MAX || is_known(segments, segment) ||
        !parapet_buffer_reserve(&segments->slots, SLOTS_BYTES) ||
        !parapet_buffer_reserve(known, 2 * sizeof *segment))
        return false;
    if (is_first)
        parapet_buffer_append(known, &misfit, sizeof misfit);
    parapet_buffer_append(known, segment, sizeof *segment);
    bool settled = !is_first && (put_in_slot(segments, known->size - sizeof *segment) ||
                                 parapet_segments_count(segments) > PARAPET_SEGMENTS_FEW);
    for (int tries = 0; !settled && tries < MULTIPLIERS_TRIED; tries++)
        settled = refill_slots(segments);
    return true;
}

static bool learn_segment(parapet_segments *segments, const cutting *cut, bool ends_entity) {
    parapet_segment segment = {.queue = PARAPET_QUEUE_NOTHING, .code = code_of(cut->start)};
    if (!set_text(&segment, cut))
        return false;
    set_change(&segment, cut->before, cut->after);
    if (ends_entity)
        set_ending(&segment, segments->id_kind);
    if (cut->gap) {
        segment.queue = cut->gap->field != PARAPET_FIELD_UNKNOWN
                            ? cut->gap->field
                            : PARAPET_QUEUE_UNKNOWN + cut->gap->kind;
        segments->gaps[segment.queue] = *cut->gap;
    }
    return keep(segments, &segment);
}

bool parapet_segments_learn(parapet_segments *segments, const parapet_trace *trace,
                            const char *next) {
    if (next - trace->start > PARAPET_SHAPE_BYTES_MAX)
        return false;
    if (segments->id_kind != trace->id_kind)
        parapet_segments_forget(segments);
    segments->id_kind = trace->id_kind;

    /* The entity's own opening brace is not traced, so the next one's stands in for it. */
    char copy[CODE_LOOKBACK_BYTES + PARAPET_SHAPE_BYTES_MAX];
    memset(copy, 0, CODE_LOOKBACK_BYTES);
    const char *opening = (char *)memrchr(trace->start, ',', (size_t)(next - trace->start)) + 1;
    cutting cut = {.start = copy + CODE_LOOKBACK_BYTES};
    char *text = mempcpy(copy + CODE_LOOKBACK_BYTES, opening, (size_t)(next - opening));
    memcpy(text, trace->start, (size_t)(opening - trace->start));

    bool grew = false;
    const parapet_gap *gap = trace->gaps;
    for (uint32_t i = 0; i < trace->stop_count; i++) {
        bool is_last = i + 1 == trace->stop_count;
        cut.end = rawmemchr(text + trace->stops[i], ',');
        if (!is_last && cut.end >= text + trace->stops[i + 1])
            continue; /* a bracket comes first */
        cut.gap = gap < trace->gaps + trace->count && text + gap->end <= cut.end ? gap++ : NULL;
        cut.gap_start = cut.gap ? text + cut.gap->start : cut.end;
        cut.gap_end = cut.gap ? text + cut.gap->end : cut.end;
        cut.after = trace->stop_states[i];
        grew |= learn_segment(segments, &cut, is_last);
        cut.start = cut.end + 1;
        cut.before = cut.after;
    }
    return grew;
}
