/* A tick's latency counts from when it was due, not from when it could be sent, so a stall shows in
 * every tick that it held up. */
#include "tools/bot/client.h"

#include "tools/common/endpoint.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    CATCH_UP_NS = 1000000000, /* after the end, how long frames that are owed may still go out */
    UNSENT_SAMPLES_MAX = 256,
};

static uint64_t frames_planned(const client *self, uint64_t until_ns) {
    const plan *load = self->owner->shared.load;
    uint64_t end_ns = until_ns < load->end_ns ? until_ns : load->end_ns;
    double periods = ((double)end_ns - (double)load->start_ns) / 1e9 * load->rate_hz;
    uint64_t count = (uint64_t)fmax(periods - 2, 0);
    while (plan_due_ns(load, self->role.number, count) < end_ns)
        count++;
    return count;
}

static void count_latency(troupe *shared, uint64_t due_ns, uint64_t now_ns, uint64_t ticks) {
    histogram_add(&shared->totals.latency, now_ns - due_ns, ticks);
    timeline_add(&shared->totals.latency_by_due, due_ns - shared->load->start_ns, now_ns - due_ns);
}

/* Leaving out the ticks that never got their turn would flatter the server. Each has waited at
 * least until now. */
static void count_unsent(client *self) {
    const plan *load = self->owner->shared.load;
    tally *totals = &self->owner->shared.totals;
    uint64_t now_ns = uv_hrtime(), planned = frames_planned(self, now_ns);
    uint64_t stride = (planned - self->role.frames_sent) / UNSENT_SAMPLES_MAX + 1;
    for (uint64_t frame = self->role.frames_sent; frame < planned; frame += stride) {
        uint64_t ticks =
            (planned - frame < stride ? planned - frame : stride) * load->ticks_per_frame;
        count_latency(&self->owner->shared, plan_due_ns(load, self->role.number, frame), now_ns,
                      ticks);
        totals->unsent += ticks;
    }
}

void client_close(client *self, const char *loss) {
    if (!self->is_open)
        return;
    worker *owner = self->owner;
    self->is_open = false;
    uv_close((uv_handle_t *)&self->link, NULL);
    if (loss) {
        owner->shared.totals.lost++;
        problem_note(&owner->shared.totals.first_loss, "%s", loss);
    } else if (owner->shared.load->rate_hz > 0 && !self->role.finished) {
        count_unsent(self);
    }
    if (--owner->open_count == 0)
        uv_poll_stop(&owner->alarm);
}

/* A failed write is left for the read to find, which first gets the server's last words. */
static void on_written(uv_write_t *request, int status) {
    client *self = request->handle->data;
    self->is_writing = status < 0;
    client_pump(self, uv_hrtime());
}

/* Queues only what the socket does not take at once: a queued write costs a system call more. */
static void write_pieces(client *self, uv_buf_t *pieces, unsigned count) {
    int taken = uv_try_write((uv_stream_t *)&self->link, pieces, count);
    size_t done = taken > 0 ? (size_t)taken : 0;
    for (; count && done >= pieces->len; count--)
        done -= pieces++->len;
    if (!count)
        return;
    *pieces = (uv_buf_t){.base = pieces->base + done, .len = pieces->len - done};
    self->is_writing = true;
    int error = uv_write(&self->write, (uv_stream_t *)&self->link, pieces, count, on_written);
    if (error)
        client_close(self, uv_strerror(error));
}

static void send_frames(client *self, uint64_t count) {
    assert(count > 0 && count <= PIPELINE_MAX);
    troupe *shared = &self->owner->shared;
    uv_buf_t pieces[PIPELINE_MAX];
    uint64_t now_ns = shared->load->rate_hz > 0 ? 0 : uv_hrtime();
    for (uint64_t i = 0; i < count; i++) {
        self->sent_ns[self->role.frames_sent % PIPELINE_MAX] = now_ns;
        span frame = actor_speak(&self->role, shared->load);
        pieces[i] = (uv_buf_t){.base = (char *)frame.text, .len = frame.size};
        shared->totals.bytes_sent += frame.size;
    }
    write_pieces(self, pieces, (unsigned)count);
}

void client_pump(client *self, uint64_t now_ns) {
    if (!self->is_open || self->is_writing)
        return;
    const plan *load = self->owner->shared.load;
    const actor *role = &self->role;
    uint64_t end_ns = load->end_ns, unanswered = role->frames_sent - role->frames_answered;
    bool is_over = role->finished || now_ns >= end_ns + (load->rate_hz > 0 ? CATCH_UP_NS : 0) ||
                   (now_ns >= end_ns && role->frames_sent >= frames_planned(self, now_ns));
    uint64_t owed = self->frames_due - role->frames_sent, room = load->pipeline - unanswered;
    if (is_over && !unanswered)
        client_close(self, NULL);
    else if (!is_over && !actor_prepare(&self->role, load))
        client_close(self, "out of memory");
    else if (!is_over && owed && room)
        send_frames(self, owed < room ? owed : room);
}

static void hear(client *self, span line, uint64_t now_ns) {
    troupe *shared = &self->owner->shared;
    uint64_t frame = self->role.frames_answered;
    if (frame < self->role.frames_sent && actor_awaits_targets(&self->role)) {
        uint64_t due_ns = shared->load->rate_hz > 0
                              ? plan_due_ns(shared->load, self->role.number, frame)
                              : self->sent_ns[frame % PIPELINE_MAX];
        count_latency(shared, due_ns, now_ns, 1);
        shared->totals.last_reply_ns = now_ns;
    }
    problem trouble;
    trouble.text[0] = '\0';
    if (!actor_hear(&self->role, shared, line, &trouble))
        client_close(self, trouble.text);
}

static void split_lines(client *self, span bytes, uint64_t now_ns) {
    parapet_buffer *partial = &self->partial;
    for (const char *at = bytes.text, *end = at + bytes.size; self->is_open && at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        span piece = {at, (size_t)((newline ? newline : end) - at)};
        at = newline ? newline + 1 : end;
        if ((partial->size || !newline) &&
            (partial->size > REPLY_BYTES_MAX ||
             !parapet_buffer_append(partial, piece.text, piece.size))) {
            client_close(self, "a reply is too long to hold");
        } else if (newline) {
            hear(self, partial->size ? span_of(partial) : piece, now_ns);
            partial->size = 0;
        }
    }
}

static void lend_inbox(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    const client *self = handle->data;
    *buffer = uv_buf_init(self->owner->inbox, sizeof self->owner->inbox);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    client *self = stream->data;
    if (size < 0) {
        client_close(self, size == UV_EOF ? "closed by the server" : uv_strerror((int)size));
        return;
    }
    uint64_t now_ns = self->owner->heard_ns = uv_hrtime();
    self->owner->shared.totals.bytes_received += (size_t)size;
    split_lines(self, (span){buffer->base, (size_t)size}, now_ns);
    client_pump(self, now_ns);
}

void client_start(client *self) {
    self->frames_due = self->owner->shared.load->rate_hz > 0 ? 0 : UINT64_MAX;
    int error = uv_read_start((uv_stream_t *)&self->link, lend_inbox, on_read);
    if (error)
        client_close(self, uv_strerror(error));
    client_pump(self, uv_hrtime());
}
