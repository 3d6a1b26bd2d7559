/* Learning a shape from an entity that the tokenizer has read. */
#include "protocol/read/shape.h"

#include <string.h>

static void trace_gap(parapet_trace *trace, parapet_gap gap, const char *start, const char *end) {
    if (!trace->start || !start || trace->count == PARAPET_SHAPE_VALUES_MAX ||
        end - trace->start > PARAPET_SHAPE_BYTES_MAX) {
        trace->start = NULL;
        return;
    }
    parapet_gap *noted = &trace->gaps[trace->count++];
    *noted = gap;
    noted->start = (uint16_t)(start - trace->start);
    noted->end = (uint16_t)(end - trace->start);
}

void parapet_trace_decimal(parapet_trace *trace, unsigned field, const char *start,
                           const char *end) {
    trace_gap(trace, (parapet_gap){.kind = PARAPET_GAP_DECIMAL, .field = (uint8_t)field}, start,
              end);
}

/* Past the sign and the digits that a number starts with. */
static const char *whole_part_end(const parapet_token *token) {
    const char *at = token->start + (*token->start == '-');
    while (at < token->end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

void parapet_trace_token(parapet_trace *trace, const parapet_schema *schema, unsigned field,
                         const parapet_token *token) {
    if (!trace->start)
        return;
    parapet_field_kind holds =
        field == PARAPET_FIELD_UNKNOWN ? PARAPET_HOLDS_NOTHING : schema->fields[field].kind;
    parapet_gap gap = {.kind = PARAPET_GAP_OTHER, .field = (uint8_t)field};
    const char *end = token->end;

    if (holds == PARAPET_HOLDS_REAL) {
        gap.kind = PARAPET_GAP_DECIMAL;
    } else if (token->kind == PARAPET_TOKEN_STRING) {
        gap.kind = holds == PARAPET_HOLDS_POLICY ? PARAPET_GAP_OTHER : PARAPET_GAP_STRING;
    } else if (token->kind != PARAPET_TOKEN_NUMBER) {
        gap.kind = PARAPET_GAP_WORD;
    } else if (holds == PARAPET_HOLDS_NOTHING) {
        bool is_long_integer = end - token->start > 7 && whole_part_end(token) == end;
        gap.kind = is_long_integer ? PARAPET_GAP_INTEGER : PARAPET_GAP_DECIMAL;
    } else if (holds != PARAPET_HOLDS_FLAG) {
        const char *point = whole_part_end(token);
        gap.kind = PARAPET_GAP_INTEGER;
        gap.before_point = end - point == 2 && point[0] == '.' && point[1] == '0';
        end = gap.before_point ? point : end;
    }
    trace_gap(trace, gap, token->start, end);
}

/* JSON has a comma between any two values, so each literal has one to be found by. */
static bool place_commas(parapet_shape *shape, uint32_t gap_count) {
    uint32_t commas = 0;
    for (uint32_t i = 0; i < gap_count; i++) {
        parapet_gap *gap = &shape->gaps[i];
        uint32_t next = i + 1 < gap_count ? gap[1].start : shape->size + shape->opening_size;
        bool found = false;
        for (uint32_t at = gap->start; at < next; at++) {
            if (shape->text[at] != ',')
                continue;
            if (at >= gap->end && !found) {
                gap->comma = (uint8_t)commas;
                gap->comma_offset = (uint16_t)(at - gap->end);
                found = true;
            }
            commas++;
        }
        gap->literal_size = (uint16_t)(next - gap->end);
        if (gap->literal_size > shape->literal_size_max)
            shape->literal_size_max = gap->literal_size;
    }
    shape->comma_count = commas;
    return commas <= PARAPET_SHAPE_COMMAS_MAX;
}

bool parapet_shape_learn(parapet_shape *shape, const parapet_trace *trace, const char *next) {
    shape->gap_count = 0;
    if (next - trace->start > PARAPET_SHAPE_BYTES_MAX)
        return false;
    shape->size = (uint32_t)(next - trace->start);
    shape->opening_size = trace->gaps[0].start;
    shape->literal_size_max = 0;
    memcpy(shape->gaps, trace->gaps, trace->count * sizeof *trace->gaps);
    memcpy(mempcpy(shape->text, trace->start, shape->size), trace->start, shape->opening_size);
    if (!place_commas(shape, trace->count))
        return false;
    shape->gap_count = trace->count;
    return true;
}
