/* Shares a list between the matcher, which takes all that it can, and the tokenizer, which reads
 * the rest and teaches the matcher its shapes and members. */
#include "protocol/read/list.h"

#include "protocol/read/entity.h"
#include "protocol/read/parser.h"

/* A try that covers fewer entities than this has cost more than it saved. */
enum { WORTHWHILE_ROWS = 3, CAUTIOUS_BLOCK_ROWS = 8, MISSES_MAX = 8, MEMBER_BLOCKS_MAX = 63 };

/* A list of one shape needs no more tries than this: one with the old shape, one with its own. */
enum { TRIES_IF_ALIKE = 2 };

/* The matcher keeps its distance from the end of a read, so the last bytes are not worth a try. */
enum { WORTHWHILE_BYTES = 64 };

void parapet_list_forget(parapet_list *list) {
    list->shape.gap_count = 0;
    parapet_members_forget(&list->members);
}

void parapet_list_begin(parapet_list *list, const parapet_token *token) {
    list->is_object = token->kind == PARAPET_TOKEN_OBJECT;
    list->tries = list->misses = list->pause = 0;
    list->had_short_run = false;
    list->trace.start = NULL;
    if (list->shape.has_unknown_keys) /* this stream may not have been told of them */
        list->shape.gap_count = 0;
    if (list->members.has_unknown_keys ||
        parapet_members_count(&list->members) == PARAPET_MEMBERS_MAX)
        parapet_members_forget(&list->members);
}

/* Returns whether the whole block was taken. */
static bool match_block(parapet_match *match, const parapet_parser *parser, uint32_t block) {
    const parapet_rows *rows = match->rows;
    uint32_t room = rows->count_max - rows->count;
    match->wanted = room < block ? room : block;
    return room > 0 && (rows->count == 0 || match->id_kind == rows->table->ids.kind) &&
           parser->matcher(match) == block;
}

/* Takes entities for as long as they have the shape, and returns whether it took any. */
static bool match_shape(parapet_list *list, const parapet_parser *parser, parapet_match match) {
    if (list->shape.gap_count == 0)
        return false;
    match.shape = &list->shape;
    match.id_kind = list->shape.id_kind;
    uint32_t before = list->rows.count;
    uint32_t block = list->had_short_run ? CAUTIOUS_BLOCK_ROWS : PARAPET_MATCH_ROWS_MAX;
    while (match_block(&match, parser, block))
        block = PARAPET_MATCH_ROWS_MAX;
    uint32_t matched = list->rows.count - before;
    if (matched > 0 || list->tries >= TRIES_IF_ALIKE)
        list->had_short_run = matched < CAUTIOUS_BLOCK_ROWS;
    return matched > 0;
}

/* Takes entities for as long as their members are known. The shape is quicker, so it gets a turn
 * after 1, 2, 4 blocks and so on, and while that goes well the members only step over the odd
 * entity. A long run ends early, so that the tokenizer can teach a shape that suits better. */
static void match_members(parapet_list *list, const parapet_parser *parser, parapet_match match) {
    static const uint32_t sizes[] = {1, CAUTIOUS_BLOCK_ROWS, PARAPET_MATCH_ROWS_MAX - 1};
    match.members = &list->members;
    match.id_kind = list->members.id_kind;
    for (uint32_t blocks = 0; blocks < MEMBER_BLOCKS_MAX;) {
        if (!match_block(&match, parser, sizes[blocks < 2 ? blocks : 2]))
            return;
        blocks++;
        if ((blocks & (blocks - 1)) == 0 && match_shape(list, parser, match) &&
            !list->had_short_run)
            blocks = 0;
    }
}

/* These two learn from the entity just read. `next` is after the next one's opening brace. */
static bool learn_shape(const parapet_list *list, parapet_shape *shape, const char *next) {
    if (!list->trace.start || !parapet_shape_learn(shape, &list->trace, next))
        return false;
    shape->id_kind = list->rows.table->ids.kind;
    shape->has_unknown_keys = list->entity.has_unknown_keys;
    return true;
}

static bool learn_members(parapet_list *list, const char *next) {
    parapet_shape shape;
    return learn_shape(list, &shape, next) &&
           parapet_members_learn(&list->members, &shape, &list->trace);
}

/* Tries the shape that has worked, the shape of the entity just read, and then members. Where none
 * of these gets far and there is nothing new to learn, it tries less and less often. */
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
    bool has_news = list->tries >= TRIES_IF_ALIKE && learn_members(list, cursor->at);
    if (!match_shape(list, parser, match) && learn_shape(list, &list->shape, cursor->at))
        match_shape(list, parser, match);
    if (list->tries++ > 0 && parapet_members_count(&list->members) > 0)
        match_members(list, parser, match);
    bool paid = has_news || list->rows.count - before >= WORTHWHILE_ROWS;
    list->misses = paid ? 0 : list->misses + (list->misses < MISSES_MAX);
    list->pause = (1U << list->misses) / 4;
}

static bool has_bytes_to_match(const parapet_cursor *cursor) {
    return cursor->end - cursor->at >= WORTHWHILE_BYTES;
}

static void begin_entity(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    parapet_rows *rows = &list->rows;
    if (has_bytes_to_match(cursor))
        match_entities(list, message->parser, cursor);
    list->entity = (parapet_entity){0};
    list->trace.start = list->pause || !has_bytes_to_match(cursor) ? NULL : cursor->at;
    list->trace.count = list->trace.key_count = 0;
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
