/* Learning segments, and keeping them in order. */
#include "protocol/read/segments.h"

#include "protocol/read/hash.h"

#include <string.h>
#include <sys/param.h>

void parapet_segments_forget(parapet_segments *segments, parapet_label_kind id_kind) {
    segments->known.size = segments->head_size_max = segments->tail_size_max = 0;
    segments->id_kind = id_kind;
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

/* So that the kinds of value are told apart, the text takes in a string's quotes and the e that
 * ends true and false. Without a gap it takes in the comma. False if it is too large. */
static bool set_text(parapet_segment *segment, const parapet_cutting *cut, const char *comma) {
    const char *head_end = comma + 1, *tail = comma;
    if (cut->gap_start) {
        bool is_string = *cut->gap_start == '"';
        head_end = cut->gap_start + is_string;
        tail = cut->gap_end - (is_string || cut->gap.kind == PARAPET_GAP_WORD);
    }
    uint32_t commas = parapet_count_commas(cut->start, comma + 1);
    if (head_end - cut->start > PARAPET_SEGMENT_HEAD_BYTES_MAX ||
        comma - tail > PARAPET_SEGMENT_TAIL_BYTES_MAX || commas > PARAPET_SEGMENT_COMMAS_MAX)
        return false;
    segment->head_size = (uint8_t)(head_end - cut->start);
    segment->tail_size = (uint8_t)(comma - tail);
    memcpy(segment->text.head, cut->start, segment->head_size);
    for (int i = 0; i < segment->tail_size; i++)
        segment->text.tail[i] = comma[-1 - i];
    segment->text.spare_commas = (uint8_t)(PARAPET_SEGMENT_COMMAS_MAX - commas);
    if (commas > 1)
        segment->tested = segment->expected = PARAPET_STATE_WITH_CARE;
    return true;
}

static void set_gap(parapet_segment *segment, const parapet_cutting *cut, const char *comma) {
    parapet_gap gap = cut->gap;
    segment->to_gap[0] = (int32_t)(cut->gap_start - (cut->start - 1));
    segment->to_gap[1] = (int32_t)(cut->gap_end - comma);
    segment->queue =
        gap.field == PARAPET_FIELD_UNKNOWN ? PARAPET_QUEUE_UNKNOWN + gap.kind : gap.field;
}

static void note_repeats(parapet_segment *segment) {
    const parapet_segment_text *text = &segment->text, *before = &segment[-1].text;
    segment->repeats_head = memcmp(text->head, before->head, sizeof text->head) == 0;
    segment->repeats_text = memcmp(text, before, sizeof *text) == 0;
}

/* Each known segment costs the matcher time, so keys that only one entity has must not be learned.
 */
static bool was_met(parapet_segments *segments, const parapet_segment *segment) {
    uint32_t hash =
        (uint32_t)parapet_hash_more(PARAPET_HASH_START, segment->text.head, segment->head_size);
    uint32_t found = 0;
    for (size_t i = 0; i < MIN(segments->met_count, PARAPET_HEADS_MET_MAX); i++)
        found |= segments->met[i] == hash;
    if (!found)
        segments->met[segments->met_count++ % PARAPET_HEADS_MET_MAX] = hash;
    return found;
}

/* Returns whether the segment was new and is kept. */
static bool keep(parapet_segments *segments, const parapet_segment *segment) {
    static const parapet_segment misfit = {.expected = 1, .text.spare_commas = UINT8_MAX};
    parapet_buffer *known = &segments->known;
    if (!parapet_buffer_reserve(known, 2 * sizeof *segment))
        return false;
    if (known->size == 0)
        parapet_buffer_append(known, &misfit, sizeof misfit);
    parapet_segment *at = (parapet_segment *)known->data + 1;
    parapet_segment *end = (parapet_segment *)(known->data + known->size);
    for (; at < end; at++) {
        int order = memcmp(&at->text, &segment->text, sizeof at->text);
        if (order > 0)
            break;
        if (order == 0 && memcmp(at, segment, offsetof(parapet_segment, head_size)) == 0)
            return false;
    }
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    known->size += sizeof *at;
    *at = *segment;
    note_repeats(at);
    if (at < end)
        note_repeats(at + 1);
    segments->head_size_max = MAX(segments->head_size_max, segment->head_size);
    segments->tail_size_max = MAX(segments->tail_size_max, segment->tail_size);
    return true;
}

bool parapet_segments_learn(parapet_segments *segments, const parapet_cutting *cut,
                            const char *comma, parapet_state after) {
    parapet_segment segment = {.queue = PARAPET_QUEUE_NOTHING};
    if (parapet_segments_count(segments) == PARAPET_SEGMENTS_MAX ||
        !set_text(&segment, cut, comma) || !was_met(segments, &segment))
        return false;
    set_change(&segment, cut->before, after);
    if (!(after & PARAPET_STATE_PLACE_MASK))
        set_ending(&segment, segments->id_kind);
    if (cut->gap_start) {
        set_gap(&segment, cut, comma);
        segments->gaps[segment.queue] = cut->gap;
    }
    return keep(segments, &segment);
}
