/* Nothing waits to be batched: whatever arrived while a thread was busy is its next batch. */
#include "server/crew.h"

#include "server/mailbox.h"

#include <stdlib.h>

typedef struct member {
    parapet_crew *crew;
    parapet_worker worker;
    parapet_job **batch;
    parapet_mailbox **to_ring;
    pthread_t thread;
    pthread_cond_t call;
    bool is_running, is_idle, is_warm;
} member;

struct parapet_crew {
    parapet_crew_config config;
    pthread_mutex_t mutex; /* over the queue, must_stop and each is_idle */
    parapet_queue queue;
    bool must_stop;
    member members[];
};

/* Always the first that is idle, so that few engines grow buffers and those stay warm. */
static member *claim_idle_member(parapet_crew *crew) {
    for (unsigned i = 0; crew->queue.turns && i < crew->config.threads; i++) {
        if (crew->members[i].is_idle) {
            crew->members[i].is_idle = false;
            return &crew->members[i];
        }
    }
    return NULL;
}

/* Signalling after the unlock spares the woken thread a wait for the mutex. */
static void unlock_and_wake(parapet_crew *crew) {
    member *idle = claim_idle_member(crew);
    pthread_mutex_unlock(&crew->mutex);
    if (idle)
        pthread_cond_signal(&idle->call);
}

static void sleep_until_called(member *self) {
    pthread_mutex_t *mutex = &self->crew->mutex;
    struct timespec cold;
    clock_gettime(CLOCK_MONOTONIC, &cold);
    cold.tv_sec += PARAPET_WARM_MS / 1000;
    self->is_idle = true;
    while (self->is_idle) {
        if (!self->is_warm) {
            pthread_cond_wait(&self->call, mutex);
        } else if (pthread_cond_clockwait(&self->call, mutex, CLOCK_MONOTONIC, &cold) != 0) {
            self->is_warm = false;
            pthread_mutex_unlock(mutex);
            parapet_worker_trim(&self->worker);
            pthread_mutex_lock(mutex);
        }
    }
}

/* 0 when it is time to stop. */
static size_t wait_for_work(member *self) {
    parapet_crew *crew = self->crew;
    pthread_mutex_lock(&crew->mutex);
    while (!crew->queue.turns && !crew->must_stop)
        sleep_until_called(self);
    size_t count = 0;
    if (crew->config.batch_budget)
        count = parapet_queue_take_batch(&crew->queue, self->batch, PARAPET_BATCH_TICKS_MAX,
                                         crew->config.batch_budget);
    else if (crew->queue.turns)
        self->batch[count++] = parapet_queue_take_and_hold(&crew->queue);
    unlock_and_wake(crew);
    return count;
}

static void work_in_slices(member *self) {
    parapet_crew *crew = self->crew;
    parapet_worker_target_sliced(&self->worker, self->batch[0]);
    pthread_mutex_lock(&crew->mutex);
    parapet_queue_let_go(&crew->queue, self->batch[0]->sender);
    pthread_mutex_unlock(&crew->mutex);
}

/* A job, and its lane, may be gone as soon as it is in the mailbox. */
static void deliver(member *self, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const parapet_lane *lane = self->batch[i]->sender;
        self->to_ring[i] = lane->mailbox;
        parapet_mailbox_leave_job(lane->mailbox, self->batch[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (i == 0 || self->to_ring[i] != self->to_ring[i - 1])
            parapet_mailbox_ring(self->to_ring[i]);
}

static void *serve(void *argument) {
    member *self = argument;
    for (size_t count; (count = wait_for_work(self)) > 0;) {
        if (self->crew->config.batch_budget)
            parapet_worker_target_batch(&self->worker, self->batch, count);
        else
            work_in_slices(self);
        deliver(self, count);
        self->is_warm = true;
    }
    return NULL;
}

static parapet_status start_member(member *self) {
    const parapet_crew_config *config = &self->crew->config;
    size_t ticks_max = config->batch_budget ? PARAPET_BATCH_TICKS_MAX : 1;
    parapet_status status =
        parapet_worker_init(&self->worker, &config->engine, ticks_max, config->watch);
    if (status != PARAPET_OK)
        return status;
    self->batch = malloc(ticks_max * sizeof *self->batch);
    self->to_ring = malloc(ticks_max * sizeof *self->to_ring);
    self->is_running =
        self->batch && self->to_ring && pthread_create(&self->thread, NULL, serve, self) == 0;
    return self->is_running ? PARAPET_OK : PARAPET_OUT_OF_MEMORY;
}

parapet_status parapet_crew_create(const parapet_crew_config *config,
                                   const parapet_counters **chain, parapet_crew **created) {
    parapet_crew *crew = calloc(1, sizeof *crew + config->threads * sizeof *crew->members);
    if (!crew)
        return PARAPET_OUT_OF_MEMORY;
    crew->config = *config;
    crew->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (unsigned i = 0; i < config->threads; i++) {
        member *recruit = &crew->members[i];
        recruit->crew = crew;
        recruit->call = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        recruit->worker.counters.next = *chain;
        *chain = &recruit->worker.counters;
        parapet_status status = start_member(recruit);
        if (status != PARAPET_OK) {
            parapet_crew_destroy(crew);
            return status;
        }
    }
    *created = crew;
    return PARAPET_OK;
}

static void dismiss(member *leaver) {
    if (leaver->is_running) {
        pthread_mutex_lock(&leaver->crew->mutex);
        leaver->crew->must_stop = true;
        leaver->is_idle = false;
        pthread_mutex_unlock(&leaver->crew->mutex);
        pthread_cond_signal(&leaver->call);
        pthread_join(leaver->thread, NULL);
    }
    parapet_worker_release(&leaver->worker);
    free(leaver->batch);
    free(leaver->to_ring);
}

void parapet_crew_destroy(parapet_crew *crew) {
    for (unsigned i = 0; crew && i < crew->config.threads; i++)
        dismiss(&crew->members[i]);
    free(crew);
}

void parapet_crew_add(parapet_crew *crew, parapet_lane *lane, parapet_job *job) {
    pthread_mutex_lock(&crew->mutex);
    parapet_queue_add(&crew->queue, lane, job);
    pthread_mutex_unlock(&crew->mutex);
}

void parapet_crew_wake(parapet_crew *crew) {
    pthread_mutex_lock(&crew->mutex);
    unlock_and_wake(crew);
}
