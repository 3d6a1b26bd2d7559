#include "tools/bench/rival.h"

#include "tools/bench/marks.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static bool read_port(rival *self, uint16_t *port) {
    static const char ready[] = "listening on tcp://127.0.0.1:";
    for (char line[512]; fgets(line, sizeof line, self->process.output);) {
        if (strncmp(line, ready, sizeof ready - 1) == 0) {
            *port = (uint16_t)strtoul(line + sizeof ready - 1, NULL, 10);
            return true;
        }
    }
    return FAIL(self->owner->trouble, "the server \"%s\" did not start", self->name);
}

static bool add_connection(rival *self, uint16_t port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int link = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    FILE *replies = link < 0 ? NULL : fdopen(link, "r");
    if (replies)
        self->connections[self->connection_count++] = replies;
    return (replies && connect(link, (struct sockaddr *)&address, sizeof address) == 0 &&
            setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0) ||
           FAIL(self->owner->trouble, "connecting to \"%s\": %s", self->name, strerror(errno));
}

bool rival_start(rival *self, bench *owner, const char *name, const char *const command[],
                 size_t connections) {
    *self = (rival){.owner = owner, .name = name};
    uint16_t port;
    bool good = child_start(&self->process, owner, command, NULL, true) && read_port(self, &port);
    while (good && self->connection_count < connections)
        good = add_connection(self, port);
    return good;
}

void rival_stop(rival *self) {
    while (self->connection_count)
        fclose(self->connections[--self->connection_count]);
    free(self->line);
    if (self->process.pid > 0) {
        kill(self->process.pid, SIGKILL);
        child_finish(&self->process);
    }
}

static bool send_ticks(rival *self, FILE *connection, const script *ticks, size_t depth) {
    struct iovec parts[SCRIPT_TICKS_MAX];
    size_t bytes = 0;
    for (size_t i = 0; i < depth; i++) {
        const parapet_buffer *tick = &ticks->ticks[self->next_tick++ % ticks->count];
        parts[i] = (struct iovec){tick->data, tick->size};
        bytes += tick->size;
    }
    struct msghdr burst = {.msg_iov = parts, .msg_iovlen = depth};
    ssize_t sent = sendmsg(fileno(connection), &burst, MSG_NOSIGNAL);
    return sent == (ssize_t)bytes || FAIL(self->owner->trouble, "sending to \"%s\": %s", self->name,
                                          sent < 0 ? strerror(errno) : "it hung up");
}

static bool read_reply(rival *self, FILE *connection) {
    ssize_t size = getline(&self->line, &self->line_capacity, connection);
    return (size > 0 && reply_is_targets((span){self->line, size})) ||
           FAIL(self->owner->trouble, "\"%s\" gave no targets: %.300s", self->name,
                size > 0 ? self->line : "it hung up");
}

/* With no `tally`, replies are only read. */
static bool play(rival *self, const script *ticks, size_t depth, marks *tally) {
    size_t first_tick = self->next_tick;
    bool good = true;
    for (size_t i = 0; good && i < self->connection_count; i++)
        good = send_ticks(self, self->connections[i], ticks, depth);
    for (size_t i = 0; good && i < self->connection_count * depth; i++) {
        const parapet_room *room = &ticks->work.rooms[(first_tick + i) % ticks->count];
        good = read_reply(self, self->connections[i / depth]) &&
               (!tally || marks_add(tally, room, (span){self->line, strlen(self->line)}) ||
                FAIL_ANSWER(self->owner, "\"%s\" wrote %.300s", self->name, self->line));
    }
    return good;
}

bool rival_play(rival *self, const script *ticks, size_t depth) {
    return play(self, ticks, depth, NULL);
}

bool rival_check(rival *self, const script *ticks, size_t depth, bool exact) {
    marks tally = {.exact = exact};
    for (self->next_tick = 0; self->next_tick < ticks->count;) {
        if (!play(self, ticks, depth, &tally))
            return false;
    }
    return marks_pass(&tally) || FAIL_ANSWER(self->owner, "the server \"%s\" is wrong on %s",
                                             self->name, ticks->work.shape.name);
}

double rival_cpu_us(const rival *self) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(self->process.pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return NAN;
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}
