/* libuv's timers count whole milliseconds, which would be added to every latency, so the schedule
 * runs on a timerfd. */
#include "tools/bot/client.h"
#include "tools/common/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    FRAMES_A_TURN = 256, /* then replies are read, or they would seem slower than they were */
    NAP_MIN_NS = 100000, /* under a dense schedule, one wake-up serves several frames */
    NAP_MAX_NS = 20000000,
};

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Returns when it wants to be called again. */
static uint64_t run_schedule(worker *self) {
    const plan *load = self->shared.load;
    for (int turn = 0; turn < FRAMES_A_TURN; turn++) {
        client *next = &self->clients[self->next_client];
        uint64_t now_ns = uv_hrtime(),
                 due_ns = plan_due_ns(load, next->role.number, self->next_frame);
        if (due_ns >= load->end_ns)
            return UINT64_MAX;
        if (due_ns > now_ns)
            return due_ns > now_ns + NAP_MIN_NS || turn == 0 ? due_ns : now_ns + NAP_MIN_NS;
        histogram_add(&self->shared.totals.lateness, now_ns - due_ns, 1);
        timeline_add(&self->shared.totals.lateness_by_due, due_ns - load->start_ns,
                     now_ns - due_ns);
        next->frames_due++;
        client_pump(next, now_ns);
        self->next_client = (self->next_client + 1) % self->client_count;
        self->next_frame += self->next_client == 0;
    }
    return 1;
}

static void look_over_clients(worker *self, uint64_t now_ns) {
    const plan *load = self->shared.load;
    bool is_awaited = false;
    for (client *one = self->clients; one < self->clients + self->client_count; one++) {
        bool has_spoken = one->is_open && one->role.frames_sent > one->role.frames_answered;
        if (has_spoken && now_ns > self->heard_ns + load->timeout_ns)
            client_close(one, "no reply within --timeout");
        is_awaited |= has_spoken;
        if (now_ns >= load->end_ns)
            client_pump(one, now_ns);
    }
    if (!is_awaited)
        self->heard_ns = now_ns;
}

static void on_alarm(uv_poll_t *alarm, int status, int events) {
    (void)status, (void)events;
    worker *self = alarm->data;
    uint64_t wake_ns = self->shared.load->rate_hz > 0 ? run_schedule(self) : UINT64_MAX;
    uint64_t now_ns = uv_hrtime();
    if (now_ns >= self->next_look_ns) {
        look_over_clients(self, now_ns);
        self->next_look_ns = now_ns + NAP_MAX_NS;
        self->ticks_so_far = self->shared.totals.ticks;
    }
    /* Setting the timer also makes it unreadable until it next expires. */
    wake_ns = least(wake_ns, self->next_look_ns);
    struct itimerspec when = {
        .it_value = {(time_t)(wake_ns / 1000000000), (long)(wake_ns % 1000000000)}};
    timerfd_settime(self->alarm_descriptor, TFD_TIMER_ABSTIME, &when, NULL);
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

void worker_run(void *context) {
    worker *self = context;
    uint64_t began_ns = self->heard_ns = uv_hrtime();
    uv_poll_start(&self->alarm, UV_READABLE, on_alarm);
    for (uint32_t i = 0; i < self->client_count; i++)
        client_start(&self->clients[i]);
    on_alarm(&self->alarm, 0, 0);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    self->shared.totals.busy = thread_seconds() * 1e9 / (double)(uv_hrtime() - began_ns);
    self->is_done = true;
}

static int open_loop(worker *self) {
    self->alarm_descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (self->alarm_descriptor < 0)
        return -errno;
    int error = uv_loop_init(&self->loop);
    if (!error && (error = uv_poll_init(&self->loop, &self->alarm, self->alarm_descriptor)))
        uv_loop_close(&self->loop);
    if (error)
        close(self->alarm_descriptor);
    self->alarm.data = self;
    return error;
}

worker *worker_create(const plan *load, uint32_t clients_max, problem *trouble) {
    worker *self = calloc(1, sizeof *self);
    client *clients = calloc(clients_max, sizeof *clients);
    int error = self && clients ? open_loop(self) : UV_ENOMEM;
    if (error) {
        problem_note(trouble, "cannot start a thread's loop: %s", uv_strerror(error));
        free(self);
        free(clients);
        return NULL;
    }
    self->shared.load = load;
    self->clients = clients;
    if (!load->stage || !load->verify || (self->shared.oracle = engine_named("cpu", trouble)))
        return self;
    worker_destroy(self);
    return NULL;
}

bool worker_adopt(worker *self, int socket, uint32_t number, problem *trouble) {
    client *newcomer = &self->clients[self->client_count];
    int error = uv_tcp_init(&self->loop, &newcomer->link);
    if (!error) {
        newcomer->link.data = newcomer;
        newcomer->owner = self;
        newcomer->role.number = number;
        newcomer->is_open = true;
        self->client_count++;
        self->open_count++;
        error = uv_tcp_open(&newcomer->link, socket);
    }
    if (!error)
        return actor_begin(&newcomer->role, &self->shared, trouble);
    close(socket);
    return FAIL(trouble, "cannot use a connection: %s", uv_strerror(error));
}

void worker_destroy(worker *self) {
    if (!self)
        return;
    for (client *one = self->clients; one < self->clients + self->client_count; one++) {
        client_close(one, "never started");
        actor_release(&one->role);
        parapet_buffer_release(&one->partial);
    }
    uv_close((uv_handle_t *)&self->alarm, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    close(self->alarm_descriptor);
    if (self->shared.oracle)
        parapet_engine_destroy(self->shared.oracle);
    parapet_buffer_release(&self->shared.assignments);
    parapet_buffer_release(&self->shared.expected);
    free(self->clients);
    free(self);
}
