/* Shares a list between the matcher, which takes all that it can, and the tokenizer, which reads
 * the rest and teaches the matcher its shapes and segments. Where entities nest much, both read the
 * skimmer's copy. */
#include "protocol/read/list.h"

#include "protocol/read/entity.h"
#include "protocol/read/parser.h"

#include <assert.h>
#include <string.h>

/* A try that covers fewer entities than this has cost more than it saved. */
enum { WORTHWHILE_ROWS = 3, CAUTIOUS_BLOCK_ROWS = 8, MISSES_MAX = 8, VARIED_BLOCKS_MAX = 63 };

/* A list of one shape needs no more tries than this: one with the old shape, one with its own. */
enum { TRIES_IF_ALIKE = 2 };

/* The matcher keeps its distance from the end of a read, so the last bytes are not worth a try.
 * One with segments costs more, and an entity left there is no sign that the entities vary. */
enum { SHAPE_BYTES_MIN = 64, SEGMENTS_BYTES_MIN = 256 };

/* Skimming starts at an entity that nests many scalars, or once so many in all have been left to
 * the tokenizer. It goes on for as long as it drops this share of the bytes, but once in so many
 * lists the shapes get another chance. */
enum { NESTED_IN_ONE_MAX = 7, NESTED_IN_ALL_MAX = 48, DROPPED_SHARE_MIN = 8, SKIMMED_LISTS = 32 };

/* The skimmer checks kilobytes ahead, so a try that covers less than this has been a loss. */
enum { WORTHWHILE_SKIM_BYTES = 1024 };

void parapet_list_forget(parapet_list *list) {
    list->shape.gap_count = 0;
    parapet_segments_forget(&list->segments, PARAPET_LABEL_ABSENT);
}

void parapet_list_begin(parapet_list *list, const parapet_token *token) {
    list->is_object = token->kind == PARAPET_TOKEN_OBJECT;
    list->tries = list->segments.met_count = 0;
    list->patience = list->segments_patience = (parapet_patience){0};
    list->skimming =
        (parapet_skimming){.is_on = list->skimming.is_on && ++list->skimmed_lists % SKIMMED_LISTS};
    list->entity.nested = 0;
    list->has_news = list->uses_segments = false;
    parapet_list_stop_learning(list);
    if (parapet_segments_count(&list->segments) == PARAPET_SEGMENTS_MAX)
        parapet_segments_forget(&list->segments, PARAPET_LABEL_ABSENT);
}

static ptrdiff_t bytes_left(const parapet_cursor *cursor) {
    return cursor->end - cursor->at;
}

static bool is_pausing(parapet_patience *patience) {
    bool pauses = patience->pause > 0;
    patience->pause -= pauses;
    return pauses;
}

static void note_try(parapet_patience *patience, bool paid) {
    patience->misses = paid ? 0 : patience->misses + (patience->misses < MISSES_MAX);
    patience->pause = (1U << patience->misses) / 4;
}

/* Returns how many entities of the block were taken. */
static uint32_t match_block(parapet_match *match, const parapet_parser *parser, uint32_t block) {
    const parapet_rows *rows = match->rows;
    uint32_t room = rows->count_max - rows->count;
    match->wanted = room < block ? room : block;
    bool may_match = room > 0 && (rows->count == 0 || match->id_kind == rows->table->ids.kind);
    return may_match ? parser->quick.matcher(match) : 0;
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
 * entity. A long run ends early, so that the tokenizer can teach a shape that suits better.
 * Returns whether it took any. */
static bool match_segments(parapet_list *list, const parapet_parser *parser, parapet_match match) {
    match.segments = &list->segments;
    match.id_kind = list->segments.id_kind;
    uint32_t before = list->rows.count;
    for (uint32_t blocks = 0; blocks < VARIED_BLOCKS_MAX;) {
        uint32_t size = blocks > 0 || list->had_short_run ? UINT32_MAX : 1;
        if (bytes_left(match.cursor) < SEGMENTS_BYTES_MIN || match_block(&match, parser, size) == 0)
            break;
        blocks++;
        if ((blocks & (blocks - 1)) == 0 && match_shape(list, parser, match) &&
            !list->had_short_run)
            blocks = 0;
    }
    return list->rows.count > before;
}

/* Judges by the entity just read, where no shape fits. Near the ends of a read, none does. */
static bool is_worth_skimming(const parapet_list *list, const parapet_parser *parser,
                              const parapet_cursor *cursor) {
    return (list->entity.nested > NESTED_IN_ONE_MAX || list->skimming.nested > NESTED_IN_ALL_MAX) &&
           !list->skimming.is_on && !list->skimming.is_in_copy &&
           cursor->at - parser->first_byte >= SEGMENTS_BYTES_MIN &&
           bytes_left(cursor) >= SEGMENTS_BYTES_MIN + 2 * (ptrdiff_t)list->shape.size;
}

/* Tries the shape that has worked, the shape of the entity just read, and then segments. A try has
 * paid if it gets far, or if there is something new to learn and an end to it. */
static void match_entities(parapet_list *list, parapet_parser *parser, parapet_cursor *cursor) {
    if (bytes_left(cursor) < SHAPE_BYTES_MIN || is_pausing(&list->patience))
        return;
    parapet_match match = {.rows = &list->rows,
                           .scratch = &parser->json.token,
                           .first_byte = parser->first_byte,
                           .cursor = cursor};
    uint32_t before = list->rows.count;
    if (!match_shape(list, parser, match) && list->trace.start &&
        parapet_shape_learn(&list->shape, &list->trace, cursor->at))
        match_shape(list, parser, match);
    uint32_t alike = list->rows.count - before;
    bool may_vary = ++list->tries >= TRIES_IF_ALIKE;
    if (may_vary && alike == 0 && is_worth_skimming(list, parser, cursor)) {
        list->skimming.is_on = true;
        return;
    }
    list->uses_segments = may_vary && !is_pausing(&list->segments_patience);
    if (list->uses_segments && parapet_segments_count(&list->segments) > 0) {
        bool matched = match_segments(list, parser, match);
        note_try(&list->segments_patience, matched || list->has_news || alike < WORTHWHILE_ROWS);
    }
    bool got_far = list->rows.count - before >= WORTHWHILE_ROWS;
    if (got_far)
        list->skimming.nested = 0;
    note_try(&list->patience,
             got_far || (list->has_news &&
                         parapet_segments_count(&list->segments) <= PARAPET_SEGMENTS_FEW));
}

/* The entity's first segment starts at the comma before it. */
static void begin_learning(parapet_list *list, const parapet_parser *parser, const char *inside) {
    list->trace.start = inside;
    list->trace.count = 0;
    list->has_news = false;
    if (!list->uses_segments || parser->end_byte - inside < SEGMENTS_BYTES_MIN)
        return;
    parapet_label_kind id_kind = list->rows.table->ids.kind;
    if (list->segments.id_kind != id_kind)
        parapet_segments_forget(&list->segments, id_kind);
    const char *comma = memrchr(parser->first_byte, ',', (size_t)(inside - parser->first_byte));
    list->cutting = (parapet_cutting){.start = comma ? comma + 1 : NULL};
}

static void begin_entity(parapet_list *list, parapet_message *message, parapet_cursor *cursor);

/* Reads the skimmer's copy as if it were a read of its own. Returns whether there was any. Not
 * inlined, so that the copy is on the stack only once. */
__attribute__((noinline)) static bool read_copy(parapet_list *list, parapet_message *message,
                                                parapet_cursor *cursor) {
    parapet_parser *parser = message->parser;
    char bytes[PARAPET_SKIM_BYTES_MAX];
    const char *start = cursor->at, *first_byte = parser->first_byte;
    parapet_cursor copy = {bytes, bytes + parser->quick.skimmer(cursor, bytes)};
    ptrdiff_t size = cursor->at - start, dropped = size - bytes_left(&copy);
    if (size == 0)
        return false;
    list->skimming.is_on = dropped >= size / DROPPED_SHARE_MIN;
    list->skimming.is_in_copy = true;
    list->skimming.nested = 0;
    parser->first_byte = copy.at;
    parser->end_byte = copy.end;
    parapet_list_stop_learning(list);
    begin_entity(list, message, &copy);
    while (parapet_json_next(&parser->json, &copy) == PARAPET_SCAN_DONE)
        parapet_envelope_take(message, &copy);
    assert(copy.at == copy.end);
    parser->first_byte = first_byte;
    parser->end_byte = cursor->end;
    list->skimming.is_in_copy = false;
    return true;
}

/* Returns whether it took any entities. */
static bool skim_entities(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    parapet_skimming *skimming = &list->skimming;
    skimming->nested += list->entity.nested;
    if (!skimming->is_on || skimming->is_in_copy ||
        message->parser->json.depth_max < PARAPET_ENTITY_DEPTH + PARAPET_SKIM_LEVELS ||
        is_pausing(&skimming->patience))
        return false;
    const char *start = cursor->at;
    while (read_copy(list, message, cursor) && skimming->is_on && !parapet_is_refused(message))
        continue;
    note_try(&skimming->patience, cursor->at - start >= WORTHWHILE_SKIM_BYTES);
    return cursor->at != start;
}

static void begin_entity(parapet_list *list, parapet_message *message, parapet_cursor *cursor) {
    parapet_rows *rows = &list->rows;
    if (!skim_entities(list, message, cursor))
        match_entities(list, message->parser, cursor);
    list->entity = (parapet_entity){0};
    parapet_list_stop_learning(list);
    if (!list->patience.pause && bytes_left(cursor) >= SHAPE_BYTES_MIN)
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
