/* An entity's keys, in any spelling, and its position in any of its four forms. */
#include "protocol/read/entity.h"

#include "protocol/read/parser.h"

#include <string.h>

enum { KEY_DEPTH = PARAPET_ENTITY_DEPTH + 1, AXIS_DEPTH };

/* An entity that nests more scalars than this is too costly to learn from. */
enum { NESTED_LEARNED_MAX = 256 };

#define POSITION_FORMS "{\"x\":1,\"y\":2}, [1,2] or \"(1, 2)\", with an optional third value"

static void refuse(const parapet_list *list, parapet_message *message, unsigned field,
                   const char *cause) {
    bool nested = field <= PARAPET_FIELD_Z && list->entity.field == PARAPET_FIELD_POSITION;
    PARAPET_BAD_REQUEST(message, "%s[%u].%s%s: %s", list->rows.schema->name, list->rows.count,
                        nested ? "position." : "", list->rows.schema->fields[field].name, cause);
}

static void note_unknown(const parapet_list *list, parapet_message *message,
                         const parapet_token *key) {
    char path[sizeof "critters.position"];
    stpcpy(stpcpy(path, list->rows.schema->name), key->depth == AXIS_DEPTH ? ".position" : "");
    parapet_note_unknown_key(message, path, &key->text);
}

/* Returns the field that the key names, out of the first `field_count`. */
static unsigned take_key(parapet_list *list, parapet_message *message, const parapet_token *key,
                         unsigned field_count, uint32_t *named) {
    unsigned field = parapet_schema_find(list->rows.schema, parapet_text_key(&key->text));
    if (field >= field_count) {
        note_unknown(list, message, key);
        return PARAPET_FIELD_UNKNOWN;
    }
    if (*named >> field & 1)
        refuse(list, message, field, "given twice; keys match in any letter case, so keep one");
    *named |= 1U << field;
    return field;
}

static void store_cell(parapet_list *list, parapet_message *message, unsigned field,
                       const parapet_token *token) {
    parapet_cell value;
    parapet_complaint complaint;
    if (!parapet_field_read(&list->rows.schema->fields[field], token, &value, &complaint)) {
        refuse(list, message, field, complaint.text);
        return;
    }
    parapet_cell *cell = parapet_rows_reserve(&list->rows, field, 1);
    if (!cell) {
        parapet_refuse_for_memory(message);
        return;
    }
    *cell = value;
    parapet_rows_commit(&list->rows, field, 1);
}

static void refuse_mixed_ids(const parapet_list *list, parapet_message *message,
                             parapet_label_kind kind) {
    static const char *const kinds[] = {[PARAPET_LABEL_ABSENT] = "missing",
                                        [PARAPET_LABEL_INTEGER] = "an integer",
                                        [PARAPET_LABEL_STRING] = "a string"};
    parapet_complaint complaint;
    parapet_complain(&complaint,
                     "%s, but the first id is %s; a list's ids must be all integers, all strings "
                     "or all absent",
                     kinds[kind], kinds[list->rows.table->ids.kind]);
    refuse(list, message, PARAPET_FIELD_ID, complaint.text);
}

static void store_id(parapet_list *list, parapet_message *message, const parapet_token *token) {
    parapet_labels *ids = &list->rows.table->ids;
    parapet_label id;
    parapet_complaint complaint;
    if (!parapet_read_label(token, &id, &complaint))
        refuse(list, message, PARAPET_FIELD_ID, complaint.text);
    else if (list->rows.count > 0 && id.kind != ids->kind)
        refuse_mixed_ids(list, message, id.kind);
    else if (!parapet_labels_add(ids, &id))
        parapet_refuse_for_memory(message);
}

/* False, having refused the message, if the entity already has its position in the other way. */
static bool is_only_position(parapet_list *list, parapet_message *message, uint32_t other_way) {
    if (list->entity.given & other_way)
        refuse(list, message, PARAPET_FIELD_POSITION,
               "given both as one key and as x, y or z; keep one of the two");
    return !(list->entity.given & other_way);
}

static void store_axis(parapet_list *list, parapet_message *message, unsigned axis,
                       const parapet_token *token) {
    store_cell(list, message, axis, token);
    list->entity.given_axes |= 1U << axis;
}

/* Where in a position a value has ended: outside, in an object, or after an axis of a list. */
enum { OUTSIDE, IN_OBJECT, AFTER_AXIS };

static unsigned position_step(const parapet_entity *entity, const parapet_token *token) {
    if (entity->field != PARAPET_FIELD_POSITION || token->depth == KEY_DEPTH)
        return OUTSIDE;
    return entity->position_is_list ? AFTER_AXIS + entity->axis : IN_OBJECT;
}

static void note_gap(parapet_list *list, parapet_gap gap, const char *start, const char *end) {
    parapet_trace_gap(&list->trace, gap, start, end);
    list->cutting.gap = gap;
    list->cutting.gap_start = start;
    list->cutting.gap_end = end;
}

static parapet_state state_of(const parapet_entity *entity, const parapet_json *json,
                              unsigned step) {
    parapet_state containers = json->depth > PARAPET_ENTITY_DEPTH;
    for (uint32_t depth = PARAPET_ENTITY_DEPTH; depth < json->depth; depth++)
        containers = containers << 1 | json->is_object[depth];
    return (parapet_state)entity->named << PARAPET_STATE_NAMED |
           (parapet_state)entity->given << PARAPET_STATE_GIVEN |
           (parapet_state)entity->named_axes << PARAPET_STATE_NAMED_AXES |
           (parapet_state)entity->given_axes << PARAPET_STATE_GIVEN_AXES |
           (parapet_state)step << PARAPET_STATE_PLACE | containers << PARAPET_STATE_CONTAINERS;
}

/* A value of any kind and depth has ended, and so has a segment if a comma follows. */
static void note_stop(parapet_list *list, const parapet_message *message, unsigned step,
                      const char *end) {
    const parapet_parser *parser = message->parser;
    if (parapet_is_refused(message) ||
        parser->json.depth - PARAPET_ENTITY_DEPTH > PARAPET_STATE_CONTAINERS_MAX)
        list->cutting.start = NULL;
    if (!list->cutting.start)
        return;
    while (end < parser->end_byte && parapet_is_space(*end))
        end++;
    if (end == parser->end_byte || *end != ',')
        return;
    parapet_state state = state_of(&list->entity, &parser->json, step);
    list->has_news |= parapet_segments_learn(&list->segments, &list->cutting, end, state);
    list->cutting = (parapet_cutting){.start = end + 1, .before = state};
}

static bool skip_past(parapet_cursor *cursor, char mark) {
    while (cursor->at < cursor->end && *cursor->at == ' ')
        cursor->at++;
    bool found = cursor->at < cursor->end && *cursor->at == mark;
    cursor->at += found;
    while (cursor->at < cursor->end && *cursor->at == ' ')
        cursor->at++;
    return found;
}

/* Godot's "(1, 2)". */
static bool take_vector(parapet_list *list, parapet_message *message, const parapet_token *string) {
    const parapet_text *text = &string->text;
    if (text->size > PARAPET_TEXT_BYTES_KEPT)
        return false;
    /* With escapes, the text is not where its bytes are. */
    if (!string->start || (size_t)(string->end - string->start) != text->size + 2 ||
        text->size > PARAPET_SHAPE_VECTOR_BYTES_MAX)
        parapet_list_stop_learning(list);

    parapet_cursor cursor = {text->bytes, text->bytes + text->size};
    unsigned axis = 0;
    for (; axis <= PARAPET_FIELD_Z && skip_past(&cursor, axis ? ',' : '('); axis++) {
        parapet_token number;
        const char *start = cursor.at;
        if (start == cursor.end || parapet_token_scan(&number, &cursor) != PARAPET_SCAN_DONE)
            return false;
        store_axis(list, message, axis, &number);
        if (!parapet_list_is_learning(list))
            continue;
        const char *end = string->start + 1 + (cursor.at - text->bytes);
        parapet_gap gap = {.kind = PARAPET_GAP_DECIMAL, .field = (uint8_t)axis};
        note_gap(list, gap, end - (cursor.at - start), end);
        note_stop(list, message, AFTER_AXIS + axis, end);
    }
    return axis > PARAPET_FIELD_Y && skip_past(&cursor, ')') && cursor.at == cursor.end;
}

static void take_position(parapet_list *list, parapet_message *message,
                          const parapet_token *token) {
    list->entity.position_is_list = token->kind == PARAPET_TOKEN_ARRAY;
    list->entity.axis = PARAPET_FIELD_UNKNOWN;
    if (!is_only_position(list, message, PARAPET_AXES) || !parapet_token_is_scalar(token))
        return;
    char got[PARAPET_EXCERPT_JSON_BYTES];
    bool is_string = token->kind == PARAPET_TOKEN_STRING;
    if (is_string && take_vector(list, message, token))
        return;
    if (is_string)
        parapet_text_excerpt(&token->text, got);
    parapet_complaint complaint;
    parapet_complain(&complaint, "expected " POSITION_FORMS ", got %s",
                     is_string ? got : parapet_token_describe(token));
    refuse(list, message, PARAPET_FIELD_POSITION, complaint.text);
}

static void take_value(parapet_list *list, parapet_message *message, const parapet_token *token) {
    unsigned field = list->entity.field;
    if (field == PARAPET_FIELD_POSITION)
        take_position(list, message, token);
    else if (field == PARAPET_FIELD_ID)
        store_id(list, message, token);
    else if (field > PARAPET_FIELD_Z)
        store_cell(list, message, field, token);
    else if (is_only_position(list, message, 1U << PARAPET_FIELD_POSITION))
        store_axis(list, message, field, token);
    list->entity.given |= 1U << field;
}

/* Returns the field that the token is the value of. */
static unsigned take_inside_position(parapet_list *list, parapet_message *message,
                                     const parapet_token *token) {
    parapet_entity *entity = &list->entity;
    if (token->kind == PARAPET_TOKEN_KEY) {
        entity->axis = take_key(list, message, token, PARAPET_FIELD_Z + 1, &entity->named_axes);
        return PARAPET_FIELD_UNKNOWN;
    }
    if (entity->position_is_list) {
        entity->axis = entity->axis == PARAPET_FIELD_UNKNOWN ? PARAPET_FIELD_X : entity->axis + 1;
        if (entity->axis > PARAPET_FIELD_Z)
            refuse(list, message, PARAPET_FIELD_POSITION,
                   "has more than three values; expected " POSITION_FORMS);
    }
    if (entity->axis <= PARAPET_FIELD_Z && token->kind != PARAPET_TOKEN_NULL)
        store_axis(list, message, entity->axis, token);
    return entity->axis;
}

static void take_token(parapet_list *list, parapet_message *message, const parapet_token *token) {
    parapet_entity *entity = &list->entity;
    unsigned field = PARAPET_FIELD_UNKNOWN;
    if (token->depth == KEY_DEPTH && token->kind == PARAPET_TOKEN_KEY) {
        entity->field = take_key(list, message, token, PARAPET_FIELD_COUNT, &entity->named);
    } else if (token->depth == KEY_DEPTH) {
        field = entity->field;
        if (field != PARAPET_FIELD_UNKNOWN && token->kind != PARAPET_TOKEN_NULL)
            take_value(list, message, token);
    } else if (token->depth == AXIS_DEPTH && entity->field == PARAPET_FIELD_POSITION) {
        field = take_inside_position(list, message, token);
    } else {
        entity->nested += parapet_token_is_scalar(token);
        if (entity->nested > NESTED_LEARNED_MAX)
            parapet_list_stop_learning(list);
    }
    /* A null stores nothing, so it becomes part of a literal. */
    if (parapet_list_is_learning(list) && parapet_token_is_scalar(token) &&
        token->kind != PARAPET_TOKEN_NULL && field != PARAPET_FIELD_POSITION)
        note_gap(list, parapet_gap_of(list->rows.schema, field, token), token->start, token->end);
}

void parapet_entity_take(parapet_list *list, parapet_message *message, const parapet_token *token) {
    bool is_end = token->kind == PARAPET_TOKEN_END;
    if (!is_end)
        take_token(list, message, token);
    if (list->cutting.start && (is_end || parapet_token_is_scalar(token)))
        note_stop(list, message, position_step(&list->entity, token), token->end);
}

void parapet_entity_end(parapet_list *list, parapet_message *message) {
    parapet_entity *entity = &list->entity;
    parapet_labels *ids = &list->rows.table->ids;
    for (unsigned axis = PARAPET_FIELD_X; axis <= PARAPET_FIELD_Y; axis++) {
        if (entity->given_axes >> axis & 1)
            continue;
        entity->field = entity->given >> PARAPET_FIELD_POSITION & 1 ? PARAPET_FIELD_POSITION : axis;
        refuse(list, message, axis, "missing; a position is x and y, or the key position");
    }
    if (!(entity->given >> PARAPET_FIELD_ID & 1) && ids->kind != PARAPET_LABEL_ABSENT)
        refuse_mixed_ids(list, message, PARAPET_LABEL_ABSENT);
    ids->count = ++list->rows.count;
    list->trace.id_kind = ids->kind;
    note_stop(list, message, OUTSIDE, message->parser->json.token.end);
}
