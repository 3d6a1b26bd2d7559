/* Each limit, from its option to the client's error, on a server with caps on memory and
 * CPU time. */
#include "server/terms.h"
#include "tests/server/support/process.h"

#include <stdlib.h>

/* AddressSanitizer maps terabytes, and holds on to what is freed. */
#ifdef __SANITIZE_ADDRESS__
#define CAPS "ulimit -t 30; ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1"
#else
#define CAPS "ulimit -t 10; ulimit -s 1024; ulimit -d 196608;"
#endif
#define AT "{\"x\":0,\"y\":0}"

typedef struct excess {
    parapet_limit limit;
    const char *value, *message, *code;
} excess;

static void assert_plays(uint16_t port) {
    client player = client_connect(port);
    assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    client_close(&player);
}

Test(limits, each_admits_its_value_and_refuses_one_more_by_name) {
    static const excess cases[] = {
        {PARAPET_LIMIT_MESSAGE_BYTES, "99", "{ " PLAIN_TOWERS "," PLAIN_CRITTERS "}", "too_large"},
        {PARAPET_LIMIT_DEPTH, "3", "{\"a\":[[[]]]}", "too_large"},
        {PARAPET_LIMIT_CRITTERS, "2", "{\"critters\":[" AT "," AT "," AT "]}", "too_large"},
        {PARAPET_LIMIT_TOWERS, "1", "{\"towers\":[" AT "," AT "],\"critters\":[]}", "too_large"},
        {PARAPET_LIMIT_SHOTS, "1", "{\"towers\":[{\"x\":0,\"y\":0,\"shots\":2}],\"critters\":[]}",
         "too_large"},
        {PARAPET_LIMIT_PAIRS, "2", "{\"critters\":[" AT "," AT "," AT "]}", "too_large"},
        {PARAPET_LIMIT_ROOMS, "1", "{\"room\":1,\"towers\":[],\"critters\":[]}", "too_large"},
        {PARAPET_LIMIT_MESSAGE_TIME, "200ms", "{", "timeout"},
    };
    cr_assert_eq(strlen(PLAIN_TICK), 99);
    for (const excess *each = cases; each < cases + sizeof cases / sizeof *cases; each++) {
        char options[64];
        snprintf(options, sizeof options, "--%s %s", parapet_limit_option(each->limit),
                 each->value);
        process server;
        server_start_after(&server, CAPS, options);
        client player = client_connect(server.port);
        assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
        assert_has(client_ask(&player, each->message), each->code);
        cr_assert_eq(parapet_limit_named_in(player.line), each->limit, "%s", player.line);
        client_close(&player);
        assert_plays(server.port);
        server_stop(&server);
    }
}

Test(limits, welcome_announces_every_one) {
    parapet_buffer options = {0};
    for (parapet_limit limit = 0; limit < PARAPET_LIMIT_COUNT; limit++)
        text_add(&options, " --%s %d%s", parapet_limit_option(limit), 701 + limit,
                 limit == PARAPET_LIMIT_MEMORY ? "0000" : "");
    process server;
    server_start(&server, options.data);
    client player = client_connect(server.port);
    const char *welcome = client_ask(&player, "{\"type\":\"hello\"}");
    for (parapet_limit limit = 0; limit < PARAPET_LIMIT_COUNT; limit++) {
        options.size = 0;
        text_add(&options, ":%d", 701 + limit);
        assert_has(welcome, options.data);
    }
    parapet_buffer_release(&options);
    client_close(&player);
    server_stop(&server);
}

/* Sends `start`, and then `piece` until at least `bytes` have gone. */
static void send_repeated(client *player, const char *start, const char *piece, size_t bytes) {
    parapet_buffer block = {0};
    while (block.size < 1 << 16)
        text_add(&block, "%s", piece);
    client_send(player, start, strlen(start));
    for (size_t sent = 0; sent < bytes && client_send(player, block.data, block.size);)
        sent += block.size;
    parapet_buffer_release(&block);
}

Test(limits, endless_input_is_refused_before_it_takes_memory) {
    static const char *const floods[][3] = {
        {"{\"a\":\"", "text", "--max-message-bytes"},
        {"{\"room\":\"", "text", "--max-message-bytes"},
        {"{\"tick\":", "1", "--max-message-bytes"},
        {"{\"", "key", "--max-message-bytes"},
        {"{", " ", "--max-message-bytes"},
        {"{\"a\":", "[", "--max-depth"},
        {"{\"towers\":[", AT ",", "--max-"},
        {"{\"critters\":[", AT ",", "--max-"},
        {"{\"packed\":{\"count\":4000000000,\"columns\":[\"x\",\"y\"]}}\n", "@", "--max-critters"},
    };
    process server;
    server_start_after(&server, CAPS,
                       "--max-message-bytes 4M --max-critters 100000 --max-towers 100000");
    uint64_t before_kb = process_kilobytes(&server, "VmHWM");
    for (size_t i = 0; i < sizeof floods / sizeof *floods; i++) {
        client player = client_connect(server.port);
        send_repeated(&player, floods[i][0], floods[i][1], 64 << 20);
        assert_has(client_read(&player), "\"code\":\"too_large\"");
        assert_has(player.line, floods[i][2]);
        client_close(&player);
    }
    cr_assert_lt(process_kilobytes(&server, "VmHWM"), before_kb + (48 << 10));
    assert_plays(server.port);
    server_stop(&server);
}

Test(limits, by_default_a_message_past_256_mib_is_refused_without_being_kept) {
    process server;
    server_start_after(&server, CAPS, "");
    client player = client_connect(server.port);
    send_repeated(&player, "{\"a\":\"", "text", 257 << 20);
    assert_has(client_read(&player), "--max-message-bytes");
    client_close(&player);
    server_stop(&server);
}

/* The unfinished second message keeps hold of the memory that the first one took. */
static client hold_memory(uint16_t port, uint32_t critters) {
    client player = client_connect(port);
    parapet_buffer tick = stacked_tick(1, critters, "nearest");
    client_send(&player, tick.data, tick.size);
    assert_has(client_read(&player), "assignments");
    client_send(&player, "{", 1);
    parapet_buffer_release(&tick);
    return player;
}

Test(limits, out_of_memory_the_largest_holder_goes_and_the_others_play_on) {
    enum { MODEST_MAX = 64 };
    process server;
    server_start(&server, "--max-memory 12M");
    client hog = hold_memory(server.port, 1 << 18), modest[MODEST_MAX];
    size_t count = 0;
    while (count < MODEST_MAX && !strstr(process_output(&server), "dropping connection 1:"))
        modest[count++] = hold_memory(server.port, 1 << 15);
    assert_has(client_read(&hog), "\"code\":\"overloaded\"");
    assert_has(hog.line, "--max-memory");
    cr_assert_null(client_read(&hog));
    client_close(&hog);
    while (count-- > 0) {
        assert_has(client_ask(&modest[count], PLAIN_CRITTERS "}"), "assignments");
        client_close(&modest[count]);
    }
    server_stop(&server);
}

/* Half a megabyte that asks for a reply of fifty. */
static parapet_buffer wordy_tick(void) {
    parapet_buffer tick = {0};
    text_add(&tick, "{\"towers\":[");
    for (int i = 0; i < 16384; i++)
        text_add(&tick, "%s{\"x\":0,\"y\":0,\"shots\":16}", i ? "," : "");
    text_add(&tick, "],\"critters\":[");
    for (int i = 0; i < 16; i++)
        text_add(&tick, "%s{\"id\":\"%0128d\",\"x\":0,\"y\":0}", i ? "," : "", i);
    text_add(&tick, "]}");
    return tick;
}

Test(limits, a_reply_or_an_index_that_would_not_fit_is_refused_before_it_is_made) {
    parapet_buffer ticks[] = {wordy_tick(), stacked_tick(100, 1 << 20, "nearest")};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++) {
        process server;
        server_start_after(&server, CAPS, "--max-memory 24M");
        uint64_t before_kb = process_kilobytes(&server, "VmHWM");
        client player = client_connect(server.port);
        assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
        client_send(&player, ticks[i].data, ticks[i].size);
        assert_has(client_read(&player), "--max-memory");
        cr_assert_null(client_read(&player));
        cr_assert_lt(process_kilobytes(&server, "VmHWM"), before_kb + (40 << 10));
        client_close(&player);
        assert_plays(server.port);
        server_stop(&server);
        parapet_buffer_release(&ticks[i]);
    }
}

Test(limits, a_place_for_a_connection_is_free_again_when_one_leaves) {
    process server;
    server_start(&server, "--max-connections 2");
    client first = client_connect(server.port), second = client_connect(server.port);
    await_stat(&first, "connections", 2);
    client third = client_connect(server.port);
    assert_has(client_ask(&third, PLAIN_TICK), "\"code\":\"overloaded\"");
    cr_assert_null(client_read(&third));
    client_close(&second);
    await_stat(&first, "connections", 1);
    assert_plays(server.port);
    client_close(&first);
    client_close(&third);
    server_stop(&server);
}

Test(limits, a_client_that_asks_for_much_and_never_reads_is_dropped) {
    process server;
    server_start_after(&server, CAPS, "--reply-timeout 0.3");
    uint64_t before_kb = process_kilobytes(&server, "VmHWM");
    client deaf = client_connect(server.port), watcher = client_connect(server.port);
    parapet_buffer tick = stacked_tick(4000, 1, "nearest");
    client_send(&deaf, tick.data, tick.size);
    send_repeated(&deaf, "", "{\"critters\":[" AT "]}", 1 << 20);
    await_stat(&watcher, "errors", 1);
    await_stat(&watcher, "connections", 1);
    cr_assert_lt(process_kilobytes(&server, "VmHWM"), before_kb + (48 << 10));
    parapet_buffer_release(&tick);
    client_close(&deaf);
    client_close(&watcher);
    server_stop(&server);
}
