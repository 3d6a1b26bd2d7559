/* Each error names the place, the cause and the fix. */
#include "tests/protocol/expect.h"

#include <stdio.h>
#include <string.h>

static void expect_bad_entity(const char *list, const char *entity, const char *place,
                              const char *cause) {
    char json[1024], start[256];
    snprintf(json, sizeof json, "{'%s':[{'x':0,'y':0},{%s}]%s}", list, entity,
             strcmp(list, "towers") == 0 ? ",'critters':[]" : "");
    snprintf(start, sizeof start, "bad_request: %s[1].%s: ", list, place);
    expect_refusal(json, start, cause);
}

Test(error, a_bad_critter_is_named) {
    static const char *const cases[][3] = {
        {"'x':'3','y':4", "x", "expected a number, got a string"},
        {"'x':3", "y", "missing"},
        {"'x':3,'y':null", "y", "missing"},
        {"'x':NaN,'y':0", "x", "is NaN"},
        {"'x':0,'y':-16777218", "y", "from -16777216 to 16777216, but is -16777218"},
        {"'x':0,'y':0,'X':1", "x", "given twice"},
        {"'pos':[0,0],'position':[0,0]", "position", "given twice"},
        {"'pos':[0,0],'z':1", "position", "keep one"},
        {"'x':0,'pos':[0,0]", "position", "keep one"},
        {"'pos':[0]", "position.y", "missing"},
        {"'pos':[0,0,0,0]", "position", "more than three"},
        {"'pos':{'x':0,'y':[]}", "position.y", "got a list"},
        {"'pos':{'x':0,'y':0,'y':0}", "position.y", "given twice"},
        {"'pos':'1, 2'", "position", "[1,2] or '(1, 2)'"},
        {"'pos':'(1, 2, 3, 4)'", "position", "got '(1, 2, 3, 4)'"},
        {"'pos':'(1, inf)'", "position.y", "infinite"},
        {"'pos':5", "position", "got a number"},
        {"'x':0,'y':0,'hp':1e39", "hp", "infinite as a float32"},
        {"'x':0,'y':0,'progress':-Infinity", "progress", "finite"},
        {"'x':0,'y':0,'radius':-0.5", "radius", "0 or more, but is -0.5"},
        {"'x':0,'y':0,'layers':4294967296", "layers", "32 bits"},
        {"'x':0,'y':0,'priority':128", "priority", "from -128 to 127"},
        {"'x':0,'y':0,'priority':1.5", "priority", "whole number"},
        {"'id':1,'x':0,'y':0", "id", "all integers, all strings or all absent"},
        {"'id':9223372036854775808", "id", "64 signed bits"},
        {"'id':9007199254740993.0", "id", "53 if it has a point"},
        {"'id':true", "id", "an integer or a string, got true"},
        {"'id':'\\ud800x'", "id", "lone surrogate"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_bad_entity("critters", cases[i][0], cases[i][1], cases[i][2]);
}

Test(error, a_bad_tower_is_named) {
    static const char *const cases[][3] = {
        {"'range':-1", "range", "0 or more"},
        {"'range':nan", "range", "NaN"},
        {"'min_range':inf", "min_range", "finite"},
        {"'x':0,'y':0,'min_range':3,'range':2", "min_range", "at most the range, 2, but is 3"},
        {"'policy':'best'", "policy",
         "nearest, farthest, first, last, strongest, weakest or random, got 'best'"},
        {"'policy':2", "policy", "or random, got a number"},
        {"'mask':-2147483649", "mask", "32 bits"},
        {"'shots':17", "shots", "from 0 to 16"},
        {"'lock':2", "lock", "true, false, 1 or 0"},
        {"'lock':'yes'", "lock", "expected true or false"},
        {"'x':0,'y':0,'lock':true", "lock", "give every tower an id"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_bad_entity("towers", cases[i][0], cases[i][1], cases[i][2]);
}

Test(error, a_bad_message_key_is_named) {
    expect_refusal("{'type':'tock'}",
                   "bad_request: type: ", "tick, hello, leave or stats, got 'tock'");
    expect_refusal("{'tick':-1}", "bad_request: tick: ", "0 to 2^53");
    expect_refusal("{'seed':9007199254740993}", "bad_request: seed: ", "0 to 2^53");
    expect_refusal("{'room':[]}", "bad_request: room: ", "got a list");
    expect_refusal("{'type':'hello','token':5}", "bad_request: token: ", "a string");
    expect_refusal("{'critters':[],'Critters':[]}", "bad_request: critters: ", "given twice");
    expect_refusal("{'critters':{'1':{}}}", "bad_request: critters: ", "send [{");
    expect_refusal("{'critters':[[1,2]]}", "bad_request: critters[0]: ", "got a list");
    expect_refusal("{'enemies':[]}", "bad_request: critters: missing", "unknown: 'enemies'");
}

Test(error, a_label_has_at_most_128_bytes) {
    char json[256];
    snprintf(json, sizeof json, "{'type':'leave','room':'%0128d'}", 0);
    expect_refusal(json, "leave room='0000", "");
    snprintf(json, sizeof json, "{'type':'leave','room':'%0127d\u00e9'}", 0);
    expect_refusal(json, "bad_request: room: ", "at most 128 bytes long, but is 129");
}

Test(error, a_repeated_id_is_named_with_both_places) {
    expect_refusal(
        "{'critters':[{'id':77,'x':0,'y':0},{'id':5,'x':0,'y':0},{'id':77.0,'x':0,'y':0}]}",
        "bad_request: critters[2].id: ", "critters[0] also has 77");
    expect_refusal("{'critters':[],'towers':[{'id':'watchtower','x':0,'y':0},{'id':'watchtower','x'"
                   ":0,'y':0}]}",
                   "bad_request: towers[1].id: ", "towers[0] also has 'watchtower'");
    expect_refusal("{'critters':[{'id':1,'x':0,'y':0},{'id':'1','x':0,'y':0}]}",
                   "bad_request: critters[1].id: a string, but the first id is an integer", "");
    expect_refusal("{'critters':[{'id':1,'x':0,'y':0},{'x':0,'y':0}]}",
                   "bad_request: critters[1].id: missing", "");
}

Test(error, a_repeated_id_is_found_in_a_long_list) {
    static const char *const ids[] = {"%d", "%d000000007", "\"critter-number-%d\""};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        char text[16384], *at = stpcpy(text, "{\"critters\":");
        for (int row = 0; row < 200; row++) {
            at += sprintf(at, "%c{\"x\":0,\"y\":0,\"id\":", row ? ',' : '[');
            at += sprintf(at, ids[i], 1 + (row == 150 ? 40 : row) * 77 % 200);
            *at++ = '}';
        }
        at = stpcpy(at, "]}");
        expect_bytes(text, (size_t)(at - text), reading_default(),
                     "bad_request: critters[150].id: ", "critters[40] also has");
    }
}

Test(error, towers_say_what_they_need_of_critters) {
    expect_refusal("{'towers':[{'x':0,'y':0,'policy':'weakest'}],"
                   "'critters':[{'id':9,'x':0,'y':0,'hp':1},{'id':1,'x':0,'y':0}]}",
                   "bad_request: critters[1].hp: missing", "weakest");
    expect_refusal("{'towers':[{'x':0,'y':0,'policy':'first'}],'critters':[{'x':0,'y':0}]}",
                   "bad_request: critters[0].progress: missing", "first");
    expect_refusal("{'towers':[{'id':1,'x':0,'y':0,'lock':true}],'critters':[{'x':0,'y':0}]}",
                   "bad_request: critters[0].id: missing", "lock");
    expect_reading(
        "{'towers':[{'x':0,'y':0,'policy':'last'}],'critters':[{'x':0,'y':0,'progress':0}]}",
        "tick towers=1 x=[0] y=[0] policy=[3] critters=1 x=[0] y=[0]");
}

Test(error, room_and_tick_are_echoed_from_after_the_mistake_and_reading_goes_on) {
    expect_refusal("{'critters':[{'x':true,'y':{'room':1}}],'room':'a','tick':5}{'type':'stats'}",
                   "bad_request room='a' tick=5: critters[0].x: ", "\nstats\n");
}

Test(error, bad_json_is_fatal_and_has_its_offset) {
    static const char *const cases[][3] = {
        {"{'towers':[,]}", "byte 11: expected a value", "`,`"},
        {"{'a':[1,]}", "byte 8: ", "comma is left over"},
        {"{'a':1,}", "byte 7: expected a key", "comma is left over"},
        {"{'a' 1}", "byte 5: expected `:`", ""},
        {"{'a':[1}", "byte 7: expected `,` or `]`", ""},
        {"{'a':01}", "byte 6: ", "leading zero"},
        {"{'a':1,5}", "byte 7: ", "never a comma"},
        {"{'a':1.}", "byte 7: expected a digit", ""},
        {"{'a':-nan}", "byte 6: expected a digit", ""},
        {"{'a':1e+}", "byte 8: expected a digit", ""},
        {"{'a':nul}", "byte 8: expected a value", ""},
        {"{`a`:1}", "byte 1: ", "json.dumps"},
        {"{'a':True}", "byte 5: ", "json.dumps"},
        {"{// note", "byte 1: ", "no comments"},
        {"{'a':'\\x'}", "byte 7: ", "escapes"},
        {"{'a':'\\u12g4'}", "byte 10: ", "hexadecimal"},
        {"{'a':'\n'}", "byte 6: ", "escape the character"},
        {"{'a':'\xFF'}", "byte 6: ", "as UTF-8"},
        {"{'a':'\xC0\x80'}", "byte 6: ", "as UTF-8"},
        {"{'a':'\xED\xA0\x80'}", "byte 7: ", "as UTF-8"},
        {"{'a':'\xF4\x90\x80\x80'}", "byte 7: ", "as UTF-8"},
        {"  {'a':?}", "byte 7 (byte 5 of this message): ", ""},
        {"{'towers':[", "byte 11: the input ended", "closing brace"},
        {"\xEF\xBB", "byte 2: the input ended", ""},
        {"// note", "byte 0: expected `{`", "no comments"},
        {"[{}]", "byte 0: expected `{`", "one after another"},
        {"'{}'", "byte 0: expected `{`", "only once"},
        {"GET /ws HTTP/1.1\r\n", "byte 0: ", "/ws on the HTTP port"},
        {"\x16\x03\x01\x02", "byte 0: ", "TLS"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char start[128];
        snprintf(start, sizeof start, "bad_json!: %s", cases[i][1]);
        expect_refusal(cases[i][0], start, cases[i][2]);
    }
}

Test(error, a_length_prefix_is_recognized_whatever_the_length) {
    for (unsigned length = 2; length < 70000; length += 1 + length / 600) {
        char bytes[] = "....{\"type\":\"stats\"}";
        memcpy(bytes, &length, 4);
        bool is_padding = strspn(bytes, " \t\r\n") == strlen(bytes);
        if (!is_padding && bytes[0])
            expect_bytes(bytes, sizeof bytes - 1, reading_default(), "bad_json!", "put_data");
    }
}

Test(error, utf16_is_recognized) {
    expect_bytes("\xFF\xFE{\0\"\0", 6, reading_default(), "bad_json!: byte 0", "UTF-16");
    expect_bytes("{\0\"\0t\0", 6, reading_default(), "bad_json!: byte 1", "UTF-16");
    expect_bytes("\0{\0\"\0t", 6, reading_default(), "bad_json!: byte 2", "UTF-16");
}

Test(error, bad_json_is_reported_without_waiting_for_more) {
    static const char *const starts[] = {"h", "{\"a\":h", "{\"a\":nx", "{\"a\":\"\xFF",
                                         "{\"a\":1.x"};
    parapet_message *message = parapet_message_create();
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        parapet_reader reader = {.limits = parapet_limits_default()};
        parapet_read_result result = parapet_read(&reader, message, starts[i], strlen(starts[i]));
        cr_expect(result.status == PARAPET_READ_MESSAGE && message->error.fatal, "%s", starts[i]);
    }
    parapet_message_destroy(message);
}
