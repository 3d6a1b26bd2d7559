/* Fails each allocation in turn. Leaks show under AddressSanitizer. */
#include "tests/server/support/inside.h"

#include <cjson/cJSON.h>
#include <stdlib.h>
#include <sys/socket.h>

static const char *const script[] = {
    "{\"type\":\"hello\",\"token\":\"any\"}",
    JSON({
        "towers" : [
            {"id" : "b", "x" : 0, "y" : 0, "lock" : true, "shots" : 2},
            {"id" : "a", "x" : 9, "y" : 0, "rnage" : 1}
        ],
        "critters" : [ {"id" : "y", "x" : 1, "y" : 0}, {"id" : "x", "x" : 2, "y" : 0} ]
    }),
    JSON({
        "critters" : [ {"id" : "z", "x" : 0, "y" : 0, "hp" : 3}, {"id" : "x", "x" : 5, "y" : 0} ]
    }),
    "{\"room\":2," PLAIN_TOWERS ",\"packed\":{\"count\":1,\"columns\":[\"x\",\"y\"]}}\n@@@@@@@@",
    "{\"critters\":7}",
    "{\"type\":\"leave\"}",
    PLAIN_TICK,
};

enum { SCRIPT_LENGTH = sizeof script / sizeof *script };

/* Each reply is an `overloaded`, or what it would be had the refused messages never been sent. */
static void assert_right_or_refused(const char *replies, parapet_terms terms, long failure) {
    chat model;
    chat_open(&model, terms);
    for (size_t i = 0; i < SCRIPT_LENGTH; i++) {
        const char *end = strchr(replies, '\n');
        cr_assert_not_null(end, "allocation %ld: reply %zu is missing", failure, i);
        size_t size = (size_t)(end + 1 - replies);
        if (!memmem(replies, size, "overloaded", strlen("overloaded")))
            cr_assert(strncmp(replies, chat_ask(&model, script[i]), size) == 0,
                      "allocation %ld: got %s, not %s", failure, replies, model.heard.data);
        else if (memmem(replies, size, "\"fatal\":true", strlen("\"fatal\":true")))
            i = SCRIPT_LENGTH;
        replies += size;
    }
    cr_assert_str_empty(replies);
    chat_close(&model);
}

/* True if the allocation was reached. */
static bool disarm(void) {
    return atomic_exchange(&sabotage()->allocations_to_failure, 0) <= 0;
}

Test(allocation, each_failure_in_a_session_gives_the_right_reply_or_overloaded) {
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
    long failure = 0;
    for (bool was_reached = true; was_reached;) {
        chat talk;
        chat_open(&talk, parapet_terms_default());
        talk.session.keeps_requests = true;
        cr_assert(parapet_buffer_reserve(&talk.heard, 1 << 16));
        sabotage()->allocations_to_failure = ++failure;
        for (size_t i = 0; i < SCRIPT_LENGTH; i++)
            chat_feed(&talk, script[i], strlen(script[i]));
        was_reached = disarm();
        assert_right_or_refused(talk.heard.data, talk.host.terms, failure);
        chat_close(&talk);
    }
    cr_assert_gt(failure, 30);
}

static parapet_buffer converse(uint16_t port) {
    client player = client_connect(port);
    for (size_t i = 0; i < SCRIPT_LENGTH; i++)
        client_send(&player, script[i], strlen(script[i]));
    shutdown(player.socket, SHUT_WR);
    parapet_buffer heard = {0};
    while (client_read(&player))
        text_add(&heard, "%s", player.line);
    client_close(&player);
    return heard;
}

Test(allocation, each_failure_in_a_server_costs_one_connection_at_most) {
    sabotage_spare_this_thread(true);
    parapet_server_config config = inside_config(PARAPET_ENGINE_CPU);
    config.threads = 1;
    long failure = 0, turned_away = 0;
    for (bool was_reached = true; was_reached;) {
        inside running;
        inside_start(&running, config);
        sabotage()->allocations_to_failure = ++failure;
        parapet_buffer first = converse(running.port);
        was_reached = disarm();
        parapet_buffer second = converse(running.port);
        if (first.data)
            assert_right_or_refused(first.data, config.terms, failure);
        turned_away += !first.data;
        assert_has(second.data, PLAIN_ANSWER);
        parapet_buffer_release(&first);
        parapet_buffer_release(&second);
        inside_stop(&running);
    }
    cr_assert_gt(failure, 30);
    cr_assert_leq(turned_away, 3, "only a client with no connection yet goes without a word");
}

Test(allocation, each_failure_at_the_start_leaves_nothing_behind) {
    parapet_server_config config = inside_config(PARAPET_ENGINE_AUTO);
    config.threads = 1;
    for (long failure = 1;; failure++) {
        sabotage()->has_gpu = failure % 2;
        sabotage()->allocations_to_failure = failure;
        parapet_server *server = parapet_server_create(&config);
        bool was_reached = disarm();
        cr_assert_eq(!server, was_reached, "allocation %ld", failure);
        if (server) {
            parapet_server_destroy(server);
            break;
        }
    }
}

Test(allocation, a_match_in_its_stride_needs_none) {
    sabotage_spare_this_thread(true);
    parapet_buffer tick = varied_match((match_shape){1, 1, 1, 32, 256});
    for (parapet_engine_kind kind = PARAPET_ENGINE_CUDA; kind <= PARAPET_ENGINE_CPU; kind++) {
        inside running;
        inside_start(&running, inside_config(kind));
        client player = client_connect(running.port);
        long when_warm = 0;
        for (int i = 0; i < 60; i++) {
            assert_has(client_ask(&player, tick.data), "assignments");
            when_warm = i == 10 ? sabotage()->allocations : when_warm;
        }
        cr_assert_eq(sabotage()->allocations, when_warm);
        client_close(&player);
        inside_stop(&running);
    }
    parapet_buffer_release(&tick);
}

static void assert_memory_is_given_back(bool plays_on) {
    sabotage_spare_this_thread(true);
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CPU));
    client player = client_connect(running.port);
    parapet_buffer ticks[] = {stacked_tick(2, 1 << 20, "nearest"),
                              stacked_tick(100000, 1, "nearest")};
    for (size_t i = 0; i < 2; i++) {
        client_send(&player, ticks[i].data, ticks[i].size);
        assert_has(client_read(&player), "assignments");
        parapet_buffer_release(&ticks[i]);
    }
    cr_assert_gt(inside_count(&running, PARAPET_COUNT_MEMORY_BYTES), 1 << 20);
    assert_has(client_ask(&player, "{\"type\":\"leave\"}"), "left");
    for (unsigned rounds = 0; inside_count(&running, PARAPET_COUNT_MEMORY_BYTES) > 8192;) {
        if (plays_on)
            assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
        keep_waiting(&rounds);
    }
    client_close(&player);
    inside_stop(&running);
}

Test(allocation, memory_of_large_ticks_is_given_back_when_the_client_goes_quiet) {
    assert_memory_is_given_back(false);
}

Test(allocation, memory_of_large_ticks_is_given_back_when_only_small_ones_follow) {
    assert_memory_is_given_back(true);
}
