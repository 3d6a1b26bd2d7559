/* Learning a shape from an entity that the tokenizer has read. */
#include "protocol/read/shape.h"

#include <string.h>

void parapet_trace_gap(parapet_trace *trace, parapet_gap gap, const char *start, const char *end) {
    if (!trace->start || trace->count == PARAPET_SHAPE_VALUES_MAX ||
        end - trace->start > PARAPET_SHAPE_BYTES_MAX) {
        trace->start = NULL;
        return;
    }
    parapet_gap *noted = &trace->gaps[trace->count++];
    *noted = gap;
    noted->start = (uint16_t)(start - trace->start);
    noted->end = (uint16_t)(end - trace->start);
}

/* Past the sign and the digits that a number starts with. */
static const char *whole_part_end(const parapet_token *token) {
    const char *at = token->start + (*token->start == '-');
    while (at < token->end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

parapet_gap parapet_gap_of(const parapet_schema *schema, unsigned field,
                           const parapet_token *token) {
    parapet_field_kind holds =
        field == PARAPET_FIELD_UNKNOWN ? PARAPET_HOLDS_NOTHING : schema->fields[field].kind;
    parapet_gap gap = {.kind = PARAPET_GAP_OTHER, .field = (uint8_t)field};

    if (holds == PARAPET_HOLDS_REAL) {
        gap.kind = PARAPET_GAP_DECIMAL;
    } else if (token->kind == PARAPET_TOKEN_STRING) {
        gap.kind = holds == PARAPET_HOLDS_POLICY ? PARAPET_GAP_OTHER : PARAPET_GAP_STRING;
    } else if (token->kind != PARAPET_TOKEN_NUMBER) {
        gap.kind = PARAPET_GAP_WORD;
    } else if (holds == PARAPET_HOLDS_NOTHING) {
        bool is_long_integer = token->end - token->start > 7 && whole_part_end(token) == token->end;
        gap.kind = is_long_integer ? PARAPET_GAP_INTEGER : PARAPET_GAP_DECIMAL;
    } else if (holds != PARAPET_HOLDS_FLAG) {
        gap.kind = PARAPET_GAP_INTEGER;
    }
    return gap;
}

uint32_t parapet_count_commas(const char *from, const char *to) {
    uint32_t count = 0;
    for (; from < to; from++)
        count += *from == ',';
    return count;
}

/* Sets each gap's literal, the last of which ends the text, and counts commas from the first gap
 * on. JSON has one between any two values, so each such literal has a comma to be found by. */
static uint32_t place_commas(parapet_gap *gaps, uint32_t gap_count, const char *text,
                             uint32_t size) {
    const char *counted = text + gaps[0].start;
    uint32_t commas = 0;
    for (parapet_gap *gap = gaps; gap < gaps + gap_count; gap++) {
        const char *literal = text + gap->end;
        gap->literal_size =
            (uint16_t)((gap + 1 < gaps + gap_count ? gap[1].start : size) - gap->end);
        const char *comma = memchr(literal, ',', gap->literal_size);
        commas += parapet_count_commas(counted, literal);
        counted = literal;
        gap->comma = (uint8_t)commas;
        gap->comma_offset = (uint16_t)(comma ? comma - literal : 0);
    }
    return commas + parapet_count_commas(counted, text + size);
}

bool parapet_shape_learn(parapet_shape *shape, const parapet_trace *trace, const char *next) {
    shape->gap_count = 0;
    if (next - trace->start > PARAPET_SHAPE_BYTES_MAX)
        return false;
    shape->id_kind = trace->id_kind;
    shape->size = (uint32_t)(next - trace->start);
    shape->opening_size = trace->gaps[0].start;
    shape->literal_size_max = 0;
    memcpy(shape->gaps, trace->gaps, trace->count * sizeof *trace->gaps);
    memcpy(mempcpy(shape->text, trace->start, shape->size), trace->start, shape->opening_size);
    shape->comma_count =
        place_commas(shape->gaps, trace->count, shape->text, shape->size + shape->opening_size);
    if (shape->comma_count > PARAPET_SHAPE_COMMAS_MAX)
        return false;
    for (uint32_t i = 0; i < trace->count; i++) {
        if (shape->gaps[i].literal_size > shape->literal_size_max)
            shape->literal_size_max = shape->gaps[i].literal_size;
    }
    shape->gap_count = trace->count;
    return true;
}
