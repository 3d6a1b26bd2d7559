/* Shares a list between the matcher, which takes all that it can, and the tokenizer, which reads
 * the rest and teaches the matcher its shapes and segments. */
#include "protocol/read/list.h"

#include "protocol/read/entity.h"
#include "protocol/read/parser.h"

#include <string.h>

/* A try that covers fewer entities than this has cost more than it saved. */
enum { WORTHWHILE_ROWS = 3, CAUTIOUS_BLOCK_ROWS = 8, MISSES_MAX = 8, VARIED_BLOCKS_MAX = 63 };

/* A list of one shape needs no more tries than this: one with the old shape, one with its own. */
enum { TRIES_IF_ALIKE = 2 };

/* The matcher keeps its distance from the end of a read, so the last bytes are not worth a try.
 * One with segments costs more, and an entity left there is no sign that the entities vary. */
enum { SHAPE_BYTES_MIN = 64, SEGMENTS_BYTES_MIN = 256 };

void parapet_list_forget(parapet_list *list) {
    list->shape.gap_count = 0;
    parapet_segments_forget(&list->segments, PARAPET_LABEL_ABSENT);
}

void parapet_list_begin(parapet_list *list, const parapet_token *token) {
    list->is_object = token->kind == PARAPET_TOKEN_OBJECT;
    list->tries = list->misses = list->pause = 0;
    list->has_news = false;
    parapet_list_stop_learning(list);
    if (parapet_segments_count(&list->segments) == PARAPET_SEGMENTS_MAX)
        parapet_segments_forget(&list->segments, PARAPET_LABEL_ABSENT);
}

static ptrdiff_t bytes_left(const parapet_cursor *cursor) {
    return cursor->end - cursor->at;
}

/* Returns how many entities of the block were taken. */
static uint32_t match_block(parapet_match *match, const parapet_parser *parser, uint32_t block) {
    const parapet_rows *rows = match->rows;
    uint32_t room = rows->count_max - rows->count;
    match->wanted = room < block ? room : block;
    bool may_match = room > 0 && (rows->count == 0 || match->id_kind == rows->table->ids.kind);
    return may_match ? parser->matcher(match) : 0;
}

/* Takes entities for as long as they have the shape, and returns whether it took any. */
static bool match_shape(parapet_list *list, const parapet_parser *parser, parapet_match match) {
    if (list->shape.gap_count == 0)
        return false;
    match.shape = &list->shape;
    match.id_kind = list->shape.id_kind;
    uint32_t before = list->rows.count;
    uint32_t block = list->had_short_run ? CAUTIOUS_BLOCK_ROWS : PARAPET_MATCH_ROWS_MAX;
    while (match_block(&match, parser, block) == block)
        block = PARAPET_MATCH_ROWS_MAX;
    uint32_t matched = list->rows.count - before;
    if (matched > 0 || list->tries >= TRIES_IF_ALIKE)
        list->had_short_run = matched < CAUTIOUS_BLOCK_ROWS;
    return matched > 0;
}

/* Takes entities for as long as their segments are known. The shape is quicker, so it gets a turn
 * after 1, 2, 4 blocks and so on, and while that goes well the segments only step over the odd
 * entity. A long run ends early, so that the tokenizer can teach a shape that suits better. */
static void match_segments(parapet_list *list, const parapet_parser *parser, parapet_match match) {
    match.segments = &list->segments;
    match.id_kind = list->segments.id_kind;
    for (uint32_t blocks = 0; blocks < VARIED_BLOCKS_MAX;) {
        uint32_t size = blocks > 0 || list->had_short_run ? UINT32_MAX : 1;
        if (bytes_left(match.cursor) < SEGMENTS_BYTES_MIN || match_block(&match, parser, size) == 0)
            return;
        blocks++;
        if ((blocks & (blocks - 1)) == 0 && match_shape(list, parser, match) &&
            !list->had_short_run)
            blocks = 0;
    }
}

/* Tries the shape that has worked, the shape of the entity just read, and then segments. Where none
 * of these gets far, and there is nothing new to learn or no end to it, it tries less and less
 * often. */
static void match_entities(parapet_list *list, parapet_parser *parser, parapet_cursor *cursor) {
    if (list->pause > 0) {
        list->pause--;
        return;
    }
    parapet_match match = {.rows = &list->rows,
                           .scratch = &parser->json.token,
                           .first_byte = parser->first_byte,
                           .cursor = cursor};
    uint32_t before = list->rows.count;
    if (!match_shape(list, parser, match) && list->trace.start &&
        parapet_shape_learn(&list->shape, &list->trace, cursor->at))
        match_shape(list, parser, match);
    if (list->tries++ > 0 && parapet_segments_count(&list->segments) > 0)
        match_segments(list, parser, match);
    bool paid =
        (list->has_news && parapet_segments_count(&list->segments) <= PARAPET_SEGMENTS_FEW) ||
        list->rows.count - before >= WORTHWHILE_ROWS;
    list->misses = paid ? 0 : list->misses + (list->misses < MISSES_MAX);
    list->pause = (1U << list->misses) / 4;
}

/* The entity's first segment starts at the comma before it. */
static void begin_learning(parapet_list *list, const parapet_parser *parser, const char *inside) {
    list->trace.start = inside;
    list->trace.count = 0;
    list->has_news = false;
    if (list->tries < TRIES_IF_ALIKE || parser->end_byte - inside < SEGMENTS_BYTES_MIN)
        return;
    parapet_label_kind id_kind = list->rows.table->ids.kind;
    if (list->segments.id_kind != id_kind)
        parapet_segments_forget(&list->segments, id_kind);
    const char *comma = memrchr(parser->first_byte, ',', (size_t)(inside - parser->first_byte));
    list->cutting = (parapet_cutting){.start = comma ? comma + 1 : NULL};
}

static void begin_entity(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    parapet_rows *rows = &list->rows;
    if (bytes_left(cursor) >= SHAPE_BYTES_MIN)
        match_entities(list, message->parser, cursor);
    list->entity = (parapet_entity){0};
    parapet_list_stop_learning(list);
    if (!list->pause && bytes_left(cursor) >= SHAPE_BYTES_MIN)
        begin_learning(list, message->parser, cursor->at);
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
