/* The load to put on a server, and the tally of what came of it. */
#ifndef TOOLS_BOT_PLAN_H
#define TOOLS_BOT_PLAN_H

#include "tools/bot/histogram.h"
#include "tools/bot/reel.h"
#include "tools/bot/timeline.h"
#include "tools/game/match.h"

#include <stdatomic.h>

enum { PIPELINE_MAX = 64 };

/* Shared by all threads. Only `end_ns` changes once they run. */
typedef struct plan {
    const level *stage; /* either this, */
    const reel *film;   /* or this */
    const char *room;   /* for matches */
    uint32_t clients, ticks_per_frame;
    uint32_t pipeline; /* frames that one client may have unanswered */
    uint64_t seed;
    double rate_hz; /* 0 is as fast as the server answers */
    bool packed, verify, once;
    uint64_t start_ns, timeout_ns;
    _Atomic uint64_t end_ns; /* no frame is due from then on */
} plan;

/* Client i's frames are due i / clients of a period after client 0's, so the load is even. */
static inline uint64_t plan_due_ns(const plan *load, uint32_t client, uint64_t frame) {
    double periods = (double)frame + (double)client / load->clients;
    return load->start_ns + (uint64_t)(periods / load->rate_hz * 1e9);
}

/* All zeros is empty. */
typedef struct tally {
    uint64_t ticks, errors, lost, matches, wins, bytes_sent, bytes_received;
    uint64_t unsent; /* ticks that were due, but never got their turn */
    uint64_t last_reply_ns;
    double busy;        /* the share of its time that the busiest thread worked */
    histogram latency;  /* from when a tick was due to its reply */
    histogram lateness; /* from when a frame was due to when the bot got round to it */
    timeline latency_by_due, lateness_by_due;
    reply_differences differences;
    problem first_error, first_loss;
} tally;

#endif
