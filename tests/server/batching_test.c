/* Threads, batches and GPU faults, with a pretended GPU. */
#include "tests/server/support/inside.h"

#include <sys/socket.h>

/* For a loop, for a trial on a loop, and for a worker. */
static const match_shape shapes[] = {
    {1, 1, 200, 8, 30}, {2, 2, 8, 400, 3000}, {3, 3, 4, 3000, 10000}};

static void assert_all_hear_shape(uint16_t port, size_t clients, match_shape shape) {
    parapet_buffer match = varied_match(shape), wanted = replies_to(&match);
    assert_all_hear(port, clients, &match, &wanted);
    parapet_buffer_release(&match);
    parapet_buffer_release(&wanted);
}

Test(batching, no_engine_batch_or_thread_count_changes_a_reply) {
    static const parapet_engine_kind kinds[] = {PARAPET_ENGINE_CPU, PARAPET_ENGINE_AUTO,
                                                PARAPET_ENGINE_CUDA};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        parapet_buffer match = varied_match(shapes[s]), wanted = replies_to(&match);
        for (unsigned k = 0; k < 3; k++) {
            parapet_server_config config = inside_config(kinds[k]);
            config.threads = 1 + (k + s) % 3;
            inside running;
            inside_start(&running, config);
            assert_all_hear(running.port, s == 0 ? 16 : 2, &match, &wanted);
            cr_assert(inside_stop(&running));
        }
        parapet_buffer_release(&match);
        parapet_buffer_release(&wanted);
    }
}

Test(batching, a_list_sorted_and_a_reply_written_off_the_loop_are_the_same) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CPU));
    assert_all_hear_shape(running.port, 1, (match_shape){4, 4, 2, 2, 140000});
    assert_all_hear_shape(running.port, 1, (match_shape){5, 5, 8, 9000, 6});
    inside_stop(&running);
}

Test(batching, all_that_came_while_the_gpu_was_busy_is_one_batch) {
    enum { CLIENTS = 20 };
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CUDA));
    sabotage()->is_gpu_held = true;
    client players[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++) {
        players[i] = client_connect(running.port);
        client_send(&players[i], PLAIN_TICK, strlen(PLAIN_TICK));
        for (unsigned rounds = 0; sabotage()->gpu_calls == 0;)
            keep_waiting(&rounds);
    }
    inside_await_count(&running, PARAPET_COUNT_ROOMS, CLIENTS);
    /* A room is counted just before its tick is queued, and a loop's next reply comes after. */
    for (size_t loop = 0; loop < 2; loop++) {
        client watcher = client_connect(running.port);
        assert_has(client_ask(&watcher, "{\"type\":\"hello\"}"), "\"engine\":\"cuda\"");
        client_close(&watcher);
    }
    sabotage()->is_gpu_held = false;
    for (size_t i = 0; i < CLIENTS; i++)
        assert_has(client_read(&players[i]), PLAIN_ANSWER);
    const char *stats = client_ask(&players[0], "{\"type\":\"stats\"}");
    cr_assert_eq(number_in(stats, "cuda_ticks"), CLIENTS);
    cr_assert_eq(number_in(stats, "batches"), 2);
    for (size_t i = 0; i < CLIENTS; i++)
        client_close(&players[i]);
    inside_stop(&running);
}

static client send_stack(const inside *running, uint32_t towers, uint32_t critters) {
    client player = client_connect(running->port);
    parapet_buffer tick = stacked_tick(towers, critters, "nearest");
    client_send(&player, tick.data, tick.size);
    parapet_buffer_release(&tick);
    return player;
}

Test(batching, auto_gives_the_gpu_only_what_gains_by_it) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_AUTO));
    for (uint64_t large = 0; large < 2; large++) {
        client player = send_stack(&running, large ? 256 : 32, large ? 65536 : 256);
        assert_has(client_read(&player), "\"distance\":5");
        cr_assert_eq(inside_count(&running, PARAPET_COUNT_CUDA_TICKS), large);
        client_close(&player);
    }
    inside_stop(&running);
}

static client start_endless_tick(const inside *running) {
    sabotage()->endless_critters = 65536;
    client player = send_stack(running, 128, 65536);
    for (unsigned rounds = 0; sabotage()->slices == 0;)
        keep_waiting(&rounds);
    return player;
}

Test(fairness, others_play_on_beside_a_tick_that_never_ends) {
    parapet_server_config config = inside_config(PARAPET_ENGINE_CPU);
    config.threads = 1;
    inside running;
    inside_start(&running, config);
    client hog = start_endless_tick(&running);
    assert_all_hear_shape(running.port, 2, shapes[0]);
    assert_all_hear_shape(running.port, 2, shapes[1]);
    sabotage()->endless_critters = 0;
    assert_has(client_read(&hog), "\"distance\":5");
    client_close(&hog);
    inside_stop(&running);
}

Test(fairness, work_for_a_client_that_has_gone_is_abandoned) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CPU));
    client hog = start_endless_tick(&running);
    client_close(&hog);
    inside_await_count(&running, PARAPET_COUNT_ABANDONED_TICKS, 1);
    inside_await_count(&running, PARAPET_COUNT_MEMORY_BYTES, 0);
    inside_stop(&running);
}

/* It has stopped sending, and been sent its reply's brace ahead. */
static client await_probe(const inside *running) {
    client patient = start_endless_tick(running);
    shutdown(patient.socket, SHUT_WR);
    char probe;
    cr_assert_eq(recv(patient.socket, &probe, 1, MSG_PEEK), 1);
    return patient;
}

Test(fairness, a_client_that_has_only_stopped_sending_gets_its_slow_reply_whole) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CPU));
    client patient = await_probe(&running);
    sabotage()->endless_critters = 0;
    const char *start = "{\"type\":\"targets\"";
    cr_assert_arr_eq(client_read(&patient), start, strlen(start));
    cr_assert_null(client_read(&patient));
    client_close(&patient);
    inside_stop(&running);
}

Test(shutdown, gives_up_a_tick_that_would_outlast_it) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CPU));
    client hogs[] = {start_endless_tick(&running), await_probe(&running)};
    cr_assert(inside_stop(&running));
    for (size_t i = 0; i < 2; i++) {
        const char *start = "{\"type\":\"error\",\"code\":\"shutting_down\"";
        cr_assert_arr_eq(client_read(&hogs[i]), start, strlen(start));
        cr_assert_null(client_read(&hogs[i]));
        client_close(&hogs[i]);
    }
}

Test(worker, gives_back_a_large_index_while_smaller_ticks_keep_it_busy) {
    static const float zeros[4096];
    parapet_hit hit;
    parapet_job job = {.room = {.towers = {.count = 1, .x = zeros, .y = zeros},
                                .critters = {.count = 4096, .x = zeros, .y = zeros},
                                .hits_per_tower = 1,
                                .hits = &hit}};
    parapet_engine_config config = inside_config(PARAPET_ENGINE_CPU).engine;
    parapet_worker worker = {0};
    cr_assert_eq(parapet_worker_init(&worker, &config, 1, NULL), PARAPET_OK);
    parapet_worker_target_sliced(&worker, &job);
    cr_assert_eq(worker.critters_max, 4096);
    worker.needed_ns -= PARAPET_WARM_MS * 1000000ULL;
    job.room.critters.count = 8;
    parapet_worker_target_sliced(&worker, &job);
    cr_assert(worker.critters_max == 8 && hit.critter == 0);
    parapet_worker_release(&worker);
}

Test(faults, under_auto_the_cpu_takes_over_and_the_counters_say_so) {
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_AUTO));
    sabotage()->gpu_calls_to_fault = 2;
    assert_all_hear_shape(running.port, 1, shapes[0]);
    for (int i = 0; i < 3; i++) {
        client player = send_stack(&running, 256, 65536);
        assert_has(client_read(&player), "{\"tower\":255,\"critter\":0,\"distance\":5}");
        assert_has(client_ask(&player, "{\"type\":\"hello\"}"), i == 0 ? "\"cuda\"" : "\"cpu\"");
        client_close(&player);
    }
    cr_assert_eq(inside_count(&running, PARAPET_COUNT_CUDA_TICKS), 1);
    cr_assert_eq(inside_count(&running, PARAPET_COUNT_CUDA_FAULTS), 1);
    cr_assert(inside_stop(&running));
}

Test(faults, under_cuda_all_that_was_accepted_is_answered_before_it_fails) {
    parapet_buffer match = varied_match((match_shape){6, 6, 30, 4, 9}), wanted = replies_to(&match);
    inside running;
    inside_start(&running, inside_config(PARAPET_ENGINE_CUDA));
    sabotage()->gpu_calls_to_fault = 1;
    client player = client_connect(running.port);
    client_send(&player, match.data, match.size);
    for (const char *next = wanted.data; *next; next += strlen(player.line)) {
        cr_assert_not_null(client_read(&player));
        cr_assert_arr_eq(player.line, next, strlen(player.line));
    }
    assert_has(client_read(&player), "shutting_down");
    client_close(&player);
    cr_assert_not(inside_stop(&running));
    parapet_buffer_release(&match);
    parapet_buffer_release(&wanted);
}

Test(faults, a_fault_between_slices_starts_the_tick_again_on_the_cpu) {
    parapet_server_config config = inside_config(PARAPET_ENGINE_CUDA);
    inside running;
    inside_start(&running, config);
    sabotage()->gpu_calls_to_fault = 1;
    client player = send_stack(&running, 70, 1 << 21);
    assert_has(client_read(&player), "{\"tower\":69,\"critter\":0,\"distance\":5}");
    client_close(&player);
    cr_assert_gt(sabotage()->slices, 1);
    cr_assert_not(inside_stop(&running));
}
