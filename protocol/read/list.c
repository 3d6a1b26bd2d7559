/* Shares a list between the matcher, which takes all that it can, and the tokenizer, which reads
 * the rest and teaches the matcher its shapes. */
#include "protocol/read/list.h"

#include "protocol/read/entity.h"
#include "protocol/read/parser.h"

/* A shape that covers fewer entities than this has cost more than it saved. */
enum { WORTHWHILE_ROWS = 3, CAUTIOUS_BLOCK_ROWS = 8, MISSES_MAX = 8 };

void parapet_list_begin(parapet_list *list, const parapet_token *token) {
    list->is_object = token->kind == PARAPET_TOKEN_OBJECT;
    list->misses = list->pause = 0;
    list->had_short_run = false;
    list->trace.start = NULL;
    if (list->shape.has_unknown_keys) /* this stream may not have been told of them */
        list->shape.gap_count = 0;
}

static uint32_t match_shape(parapet_list *list, parapet_parser *parser, parapet_cursor *cursor) {
    parapet_rows *rows = &list->rows;
    if (list->shape.gap_count == 0 || (rows->count && list->shape.id_kind != rows->table->ids.kind))
        return 0;
    parapet_match match = {&list->shape, rows, &parser->json.token, parser->first_byte, cursor, 0};
    uint32_t before = rows->count;
    uint32_t block = list->had_short_run ? CAUTIOUS_BLOCK_ROWS : PARAPET_MATCH_ROWS_MAX;
    for (; rows->count < rows->count_max; block = PARAPET_MATCH_ROWS_MAX) {
        match.wanted =
            rows->count_max - rows->count < block ? rows->count_max - rows->count : block;
        if (parser->matcher(&match) < match.wanted)
            break;
    }
    return rows->count - before;
}

/* Tries the shape that has worked, and failing that the shape of the entity just read. Where
 * entities keep changing their shape, it tries less and less often. */
static void match_entities(parapet_list *list, parapet_parser *parser, parapet_cursor *cursor) {
    if (list->pause > 0) {
        list->pause--;
        return;
    }
    uint32_t matched = match_shape(list, parser, cursor);
    if (matched == 0 && list->trace.start &&
        parapet_shape_learn(&list->shape, &list->trace, cursor->at)) {
        list->shape.id_kind = list->rows.table->ids.kind;
        list->shape.has_unknown_keys = list->entity.has_unknown_keys;
        matched = match_shape(list, parser, cursor);
    }
    list->misses = matched >= WORTHWHILE_ROWS ? 0 : list->misses + (list->misses < MISSES_MAX);
    list->had_short_run = matched > 0 ? matched < CAUTIOUS_BLOCK_ROWS : list->misses > 1;
    list->pause = (1U << list->misses) / 4;
}

static void begin_entity(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    parapet_rows *rows = &list->rows;
    match_entities(list, message->parser, cursor);
    list->entity = (parapet_entity){0};
    list->trace.start = list->pause ? NULL : cursor->at;
    list->trace.count = 0;
    if (rows->count == rows->count_max)
        PARAPET_REFUSE(message, PARAPET_ERROR_TOO_LARGE, false,
                       "%s: more than %u in one tick; the server's %s sets this limit",
                       rows->schema->name, rows->count_max, rows->schema->limit_option);
}

void parapet_list_take(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    const parapet_token *token = &message->parser->json.token;
    const char *name = list->rows.schema->name;
    if (token->depth > PARAPET_ENTITY_DEPTH)
        parapet_entity_take(list, message, token);
    else if (list->is_object)
        PARAPET_BAD_REQUEST(message,
                            "%s: expected a list, got an object with keys; send [{...},{...}], "
                            "with each one's label as its id",
                            name);
    else if (token->kind == PARAPET_TOKEN_OBJECT)
        begin_entity(list, message, cursor);
    else if (token->kind == PARAPET_TOKEN_END)
        parapet_entity_end(list, message);
    else
        PARAPET_BAD_REQUEST(message, "%s[%u]: expected an object such as {\"x\":1,\"y\":2}, got %s",
                            name, list->rows.count, parapet_token_describe(token));
}
