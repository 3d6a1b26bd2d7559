/* The whole server on each engine, and its peer, turn by turn on the same ticks. A scene of one
 * room is one tick at a time; one of many rooms is 64 connections with up to 32 ticks in
 * flight on each. */
#include "tools/bench/rival.h"
#include "tools/bench/table.h"

#include "gpu/sizes.h"

#include <math.h>
#include <stdlib.h>

enum { TURNS = 5, LOBBY_DEPTH = 32, RIVALS_MAX = 4 };

/* A connection is not read while it sends, so the replies in flight must fit its socket. */
enum { TOWERS_IN_FLIGHT = 1024 };

typedef struct race {
    bench *owner;
    table cpu, wall;
    rival rivals[RIVALS_MAX]; /* the peer, if there is one, is last */
    size_t rival_count, own_count, depth;
    script ticks;
} race;

static bool start_rivals(race *self, size_t connections) {
    static const char *const engines[] = {"cpu", "cuda", "auto"};
    bench *owner = self->owner;
    size_t own_count = self->own_count = owner->has_gpu ? sizeof engines / sizeof *engines : 1;
    for (size_t i = 0; i < own_count; i++) {
        const char *command[] = {"parapet-server", "--port", "0", "--engine", engines[i], NULL};
        if (!rival_start(&self->rivals[self->rival_count++], owner, engines[i], command,
                         connections))
            return false;
    }
    const char *command[] = {PEER("server"), NULL};
    return !owner->with_peers || !child_exists(owner, command[0]) ||
           rival_start(&self->rivals[self->rival_count++], owner, "peer", command, connections);
}

/* Gives the microseconds that a tick took. */
static bool take_turn(race *self, rival *player, double *cpu_us, double *wall_us) {
    double cpu_before = rival_cpu_us(player), start = now_us(), ticks = 0;
    do {
        if (!rival_play(player, &self->ticks, self->depth))
            return false;
        ticks += (double)(self->depth * player->connection_count);
    } while (now_us() - start < self->owner->seconds * 1e6 / TURNS);
    *wall_us = (now_us() - start) / ticks;
    *cpu_us = (rival_cpu_us(player) - cpu_before) / ticks;
    return true;
}

static void put_ratios(const table *results, const char *row) {
    double cpu = table_get(results, row, "cpu"), cuda = table_get(results, row, "cuda");
    table_put_number(results, row, "peer / cpu", table_get(results, row, "peer") / cpu);
    table_put_number(results, row, "auto / better",
                     table_get(results, row, "auto") / fmin(cpu, cuda));
}

static bool run_race(race *self, spelling how) {
    size_t players = how == SPELLING_PACKED ? self->own_count : self->rival_count;
    double cpu_us[RIVALS_MAX][TURNS + 1], wall_us[RIVALS_MAX][TURNS + 1];
    bool good = script_spell(&self->ticks, self->owner, how);
    for (size_t i = 0; good && i < players; i++)
        good = rival_check(&self->rivals[i], &self->ticks, self->depth, i < self->own_count);
    for (size_t turn = 0; turn <= TURNS; turn++) { /* the first only warms up */
        for (size_t i = 0; good && i < players; i++)
            good = take_turn(self, &self->rivals[i], &cpu_us[i][turn], &wall_us[i][turn]);
    }
    char row[64];
    snprintf(row, sizeof row, "%s, %s", self->ticks.work.shape.name, spelling_name(how));
    for (size_t i = 0; good && i < players; i++) {
        const char *name = self->rivals[i].name;
        table_put_number(&self->cpu, row, name, timing_of(cpu_us[i] + 1, TURNS).median_us);
        table_put_number(&self->wall, row, name, timing_of(wall_us[i] + 1, TURNS).median_us);
    }
    put_ratios(&self->cpu, row);
    put_ratios(&self->wall, row);
    return good;
}

bool bench_server(bench *owner) {
    unsetenv("PARAPET_TOKEN");
    race self = {.owner = owner};
    self.cpu = table_begin(owner, "server, CPU time a tick");
    self.wall = table_begin(owner, "server, wall time a tick");
    bool good = true;
    for (size_t i = 0; good && i < owner->shape_count; i++) {
        bool many = owner->shapes[i].rooms > 1;
        self.depth =
            many ? lesser(groups_of(owner->shapes[i].towers, TOWERS_IN_FLIGHT), LOBBY_DEPTH) : 1;
        good = script_make(&self.ticks, owner, &owner->shapes[i]) &&
               start_rivals(&self, many ? RIVAL_CONNECTIONS_MAX : 1);
        for (spelling how = SPELLING_TIDY; good && how <= SPELLING_PACKED; how++)
            good = run_race(&self, how);
        while (self.rival_count)
            rival_stop(&self.rivals[--self.rival_count]);
        script_release(&self.ticks);
    }
    table_print(&self.cpu);
    table_print(&self.wall);
    return good;
}
