/* parapet-sim: plays matches to their end with no sockets. */
#include "tools/common/program.h"
#include "tools/game/assets.h"
#include "tools/game/options.h"
#include "tools/sim/batch.h"
#include "tools/sim/summary.h"

#include <stdlib.h>
#include <uv.h>

enum { MATCHES_MAX = 65536, THREADS_MAX = 256 };

typedef struct settings {
    level_choice choice;
    char *engine, *record;
    long long seed;
    int matches, threads;
} settings;

static bool check(const settings *wanted, problem *trouble) {
    if (!wanted->choice.map)
        return FAIL(trouble, "which map? Try --map classic, or see --help");
    if (wanted->record && wanted->threads > 1)
        return FAIL(trouble, "--record writes one file in order, so it takes --threads 1");
    return option_within(trouble, "--matches", wanted->matches, 1, MATCHES_MAX) &&
           option_within(trouble, "--threads", wanted->threads, 1, THREADS_MAX) &&
           option_within(trouble, "--seed", (double)wanted->seed, 0,
                         (double)(MATCH_SEED_MAX - wanted->matches));
}

static void play_on_threads(batch *shares, uint32_t count, problem *trouble) {
    uv_thread_t threads[THREADS_MAX];
    uint32_t started = 1;
    while (started < count && !uv_thread_create(&threads[started], batch_play, &shares[started]))
        started++;
    if (started < count)
        problem_note(trouble, "cannot start %u threads", count);
    else
        batch_play(&shares[0]);
    for (uint32_t i = 0; i < started; i++) {
        if (i > 0)
            uv_thread_join(&threads[i]);
        if (problem_found(&shares[i].trouble))
            problem_note(trouble, "%s", shares[i].trouble.text);
    }
}

static bool share_out(const settings *wanted, const level *stage, match_score *scores,
                      batch *shares, uint32_t count, problem *trouble) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = wanted->matches * i / count, end = wanted->matches * (i + 1) / count;
        shares[i] = (batch){.stage = stage,
                            .engine = engine_named(wanted->engine, trouble),
                            .first_seed = (uint64_t)wanted->seed + first,
                            .count = end - first,
                            .shows_progress = i == 0,
                            .scores = scores + first};
        if (!shares[i].engine)
            return false;
    }
    return true;
}

/* Returns the seconds that it took. */
static double play(const settings *wanted, batch *shares, uint32_t count, problem *trouble) {
    uint64_t start_ns = uv_hrtime();
    tape recording;
    shares[0].recording = wanted->record ? &recording : NULL;
    if (!wanted->record || tape_open(&recording, wanted->record, trouble))
        play_on_threads(shares, count, trouble);
    if (wanted->record)
        tape_close(&recording, trouble);
    shares[0].recording = NULL;
    return (double)(uv_hrtime() - start_ns) / 1e9;
}

static void simulate(program *self, const settings *wanted, const level *stage) {
    problem *trouble = &self->trouble;
    uint32_t count = wanted->threads < wanted->matches ? wanted->threads : wanted->matches;
    match_score *scores = calloc(wanted->matches, sizeof *scores);
    batch *shares = calloc(count, sizeof *shares);
    if (scores && shares ? share_out(wanted, stage, scores, shares, count, trouble)
                         : FAIL_MEMORY(trouble)) {
        outcome played = {stage,        parapet_engine_describe(shares[0].engine)->description,
                          scores,       wanted->matches,
                          wanted->seed, play(wanted, shares, count, trouble)};
        if (!problem_found(trouble) && self->json)
            outcome_print_json(&played, trouble);
        else if (!problem_found(trouble))
            outcome_print(&played);
    }
    for (uint32_t i = 0; shares && i < count && shares[i].engine; i++)
        parapet_engine_destroy(shares[i].engine);
    free(shares);
    free(scores);
}

static int run(program *self, void *context) {
    const settings *wanted = context;
    char shipped[PATH_MAX];
    asset_shipped_folder(shipped);
    level *stage =
        check(wanted, &self->trouble) ? level_load(shipped, &wanted->choice, &self->trouble) : NULL;
    if (stage && matches_fit(stage, wanted->matches, &self->trouble))
        simulate(self, wanted, stage);
    level_destroy(stage);
    return EXIT_GOOD;
}

int main(int argc, const char **argv) {
    settings wanted = {.seed = 1, .matches = 1, .threads = 1};
    struct poptOption options[] = {
        LEVEL_OPTIONS(wanted.choice),
        {"seed", 0, POPT_ARG_LONGLONG, &wanted.seed, 0, "of the first match; the rest count up (1)",
         "N"},
        {"matches", 0, POPT_ARG_INT, &wanted.matches, 0, "how many to play side by side (1)", "N"},
        {"engine", 0, POPT_ARG_STRING, &wanted.engine, 0, "auto, cuda or cpu (auto)", "E"},
        {"threads", 0, POPT_ARG_INT, &wanted.threads, 0, "to share the matches among (1)", "N"},
        {"record", 0, POPT_ARG_STRING, &wanted.record, 0,
         "write a new recording for parapet-replay", "FILE"},
        POPT_TABLEEND};
    program self = {.name = "parapet-sim",
                    .usage = "--map FILE [OPTION...]",
                    .about = "Plays tower-defense matches to their end, with no server.",
                    .examples =
                        "  parapet-sim --map classic\n"
                        "  parapet-sim --map level1.tmj --matches 500 --threads 4 --json\n"
                        "  parapet-sim --map crossing --seed 7 --record match.parapet.zst\n",
                    .options = options};
    return program_main(&self, argc, argv, run, &wanted);
}
