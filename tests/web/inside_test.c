/* The HTTP port of a server in this process, whose allocations can be failed and whose loop can be
 * watched. Leaks show under AddressSanitizer. */
#include "tests/server/support/inside.h"
#include "tests/web/visitor.h"

#include <cJSON.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_BYTES = 512 };

/* One loop, with one room in it. */
typedef struct scene {
    inside running;
    uint16_t http_port;
    client player;
    char frame_path[PATH_BYTES];
} scene;

static void open_scene(scene *at) {
    sabotage_spare_this_thread(true);
    cJSON_InitHooks(&(cJSON_Hooks){malloc, free});
    parapet_server_config config = inside_config(PARAPET_ENGINE_CPU);
    config.threads = 1;
    config.web.port = 0;
    inside_start(&at->running, config);
    at->http_port = parapet_address_port(&at->running.server->http_listener.address);
    at->player = client_connect(at->running.port);
    assert_has(client_ask(&at->player, PLAIN_TICK), PLAIN_ANSWER);
    client viewer = client_connect(at->http_port);
    cr_assert_eq(http_get(&viewer, "/rooms", ""), 200);
    const char *key = strstr(viewer.line, "\"key\":\"") + strlen("\"key\":\"");
    snprintf(at->frame_path, PATH_BYTES, "/frame?connection=1&key=%.*s", (int)strcspn(key, "\""),
             key);
    client_close(&viewer);
}

static void close_scene(scene *at) {
    client_close(&at->player);
    cr_assert(inside_stop(&at->running));
}

/* True if it was served. Otherwise it must have been refused or cut off, and never half served. */
typedef bool errand(scene *at, client *visitor);

static bool was_served(unsigned status) {
    cr_assert(status == 200 || status == 503 || status == 0, "status %u", status);
    return status == 200;
}

static bool list_rooms(scene *at, client *visitor) {
    (void)at;
    if (!was_served(http_get(visitor, "/rooms", "")))
        return false;
    assert_has(visitor->line, "{\"engine\":\"cpu\",\"game_port\":");
    assert_has(visitor->line, "\"rooms\":[{\"connection\":1,\"name\":\"\\\"default\\\"\",\"key\":");
    assert_has(visitor->line, "\"towers\":1}]}");
    return true;
}

static bool watch_a_tick(scene *at, client *visitor) {
    http_send(visitor, at->frame_path, "");
    while (poll(&(struct pollfd){visitor->socket, POLLIN, 0}, 1, 2) == 0) {
        const char *reply = client_ask(&at->player, PLAIN_TICK);
        if (!strstr(reply, PLAIN_ANSWER))
            assert_has(reply, "overloaded");
        if (strstr(reply, "\"fatal\":true"))
            return false;
    }
    if (!was_served(http_read(visitor, NULL)))
        return false;
    uint32_t header_start;
    memcpy(&header_start, visitor->line, sizeof header_start);
    assert_has(visitor->line + header_start,
               "{\"name\":\"towers\",\"total\":1,\"rows\":1,\"columns\":[\"key\",\"x\",\"y\"");
    assert_has(visitor->line + header_start, "\"bounds\":[0,0,0,");
    return true;
}

static bool play_a_tick(scene *at, client *visitor) {
    (void)at;
    const char *reply =
        websocket_offer(visitor, "/ws", "") == 101 ? websocket_ask(visitor, PLAIN_TICK) : NULL;
    if (!reply || strstr(reply, "overloaded"))
        return false;
    assert_has(reply, PLAIN_ANSWER);
    return true;
}

static bool try_errand(scene *at, errand *run) {
    client visitor = client_connect(at->http_port);
    bool is_served = run(at, &visitor);
    client_close(&visitor);
    return is_served;
}

/* Returns how many of the failures kept the errand from being served. */
static long fail_each_allocation(errand *run) {
    long refusals = 0;
    for (long failure = 1;; failure++) {
        scene at;
        open_scene(&at);
        sabotage()->allocations_to_failure = failure;
        bool is_served = try_errand(&at, run);
        bool was_reached = atomic_exchange(&sabotage()->allocations_to_failure, 0) <= 0;
        client next = client_connect(at.http_port);
        cr_assert_eq(http_get(&next, "/rooms", ""), 200, "after allocation %ld", failure);
        client_close(&next);
        close_scene(&at);
        refusals += !is_served;
        if (!was_reached) {
            cr_assert(is_served);
            return refusals;
        }
    }
}

Test(web_allocation, each_failure_gives_a_whole_listing_or_none) {
    cr_assert_gt(fail_each_allocation(list_rooms), 20);
}

Test(web_allocation, each_failure_gives_a_whole_frame_or_none) {
    cr_assert_gt(fail_each_allocation(watch_a_tick), 20);
}

Test(web_allocation, each_failure_gives_a_websocket_its_answer_or_ends_it) {
    cr_assert_gt(fail_each_allocation(play_a_tick), 2);
}

Test(web_allocation, each_failure_at_the_start_leaves_nothing_behind) {
    parapet_server_config config = inside_config(PARAPET_ENGINE_CPU);
    config.web.port = 0;
    parapet_server *server = NULL;
    for (long failure = 1; !server; failure++) {
        sabotage()->allocations_to_failure = failure;
        server = parapet_server_create(&config);
        cr_assert_eq(!server, atomic_exchange(&sabotage()->allocations_to_failure, 0) <= 0);
    }
    cr_assert_not_null(server->web);
    parapet_server_destroy(server);
}

static void count_round(uv_check_t *check) {
    ++*(atomic_long *)check->data;
}

/* For parapet_mailbox_post_arrival, which is the way onto a loop's thread. */
static void start_counting_rounds(parapet_loop *loop, int socket) {
    uv_check_t *check;
    cr_assert_eq(read(socket, &check, sizeof(void *)), sizeof(void *));
    uv_check_init(&loop->uv, check);
    uv_check_start(check, count_round);
}

Test(pipelining, requests_around_a_waiting_frame_leave_the_loop_asleep) {
    scene at;
    open_scene(&at);
    atomic_long rounds = 0;
    uv_check_t check = {.data = &rounds}, *address = &check;
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], &address, sizeof(void *)) > 0);
    cr_assert(parapet_mailbox_post_arrival(&at.running.server->loops[0]->mailbox,
                                           (parapet_arrival){start_counting_rounds, ends[0]}));
    client viewer = client_connect(at.http_port);
    parapet_buffer requests = {0};
    text_add(&requests, "GET %s HTTP/1.1\r\n\r\n", at.frame_path);
    text_add(&requests, "GET %s HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\n\r\n", at.frame_path);
    client_send(&viewer, requests.data, requests.size);
    usleep(20000);
    http_send(&viewer, "/healthz", "");
    for (int i = 0; i < 4; i++)
        cr_assert_eq(http_read(&viewer, NULL), 200);
    cr_assert_str_eq(viewer.line, "ok\n");
    cr_assert(rounds > 0 && rounds < 100, "%ld rounds", (long)rounds);
    parapet_buffer_release(&requests);
    client_close(&viewer);
    close_scene(&at);
}
