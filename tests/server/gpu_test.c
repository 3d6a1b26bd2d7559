/* The server on a real GPU. */
#include "tests/server/support/chat.h"
#include "tests/server/support/process.h"

static void need_gpu(void) {
    const char *problem = parapet_gpu_problem(0);
    if (problem)
        cr_skip_test("%s", problem);
}

/* Demands the CPU's bytes, and returns the server's stats. */
static parapet_stats play(const char *options, size_t clients, parapet_buffer match) {
    parapet_buffer wanted = replies_to(&match);
    process server;
    server_start(&server, options);
    assert_all_hear(server.port, clients, &match, &wanted);
    client watcher = client_connect(server.port);
    assert_has(client_ask(&watcher, "{\"type\":\"hello\"}"), "\"engine\":\"cuda\"");
    const char *line = client_ask(&watcher, "{\"type\":\"stats\"}");
    parapet_stats stats = {.batches = number_in(line, "batches"),
                           .cuda_ticks = number_in(line, "cuda_ticks"),
                           .cpu_ticks = number_in(line, "cpu_ticks")};
    client_close(&watcher);
    server_stop(&server);
    parapet_buffer_release(&match);
    parapet_buffer_release(&wanted);
    return stats;
}

Test(gpu, does_all_the_work_of_many_connections_with_many_ticks_a_batch) {
    need_gpu();
    parapet_stats stats =
        play("--engine cuda", 128, varied_match((match_shape){1, 1, 200, 16, 64}));
    cr_assert_eq(stats.cpu_ticks, 0);
    cr_assert_gt(stats.cuda_ticks, 10000);
    cr_assert_gt(stats.cuda_ticks, 4 * stats.batches);
}

Test(gpu, gives_the_bytes_of_the_cpu_for_rooms_in_slices) {
    need_gpu();
    parapet_buffer match = varied_match((match_shape){2, 2, 3, 4200, 65536});
    parapet_stats stats = play("--engine cuda", 6, match);
    cr_assert(stats.cuda_ticks >= 6 && stats.cpu_ticks == 0);
}

Test(gpu, under_auto_gets_the_large_rooms_and_not_the_small) {
    need_gpu();
    cr_assert_eq(play("--engine auto", 8, varied_match((match_shape){3, 3, 50, 8, 30})).cuda_ticks,
                 0);
    cr_assert_gt(
        play("--engine auto", 2, varied_match((match_shape){4, 4, 3, 1024, 65536})).cuda_ticks, 0);
}
