#include "tools/bot/swarm.h"

#include "tools/bot/worker.h"
#include "tools/common/progress.h"

#include <assert.h>
#include <signal.h>
#include <sys/resource.h>

/* Time for the threads to start, and to watch their sockets, before the first frame is due. */
enum { HEAD_START_NS = 5000000, HEAD_START_NS_A_CLIENT = 10000, WATCH_NS = 10000000 };

typedef struct swarm {
    plan *load;
    worker *workers[THREADS_MAX];
    uint32_t count;
} swarm;

/* Clients are dealt out in turn, so that every thread's schedule is even. */
static worker *worker_of(const swarm *bots, uint32_t client_number) {
    assert(bots->count > 0);
    return bots->workers[client_number % bots->count];
}

static bool connect_all(swarm *bots, endpoint *server, problem *trouble) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    uint32_t clients = bots->load->clients, number = 0;
    for (uint32_t i = 0; i < bots->count; i++)
        if (!(bots->workers[i] = worker_create(bots->load, clients / bots->count + 1, trouble)))
            return false;
    progress bar = progress_begin();
    problem cause = {0};
    for (; number < clients; number++) {
        int socket = endpoint_connect(server, &cause);
        if (socket < 0 || !worker_adopt(worker_of(bots, number), socket, number, &cause))
            break;
        progress_show(&bar, (double)number / clients, number, "connections");
    }
    progress_clear(&bar);
    return number == clients ||
           FAIL(trouble, "connection %u of %u: %s", number + 1, clients, cause.text);
}

static void watch(swarm *bots, uint32_t running, sigset_t *interrupts) {
    plan *load = bots->load;
    progress bar = progress_begin();
    for (uint32_t done = 0; done < running;) {
        if (sigtimedwait(interrupts, NULL, &(struct timespec){0, WATCH_NS}) > 0) {
            load->end_ns = uv_hrtime() < load->end_ns ? uv_hrtime() : load->end_ns;
            /* A second interrupt does not wait for the last replies. */
            pthread_sigmask(SIG_UNBLOCK, interrupts, NULL);
            sigemptyset(interrupts);
        }
        uint64_t ticks = done = 0;
        for (uint32_t i = 0; i < running; i++) {
            done += bots->workers[i]->is_done;
            ticks += bots->workers[i]->ticks_so_far;
        }
        double share = load->once
                           ? (double)ticks / load->clients / level_steps_expected(load->stage)
                           : fmax((double)uv_hrtime() - (double)load->start_ns, 0) /
                                 (double)(load->end_ns - load->start_ns);
        progress_show(&bar, share, ticks, "ticks");
    }
    progress_clear(&bar);
}

static bool run_threads(swarm *bots, double duration_s, problem *trouble) {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interrupts, NULL);
    signal(SIGPIPE, SIG_IGN);
    plan *load = bots->load;
    uint64_t head_start_ns = HEAD_START_NS + (uint64_t)load->clients * HEAD_START_NS_A_CLIENT;
    load->start_ns = uv_hrtime() + (load->rate_hz > 0 ? head_start_ns : 0);
    load->end_ns = load->start_ns + (uint64_t)(duration_s * 1e9);
    uv_thread_t threads[THREADS_MAX];
    uint32_t running = 0;
    while (running < bots->count &&
           !uv_thread_create(&threads[running], worker_run, bots->workers[running]))
        running++;
    if (running < bots->count)
        load->end_ns = load->start_ns;
    watch(bots, running, &interrupts);
    for (uint32_t i = 0; i < running; i++)
        uv_thread_join(&threads[i]);
    return running == bots->count || FAIL(trouble, "cannot start %u threads", bots->count);
}

static void add_differences(reply_differences *into, const reply_differences *from) {
    uint64_t count = into->count + from->count;
    double error = fmax(into->distance_error_max, from->distance_error_max);
    if (!into->count)
        *into = *from;
    into->count = count;
    into->distance_error_max = error;
}

static void add_tally(tally *into, const tally *from) {
    into->ticks += from->ticks;
    into->errors += from->errors;
    into->lost += from->lost;
    into->matches += from->matches;
    into->wins += from->wins;
    into->bytes_sent += from->bytes_sent;
    into->bytes_received += from->bytes_received;
    into->unsent += from->unsent;
    if (into->last_reply_ns < from->last_reply_ns)
        into->last_reply_ns = from->last_reply_ns;
    into->busy = fmax(into->busy, from->busy);
    histogram_merge(&into->latency, &from->latency);
    histogram_merge(&into->lateness, &from->lateness);
    timeline_merge(&into->latency_by_due, &from->latency_by_due);
    timeline_merge(&into->lateness_by_due, &from->lateness_by_due);
    add_differences(&into->differences, &from->differences);
    problem_note(&into->first_error, "%s", from->first_error.text);
    problem_note(&into->first_loss, "%s", from->first_loss.text);
}

static void sum_up(const swarm *bots, swarm_result *result) {
    const plan *load = bots->load;
    for (uint32_t i = 0; i < bots->count; i++)
        add_tally(&result->totals, &bots->workers[i]->shared.totals);
    result->has_hash = true;
    for (uint32_t number = 0; number < load->clients; number++) {
        const actor *role = &worker_of(bots, number)->clients[number / bots->count].role;
        result->has_hash &= role->matches > 0;
        result->hash = match_hash_add(result->hash, role->first_hash);
    }
    /* A schedule that ran its course took its whole duration, even if the last reply
     * came sooner. */
    uint64_t end_ns = uv_hrtime() < load->end_ns ? load->start_ns : load->end_ns;
    end_ns = result->totals.last_reply_ns > end_ns ? result->totals.last_reply_ns : end_ns;
    result->wall_s = fmax((double)end_ns - (double)load->start_ns, 1) / 1e9;
}

bool swarm_run(plan *load, endpoint *server, uint32_t threads, double duration_s,
               swarm_result *result, problem *trouble) {
    swarm bots = {.load = load, .count = threads < load->clients ? threads : load->clients};

    bool ran = connect_all(&bots, server, trouble) && run_threads(&bots, duration_s, trouble);
    if (ran)
        sum_up(&bots, result);
    for (uint32_t i = 0; i < bots.count; i++)
        worker_destroy(bots.workers[i]);
    return ran;
}
