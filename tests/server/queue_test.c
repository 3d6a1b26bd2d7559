/* Whose turn it is, and who must go when memory runs out. */
#include "server/ledger.h"
#include "server/loop.h"
#include "server/queue.h"

#include <criterion/criterion.h>

enum { JOBS = 6 };

/* The first lane gets all the jobs but the last. */
static void fill(parapet_queue *queue, parapet_lane lanes[2], parapet_job jobs[JOBS]) {
    for (size_t i = 0; i < JOBS; i++) {
        jobs[i].room = (parapet_room){.towers.count = 4, .critters.count = 9, .hits_per_tower = 1};
        parapet_queue_add(queue, &lanes[i == JOBS - 1], &jobs[i]);
    }
}

Test(queue, a_flood_delays_another_lane_by_one_tick) {
    parapet_queue queue = {0};
    parapet_lane lanes[2] = {0};
    parapet_job jobs[JOBS], *batch[JOBS];
    fill(&queue, lanes, jobs);
    cr_assert_eq(parapet_queue_take_batch(&queue, batch, JOBS, 3 * parapet_job_cost(jobs)), 3);
    cr_assert(batch[0] == &jobs[0] && batch[1] == &jobs[JOBS - 1] && batch[2] == &jobs[1]);
    cr_assert_eq(parapet_queue_take_batch(&queue, batch, JOBS, 1), 1, "one passes any budget");
    cr_assert_eq(parapet_queue_take_batch(&queue, batch, 1, UINT64_MAX), 1);
    cr_assert_eq(parapet_queue_take_batch(&queue, batch, JOBS, UINT64_MAX), 1);
    cr_assert_eq(batch[0], &jobs[JOBS - 2]);
    cr_assert_null(queue.turns);
}

Test(queue, a_held_lane_gets_no_second_thread) {
    parapet_queue queue = {0};
    parapet_lane lanes[2] = {0};
    parapet_job jobs[JOBS];
    fill(&queue, lanes, jobs);
    cr_assert_eq(parapet_queue_take_and_hold(&queue), &jobs[0]);
    cr_assert_eq(parapet_queue_take_and_hold(&queue), &jobs[JOBS - 1]);
    parapet_queue_add(&queue, &lanes[1], &jobs[JOBS - 1]);
    cr_assert_null(parapet_queue_take_and_hold(&queue));
    parapet_queue_let_go(&queue, &lanes[0]);
    cr_assert_eq(parapet_queue_take_and_hold(&queue), &jobs[1]);
}

Test(ledger, evicts_the_largest_holders_until_the_rest_fit) {
    uv_loop_t uv;
    parapet_mailbox mailbox = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    cr_assert(uv_loop_init(&uv) == 0 && uv_async_init(&uv, &mailbox.bell, NULL) == 0);
    parapet_terms terms = {.connections_max = 3, .memory_bytes_max = 100};
    parapet_ledger ledger = {.terms = &terms, .mutex = PTHREAD_MUTEX_INITIALIZER};
    parapet_account accounts[4] = {0};
    for (size_t i = 0; i < 4; i++) {
        accounts[i].mailbox = &mailbox;
        cr_assert_eq(parapet_ledger_open(&ledger, &accounts[i]), i < 3);
    }
    parapet_ledger_update(&ledger, &accounts[0], 30);
    parapet_ledger_update(&ledger, &accounts[1], 70);
    cr_assert_not(parapet_mailbox_collect(&mailbox).has_evictions);
    parapet_ledger_update(&ledger, &accounts[2], 1);
    cr_assert(parapet_mailbox_collect(&mailbox).has_evictions && accounts[1].is_evicted);
    parapet_ledger_update(&ledger, &accounts[2], 60);
    cr_assert_not(accounts[0].is_evicted || accounts[2].is_evicted, "what is going is not counted");
    parapet_ledger_close(&ledger, &accounts[1]);
    cr_assert(parapet_ledger_open(&ledger, &accounts[3]));
    parapet_close_uv_loop(&uv);
}
