/* Loops queue copies under a lock that is held only to move pointers. The recorder's thread takes a
 * tape's whole queue at once, and alone touches its file. */
#include "server/recorder.h"

#include "server/recorder_file.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>
#include <uv.h>

enum {
    WAKE_BYTES = 4 << 20, /* with this much queued, the thread does not wait for its next round */
    BEHIND_BYTES = 4 * WAKE_BYTES,
};

typedef struct entry {
    struct entry *prev, *next;
    uint64_t at_us;
    size_t message_bytes, reply_bytes;
    char bytes[];
} entry;

/* What the loop leaves for the thread, under the lock. */
typedef struct orders {
    entry *queue;
    const char *loss;   /* why recording stopped early; nothing is queued after it */
    const char *ending; /* why the connection closed */
} orders;

struct recorder_tape {
    recorder *writer;
    recorder_tape *prev, *next;
    bool listed;
    orders left;
    size_t queued_bytes;

    bool begun; /* these two are the caller's */
    uint64_t first_us;

    bool finished; /* and these the thread's */
    recorder_file file;
};

struct recorder {
    recorder_config config;
    recorder_folder folder;
    uv_thread_t thread;
    uv_mutex_t lock;
    uv_cond_t wake;
    recorder_tape *listed; /* those with orders, oldest first */
    size_t queued_bytes;
    bool stopping;
    atomic_uint_fast64_t losses;
    atomic_uint_fast64_t deadline_ns; /* 0 if there is none */
};

recorder_config recorder_config_default(void) {
    return (recorder_config){.bytes_max = 10ULL << 30,
                             .queue_bytes_max = 256U << 20,
                             .lag_ms_max = 5000,
                             .flush_ms = 200};
}

static size_t entry_bytes(size_t message_bytes, size_t reply_bytes) {
    return sizeof(entry) + message_bytes + reply_bytes;
}

static void log_loss(recorder *writer, const recorder_file *file, const char *reason) {
    writer->losses++;
    char line[256];
    if (file->bytes)
        snprintf(line, sizeof line, "recording %s ends after %" PRIu64 " exchanges: %s", file->name,
                 file->exchanges, reason);
    else
        snprintf(line, sizeof line, "a connection goes unrecorded: %s", reason);
    if (writer->config.log)
        writer->config.log(writer->config.log_context, line);
}

static bool is_out_of_time(const recorder *writer) {
    return writer->deadline_ns && uv_hrtime() >= writer->deadline_ns;
}

/* Frees the entries, and adds up their bytes. Returns why the recording must end, or NULL. */
static const char *write_queue(recorder *writer, recorder_tape *tape, entry *queue, size_t *bytes) {
    const char *failure = NULL;
    for (entry *item = queue, *next; item; item = next) {
        next = item->next;
        parapet_exchange exchange = {.at_us = item->at_us,
                                     .message = item->bytes,
                                     .message_bytes = item->message_bytes,
                                     .reply = item->bytes + item->message_bytes,
                                     .reply_bytes = item->reply_bytes};
        if (!failure && !tape->finished)
            failure = is_out_of_time(writer)
                          ? "the server stopped before the disk caught up"
                          : recorder_file_add(&writer->folder, &tape->file, exchange);
        *bytes += entry_bytes(item->message_bytes, item->reply_bytes);
        free(item);
    }
    return failure ? failure : recorder_file_flush(&writer->folder, &tape->file);
}

static void finish(recorder *writer, recorder_tape *tape, const char *loss, const char *ending) {
    const char *failure =
        recorder_file_end(&writer->folder, &tape->file, !loss, loss ? loss : ending);
    tape->finished = true;
    if (loss || failure)
        log_loss(writer, &tape->file, loss ? loss : failure);
}

/* Called with the lock, which it lets go of while it works. */
static void serve_first_tape(recorder *writer, bool gives_way) {
    recorder_tape *tape = writer->listed;
    DL_DELETE(writer->listed, tape);
    orders taken = tape->left;
    tape->left.queue = NULL;
    tape->listed = false;
    uv_mutex_unlock(&writer->lock);

    size_t bytes = 0;
    const char *failure = write_queue(writer, tape, taken.queue, &bytes);
    if (!tape->finished && (failure || taken.loss || taken.ending))
        finish(writer, tape, failure ? failure : taken.loss, taken.ending);
    if (gives_way)
        sched_yield();

    uv_mutex_lock(&writer->lock);
    writer->queued_bytes -= bytes;
    tape->queued_bytes -= bytes;
    if (failure)
        tape->left.loss = "ended";
    if (taken.ending)
        free(tape);
}

/* Serves each tape that is listed now. Between tapes it gives way, or a loop that shares its core
 * would wait out a whole time slice; but not once it is behind, since a busy core would
 * starve it. */
static void serve_round(recorder *writer) {
    uint64_t patience_end_ns = uv_hrtime() + writer->config.flush_ms * 1000000 / 2;
    const recorder_tape *last = writer->listed ? writer->listed->prev : NULL;
    for (bool done = !last; !done && writer->listed;) {
        done = writer->listed == last;
        serve_first_tape(writer,
                         writer->queued_bytes < BEHIND_BYTES && uv_hrtime() < patience_end_ns);
    }
}

static void run(void *context) {
    recorder *writer = context;
    /* A file size limit must fail the write, not end the process. */
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    uv_mutex_lock(&writer->lock);
    while (writer->listed || !writer->stopping) {
        if (!writer->listed)
            uv_cond_wait(&writer->wake, &writer->lock);
        if (!writer->stopping && writer->queued_bytes < WAKE_BYTES)
            uv_cond_timedwait(&writer->wake, &writer->lock, writer->config.flush_ms * 1000000);
        serve_round(writer);
    }
    uv_mutex_unlock(&writer->lock);
}

static int start_thread(recorder *writer) {
    int error = uv_mutex_init(&writer->lock);
    if (error)
        return -error;
    error = uv_cond_init(&writer->wake);
    if (!error && (error = uv_thread_create(&writer->thread, run, writer)))
        uv_cond_destroy(&writer->wake);
    if (error)
        uv_mutex_destroy(&writer->lock);
    return -error;
}

int recorder_create(const recorder_config *config, recorder **created) {
    recorder *writer = calloc(1, sizeof *writer);
    if (!writer)
        return ENOMEM;
    writer->config = *config;
    int error = recorder_folder_open(&writer->folder, config->folder, config->bytes_max);
    error = error ? error : start_thread(writer);
    if (error) {
        recorder_folder_close(&writer->folder);
        free(writer);
        return error;
    }
    *created = writer;
    return 0;
}

void recorder_set_deadline(recorder *writer, uint64_t from_now_ms) {
    if (writer)
        writer->deadline_ns = uv_hrtime() + from_now_ms * 1000000;
}

void recorder_destroy(recorder *writer) {
    if (!writer)
        return;
    uv_mutex_lock(&writer->lock);
    writer->stopping = true;
    uv_cond_signal(&writer->wake);
    uv_mutex_unlock(&writer->lock);
    uv_thread_join(&writer->thread);
    uv_cond_destroy(&writer->wake);
    uv_mutex_destroy(&writer->lock);
    recorder_folder_close(&writer->folder);
    free(writer);
}

uint64_t recorder_losses(const recorder *writer) {
    return writer->losses;
}

recorder_tape *recorder_open(recorder *writer) {
    recorder_tape *tape = calloc(1, sizeof *tape);
    if (tape)
        tape->writer = writer;
    else
        writer->losses++;
    return tape;
}

/* Queues `item` and notes the reasons, whichever are given, and tells the thread. */
static void leave_orders(recorder_tape *tape, entry *item, const char *loss, const char *ending) {
    recorder *writer = tape->writer;
    uv_mutex_lock(&writer->lock);
    if (item) {
        DL_APPEND(tape->left.queue, item);
        size_t bytes = entry_bytes(item->message_bytes, item->reply_bytes);
        tape->queued_bytes += bytes;
        writer->queued_bytes += bytes;
    }
    if (!writer->listed || writer->queued_bytes >= WAKE_BYTES)
        uv_cond_signal(&writer->wake);
    tape->left.loss = tape->left.loss ? tape->left.loss : loss;
    tape->left.ending = ending;
    if (!tape->listed)
        DL_APPEND(writer->listed, tape);
    tape->listed = true;
    uv_mutex_unlock(&writer->lock);
}

/* A tape with nothing queued may go past the limits once, or the largest ticks could never be
 * recorded. */
static bool disk_is_behind(const recorder_tape *tape, size_t bytes, uint64_t at_us) {
    const recorder_config *config = &tape->writer->config;
    const entry *oldest = tape->left.queue;
    return tape->writer->queued_bytes > config->queue_bytes_max ||
           (tape->queued_bytes && tape->queued_bytes + bytes > config->queue_bytes_max / 2) ||
           (oldest && at_us > oldest->at_us + config->lag_ms_max * 1000);
}

void recorder_append(recorder_tape *tape, const char *message, size_t message_bytes,
                     const char *reply, size_t reply_bytes, uint64_t now_us) {
    if (!tape)
        return;
    tape->first_us = tape->begun ? tape->first_us : now_us;
    tape->begun = true;
    uint64_t at_us = now_us > tape->first_us ? now_us - tape->first_us : 0;
    size_t bytes = entry_bytes(message_bytes, reply_bytes);

    uv_mutex_lock(&tape->writer->lock);
    bool lost = tape->left.loss, behind = disk_is_behind(tape, bytes, at_us);
    uv_mutex_unlock(&tape->writer->lock);
    if (lost)
        return;
    entry *item = behind ? NULL : malloc(bytes);
    if (!item) {
        recorder_abandon(tape, behind ? "the disk is too slow" : "out of memory");
        return;
    }
    *item = (entry){.at_us = at_us, .message_bytes = message_bytes, .reply_bytes = reply_bytes};
    memcpy(item->bytes, message, message_bytes);
    memcpy(item->bytes + message_bytes, reply, reply_bytes);
    leave_orders(tape, item, NULL, NULL);
}

void recorder_abandon(recorder_tape *tape, const char *reason) {
    if (tape)
        leave_orders(tape, NULL, reason, NULL);
}

void recorder_close(recorder_tape *tape, const char *reason) {
    if (tape)
        leave_orders(tape, NULL, NULL, reason);
}
