/* The keys of a message, which come in any order: its type may be the last. */
#include "protocol/read/envelope.h"

#include "protocol/read/parser.h"

enum key { SKIPPED, TYPE, ROOM, TICK, SEED, TOKEN, TOWERS, CRITTERS, PACKED, KEY_COUNT };
enum { KEY_DEPTH = 1 };

static const parapet_key keys[KEY_COUNT] = {
    [TYPE] = {"type"},   [ROOM] = {"room"},     [TICK] = {"tick"},         [SEED] = {"seed"},
    [TOKEN] = {"token"}, [TOWERS] = {"towers"}, [CRITTERS] = {"critters"}, [PACKED] = {"packed"},
};

static void take_key(parapet_message *message, const parapet_text *text) {
    parapet_envelope *envelope = &message->parser->envelope;
    uint64_t code = parapet_text_key(text).code;
    unsigned key = KEY_COUNT - 1;
    while (key != SKIPPED && keys[key].code != code)
        key--;
    envelope->key = key;
    if (key == SKIPPED) {
        parapet_note_unknown_key(message, "", text);
    } else if (envelope->named >> key & 1) {
        PARAPET_REFUSE(message, PARAPET_ERROR_BAD_REQUEST, key == PACKED,
                       "%s: given twice; keys match in any letter case, so keep one",
                       keys[key].name);
        envelope->key = SKIPPED;
    }
    envelope->named |= 1U << key;
}

/* Each of these returns false, with a complaint, for a value that does not belong. */
static bool take_type(parapet_message *message, const parapet_token *token,
                      parapet_complaint *complaint) {
    static const char *const names[] = {[PARAPET_MESSAGE_TICK] = "tick",
                                        [PARAPET_MESSAGE_HELLO] = "hello",
                                        [PARAPET_MESSAGE_LEAVE] = "leave",
                                        [PARAPET_MESSAGE_STATS] = "stats"};
    char got[PARAPET_EXCERPT_JSON_BYTES];
    bool is_string = token->kind == PARAPET_TOKEN_STRING;
    for (unsigned type = 0; is_string && type < sizeof names / sizeof *names; type++) {
        if (token->text.size == 0 || parapet_text_is(&token->text, names[type])) {
            message->type = type;
            return true;
        }
    }
    if (is_string)
        parapet_text_excerpt(&token->text, got);
    return parapet_complain(complaint, "expected tick, hello, leave or stats, got %s",
                            is_string ? got : parapet_token_describe(token));
}

static bool take_room(parapet_message *message, const parapet_token *token,
                      parapet_complaint *complaint) {
    if (token->kind == PARAPET_TOKEN_STRING && token->text.size == 0)
        return true;
    message->has_room = parapet_read_label(token, &message->room, complaint);
    return message->has_room;
}

static bool take_counter(const parapet_token *token, uint64_t *counter,
                         parapet_complaint *complaint) {
    int64_t value;
    if (!parapet_read_integer(token, &value, complaint))
        return false;
    if (value < 0 || value > PARAPET_EXACT_INTEGER_MAX)
        return parapet_complain(complaint, "must be from 0 to 2^53, but is %" PRId64, value);
    *counter = (uint64_t)value;
    return true;
}

static bool take_token(parapet_message *message, const parapet_token *token,
                       parapet_complaint *complaint) {
    if (token->kind != PARAPET_TOKEN_STRING || token->text.size > PARAPET_TOKEN_BYTES_MAX)
        return parapet_complain(complaint, "expected a string of at most %d bytes",
                                PARAPET_TOKEN_BYTES_MAX);
    if (!parapet_buffer_append(&message->token, token->text.bytes, token->text.size))
        parapet_refuse_for_memory(message);
    return true;
}

static bool take_list(parapet_list *list, const parapet_token *token, bool *present,
                      parapet_complaint *complaint) {
    if (parapet_token_is_scalar(token))
        return parapet_complain(complaint, "expected a list, got %s",
                                parapet_token_describe(token));
    parapet_list_begin(list, token);
    *present = true;
    return true;
}

static bool take_value(parapet_message *message, const parapet_token *token,
                       parapet_complaint *complaint) {
    parapet_parser *parser = message->parser;
    switch (parser->envelope.key) {
    case TYPE:
        return take_type(message, token, complaint);
    case ROOM:
        return take_room(message, token, complaint);
    case TICK:
        message->has_tick = take_counter(token, &message->tick, complaint);
        return message->has_tick;
    case SEED:
        return take_counter(token, &message->seed, complaint);
    case TOKEN:
        return take_token(message, token, complaint);
    case TOWERS:
        return take_list(&parser->towers, token, &message->has_towers, complaint);
    case CRITTERS:
        return take_list(&parser->critters, token, &parser->envelope.has_critters, complaint);
    default:
        return true;
    }
}

void parapet_envelope_take(parapet_message *message, parapet_cursor *cursor) {
    parapet_parser *parser = message->parser;
    const parapet_token *token = &parser->json.token;
    unsigned key = parser->envelope.key;
    parapet_complaint complaint;

    if (token->depth > KEY_DEPTH && key != PACKED) {
        if ((key == TOWERS || key == CRITTERS) && !parapet_is_refused(message))
            parapet_list_take(key == TOWERS ? &parser->towers : &parser->critters, message, cursor);
    } else if (token->depth == KEY_DEPTH && token->kind == PARAPET_TOKEN_KEY) {
        take_key(message, &token->text);
    } else if (token->depth == KEY_DEPTH && token->kind == PARAPET_TOKEN_NULL) {
        parser->envelope.has_null_critters |= key == CRITTERS;
    } else if (key == PACKED) {
        parapet_packed_take(&parser->packed, message, token);
    } else if (token->kind != PARAPET_TOKEN_END && !take_value(message, token, &complaint)) {
        PARAPET_BAD_REQUEST(message, "%s: %s", keys[key].name, complaint.text);
    }
}

void parapet_envelope_end(parapet_message *message) {
    const parapet_envelope *envelope = &message->parser->envelope;
    bool is_packed = message->parser->packed.present;
    if (is_packed && envelope->has_critters)
        PARAPET_BAD_REQUEST(message, "critters: given both as a list and as packed; keep one");
    if (message->type == PARAPET_MESSAGE_TICK && !is_packed && !envelope->has_critters &&
        !envelope->has_null_critters)
        PARAPET_BAD_REQUEST(message,
                            "critters: missing; a tick lists all the critters on the map, or [] "
                            "if there are none%s%.*s",
                            message->ignored.size ? "; these keys are unknown: " : "",
                            (int)message->ignored.size,
                            message->ignored.size ? message->ignored.data : "");
}
