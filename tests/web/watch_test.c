/* What the viewer is sent: the listing, frames, and the thinning of large rooms. */
#include "server/web/sample.h"
#include "tests/web/visitor.h"

#include <cJSON.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { PATH_BYTES = 512 };

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void find_frame_path(client *viewer, int connection, char path[PATH_BYTES]) {
    cr_assert_eq(http_get(viewer, "/rooms", ""), 200);
    cJSON *listing = cJSON_Parse(viewer->line);
    *path = '\0';
    for (const cJSON *room = member(listing, "rooms")->child; room; room = room->next)
        if (member(room, "connection")->valueint == connection)
            snprintf(path, PATH_BYTES, "/frame?connection=%d&key=%s", connection,
                     member(room, "key")->valuestring);
    cr_assert(*path, "%s", viewer->line);
    cJSON_Delete(listing);
}

static const char *header_of(const client *viewer) {
    uint32_t start;
    memcpy(&start, viewer->line, sizeof start);
    return viewer->line + start;
}

/* Ticks until a frame of a tick comes, and returns its size. */
static size_t watch(client *viewer, const char *path, client *player, const char *tick) {
    size_t size;
    do {
        http_send(viewer, path, "");
        do
            assert_has(client_ask(player, tick), "targets");
        while (poll(&(struct pollfd){viewer->socket, POLLIN, 0}, 1, 5) == 0);
        cr_assert_eq(http_read(viewer, &size), 200);
    } while (strstr(header_of(viewer), "\"tick\":null"));
    return size;
}

Test(watch, a_frame_holds_the_room_of_that_connection_on_whichever_loop) {
    static const char *const ticks[] = {
        PLAIN_TICK,
        JSON({
            "towers" : [ {"id" : "t\"", "x" : -2, "y" : 0, "lock" : true} ],
            "critters" : [ {"id" : 9007199254740993, "x" : 1, "y" : 4} ]
        }),
    };
    process server;
    server_start(&server, "");
    client players[2];
    for (int i = 0; i < 2; i++) {
        players[i] = client_connect(server.port);
        assert_has(client_ask(&players[i], ticks[i]), "targets");
    }
    client viewer = client_connect(http_port(&server));
    char path[PATH_BYTES];
    find_frame_path(&viewer, 1, path);
    watch(&viewer, path, &players[0], ticks[0]);
    assert_has(header_of(&viewer), "\"bounds\":[0,0,0,9,9,0]");
    assert_has(header_of(&viewer), "{\"name\":\"critters\",\"total\":2,\"rows\":2,");

    find_frame_path(&viewer, 2, path);
    watch(&viewer, path, &players[1], ticks[1]);
    static const char ids[] = "\"t\\\"\"\n9007199254740993\n";
    const struct {
        uint32_t tower;
        float distance;
        uint32_t locked;
    } shot = {0, 5, 1};
    const char *ids_start = header_of(&viewer) - strlen(ids);
    cr_assert_arr_eq(ids_start, ids, strlen(ids));
    cr_assert_arr_eq(ids_start - sizeof shot, &shot, sizeof shot);
    client_close(&viewer);
    client_close(&players[0]);
    client_close(&players[1]);
    server_stop(&server);
}

Test(watch, a_resting_room_shows_its_towers_and_one_that_has_left_is_not_found) {
    process server;
    server_start(&server, "");
    client player = client_connect(server.port), viewer = client_connect(http_port(&server));
    assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    char path[PATH_BYTES];
    find_frame_path(&viewer, 1, path);
    cr_assert_eq(http_get(&viewer, path, ""), 200);
    assert_has(header_of(&viewer), "\"total\":1,\"rows\":1,");
    assert_has(header_of(&viewer), "\"tick\":null");
    assert_has(client_ask(&player, "{\"type\":\"leave\"}"), "left");
    cr_assert_eq(http_get(&viewer, path, ""), 404);
    cr_assert_eq(http_get(&viewer, "/frame?connection=1&key=02000000ffffffff0000000000000000", ""),
                 400);
    client_close(&viewer);
    client_close(&player);
    server_stop(&server);
}

Test(watch, viewers_that_hurry_go_or_outlast_the_server_harm_nothing) {
    process server;
    server_start(&server, "");
    client player = client_connect(server.port), viewer = client_connect(http_port(&server));
    assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
    char path[PATH_BYTES];
    find_frame_path(&viewer, 1, path);
    for (int i = 0; i < 20; i++) {
        client fleeting = client_connect(http_port(&server));
        http_send(&fleeting, i % 2 ? path : "/rooms", "");
        assert_has(client_ask(&player, PLAIN_TICK), PLAIN_ANSWER);
        client_close(&fleeting);
    }
    http_send(&viewer, path, "");
    usleep(20000);
    http_send(&viewer, "/rooms", "");
    http_send(&viewer, "/healthz", "");
    for (int i = 0; i < 3; i++)
        cr_assert_eq(http_read(&viewer, NULL), 200);
    cr_assert_str_eq(viewer.line, "ok\n");
    http_send(&viewer, path, "");
    client_close(&player);
    server_stop(&server);
    client_close(&viewer);
}

Test(watch, a_frame_of_a_huge_room_is_small_and_says_what_it_left_out) {
    process server;
    server_start(&server, "");
    client player = client_connect(server.port), viewer = client_connect(http_port(&server));
    parapet_buffer tick = {0};
    text_add(&tick, "{\"towers\":[");
    for (int i = 0; i < 3000; i++)
        text_add(&tick, "{\"x\":%d,\"y\":0,\"shots\":16},", i);
    text_add(&tick, "{\"x\":0,\"y\":0}],\"critters\":[");
    for (int i = 0; i < 40000; i++)
        text_add(&tick, "{\"x\":%d,\"y\":1}%s", i, i < 39999 ? "," : "]}");
    assert_has(client_ask(&player, tick.data), "targets");
    char path[PATH_BYTES], zoomed[2 * PATH_BYTES];
    find_frame_path(&viewer, 1, path);
    cr_assert_lt(watch(&viewer, path, &player, tick.data), 1 << 20);
    uint64_t rows = number_in(strstr(header_of(&viewer), "\"total\":40000"), "rows");
    cr_assert(rows > 15000 && rows <= 16384, "%s", header_of(&viewer));
    snprintf(zoomed, sizeof zoomed, "%s&view=100,,,199.5", path);
    watch(&viewer, zoomed, &player, tick.data);
    assert_has(header_of(&viewer), "\"total\":3001,\"rows\":100,");
    assert_has(header_of(&viewer), "\"total\":40000,\"rows\":100,");
    parapet_buffer_release(&tick);
    client_close(&viewer);
    client_close(&player);
    server_stop(&server);
}

Test(watch, thinning_keeps_the_same_critters_when_others_go) {
    enum { COUNT = 20000, MOST = 1000, GONE = 100 };
    static float xs[COUNT];
    static int64_t values[COUNT];
    static uint32_t before[MOST], after[MOST];
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    parapet_box all = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    parapet_labels ids = {.kind = PARAPET_LABEL_INTEGER, .values.data = (char *)values};
    uint32_t had = parapet_sample(&(parapet_points){&ids, COUNT, xs, xs, NULL}, &all, before, MOST,
                                  &(parapet_box){0});
    ids.values.data = (char *)(values + GONE);
    uint32_t has = parapet_sample(&(parapet_points){&ids, COUNT - GONE, xs, xs, NULL}, &all, after,
                                  MOST, &(parapet_box){0});
    cr_assert_gt(had, MOST * 9 / 10);
    cr_assert_gt(before[had - 1], COUNT * 99 / 100);
    for (uint32_t i = 0, j = 0; i < had; i++) {
        while (j < has && after[j] + GONE < before[i])
            j++;
        cr_assert(before[i] < GONE || (j < has && after[j] + GONE == before[i]), "%u", before[i]);
    }
}
