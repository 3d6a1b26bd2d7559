/* The reading rules: what game engines' stock serializers write. */
#include "tests/protocol/expect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN "tick towers=1 id=[1] x=[0] y=[0] range=[10] critters=2 id=[7 8] x=[3 9] y=[4 9]"
#define ONE_CRITTER "tick critters=1 x=[1] y=[2]"

Test(dialect, keys_come_in_any_order_case_and_spacing) {
    expect_reading("{'towers':[{'id':1,'x':0,'y':0,'range':10}],"
                   "'critters':[{'id':8,'x':9,'y':9},{'id':7,'x':3,'y':4}]}",
                   PLAIN);
    expect_reading("{\r\n\t'CRITTERS' : [ {'Y':4,'X':3,'_id':7} , {'x':9,'ID':8,'y':9} ],\r\n"
                   "'Towers':[{'Range':10,'y':0,'\\u0078':0,'Id':1}],'Type':'TICK'\n}",
                   PLAIN);
    expect_reading(
        "{'towers':[{'x':0,'y':0,'minRange':1},{'x':0,'y':0,'Min_Range':2}],'critters':[]}",
        "tick towers=2 x=[0 0] y=[0 0] min_range=[1 2] critters=0");
}

Test(dialect, an_integer_may_have_a_point_or_an_exponent) {
    expect_reading("{'tick':7.0,'seed':9007199254740992e0,'room':-0.5e1,'critters':[]}",
                   "tick room=-5 tick=7 seed=9007199254740992 critters=0");
    expect_reading("{'tick':700000000000000000000000e-23,'room':-0,'critters':[]}",
                   "tick room=0 tick=7 critters=0");
}

Test(dialect, null_and_empty_strings_mean_absent) {
    expect_reading("{'type':'','room':'','tick':null,'seed':null,'towers':null,'packed':null,"
                   "'critters':[{'id':null,'x':1,'y':2,'z':null,'pos':null,'hp':null}]}",
                   ONE_CRITTER);
    expect_reading("{'towers':[{'x':1,'y':2,'policy':'','lock':null}],'critters':null}",
                   "tick towers=1 x=[1] y=[2] critters=0");
    expect_reading("{'towers':{},'critters':{ }}", "tick towers=0 critters=0");
}

Test(dialect, a_position_has_four_forms) {
    expect_reading("{'critters':[{'position':{'y':2,'X':1}}]}", ONE_CRITTER);
    expect_reading("{'critters':[{'pos':[1,2]}]}", ONE_CRITTER);
    expect_reading("{'critters':[{'Position':'(1, 2)','x':null}]}", ONE_CRITTER);
    expect_reading("{'critters':[{'pos':'( 1.0,\\u00202e0 )'}]}", ONE_CRITTER);
    expect_reading(
        "{'critters':[{'pos':[1,2,3]},{'pos':'(4, 5, -6)'},{'pos':{'x':7,'y':8,'z':9}}]}",
        "tick critters=3 x=[1 4 7] y=[2 5 8] z=[3 -6 9]");
}

Test(dialect, an_infinite_range_is_unlimited) {
    expect_reading("{'critters':[],'towers':[{'x':0,'y':0,'range':inf},{'x':0,'y':0,'range':1e39},"
                   "{'x':0,'y':0,'range':Infinity},{'x':0,'y':0,'range':1e99999999999999999999}]}",
                   "tick towers=4 x=[0 0 0 0] y=[0 0 0 0] critters=0");
}

Test(dialect, every_tower_key_reaches_its_column) {
    expect_reading(
        "{'critters':[],'towers':[{'id':'b','x':1,'y':2},{'id':'a','x':3,'y':4,'z':5,"
        "'range':7,'min_range':6,'mask':-2,'policy':'Weakest','shots':16,'lock':true},"
        "{'id':'c','x':0,'y':0,'mask':4294967295,'policy':'closest','shots':0,'lock':1}]}",
        "tick towers=3 id=['a' 'b' 'c'] x=[3 1 0] y=[4 2 0] z=[5 0 0] range=[7 inf inf] "
        "min_range=[6 0 0] mask=[4294967294 4294967295 4294967295] policy=[5 0 0] "
        "shots=[16 1 0] lock=[1 0 1] critters=0");
}

Test(dialect, a_column_of_defaults_is_left_out) {
    expect_reading("{'critters':[{'x':1,'y':2,'z':0,'hp':1,'radius':0,'layers':1,'priority':0}]}",
                   ONE_CRITTER);
}

Test(dialect, labels_keep_their_value_and_kind) {
    expect_reading("{'room':'1','critters':[{'id':9223372036854775807,'x':1,'y':1},"
                   "{'id':-9223372036854775808,'x':2,'y':2}]}",
                   "tick room='1' critters=2 id=[-9223372036854775808 9223372036854775807] "
                   "x=[2 1] y=[2 1]");
    expect_reading(
        "{'critters':[{'id':'\\ud83c\\udff0','x':1,'y':1},{'id':'\\uffee','x':2,'y':2},"
        "{'id':'a\\u0000','x':3,'y':3},{'id':'a','x':4,'y':4},{'id':'\\'\\\\\\n','x':5,'y':5}]}",
        "tick critters=5 id=['\\'\\\\\\u000a' 'a' 'a\\u0000' '\uffee' '\U0001f3f0'] "
        "x=[5 4 3 2 1] y=[5 4 3 2 1]");
}

Test(dialect, padding_between_messages_is_skipped) {
    const char bytes[] = "\xEF\xBB\xBF{\"type\":\"stats\"}\0\r\n \xEF\xBB\xBF"
                         "{\"token\":\"s\",\"type\":\"hello\"}{\"type\":\"leave\",\"room\":3}\0";
    expect_bytes(bytes, sizeof bytes - 1, reading_default(), "stats\nhello token=s\nleave room=3\n",
                 "");
}

Test(dialect, unknown_keys_are_listed_once) {
    expect_reading(
        "{'hue':[{'a':[NaN,-inf,'\\ud800']},{}],'critters':[{'hue':1,'pos':{'x':1,'y':2,'w':0}}]}"
        "{'hue':0,'critters':[{'x':1,'y':2,'range':5}]}",
        ONE_CRITTER " ignored='hue','critters.hue','critters.position.w'\n" ONE_CRITTER
                    " ignored='critters.range'");
}

Test(dialect, a_refused_tick_does_not_use_up_an_unknown_key) {
    expect_refusal("{'hue':1,'critters':1}{'hue':1,'critters':[]}", "bad_request", "ignored='hue'");
}

Test(dialect, a_stream_is_told_of_sixteen_unknown_keys) {
    char stream[2048], *at = stream;
    for (int key = 0; key < 20; key++)
        at += sprintf(at, "{\"k%d\":0,\"critters\":[]}", key);
    char *got = transcribe_every_way(stream, strlen(stream), reading_default());
    cr_expect(strstr(got, "\"k15\"") && !strstr(got, "\"k16\""), "%s", got);
    free(got);
}
