#include "tools/bot/summary.h"

#include "tools/common/report.h"

#include <inttypes.h>
#include <stdio.h>

static const double bot_lag_ms_max = 5, bot_busy_max = 0.9;

/* One bar of the latency chart. The edges run 1, 2, 5, 10, ... */
typedef struct band {
    unsigned number;
    uint64_t under_ns, count, counted;
} band;

/* Start from zeros. Skips the empty bands before the first count. */
static bool next_band(const histogram *times, band *bar) {
    while (bar->counted < times->count) {
        bar->under_ns = !bar->under_ns ? 1000 : bar->under_ns * (bar->number % 3 == 2 ? 5 : 4) / 2;
        bar->number++;
        bar->count = histogram_count_under(times, bar->under_ns) - bar->counted;
        bar->counted += bar->count;
        if (bar->counted)
            return true;
    }
    return false;
}

static bool bot_was_the_limit(const tally *totals) {
    return totals->busy > bot_busy_max || histogram_ms_at(&totals->lateness, 0.99) > bot_lag_ms_max;
}

static bool missed_threshold(const verdict *run) {
    return histogram_ms_at(&run->result->totals.latency, 0.99) > run->p99_ms_max;
}

bool verdict_passes(const verdict *run) {
    const tally *totals = &run->result->totals;
    return !totals->errors && !totals->differences.count && !totals->lost && !missed_threshold(run);
}

static void print_chart(const histogram *times) {
    static const char full[] = "########################################";
    for (band bar = {0}; next_band(times, &bar);) {
        double share = (double)bar.count / (double)times->count;
        printf("  < %7g ms %-*.*s %7.3f%%\n", (double)bar.under_ns / 1e6, (int)sizeof full - 1,
               (int)ceil(share * (sizeof full - 1)), full, 100 * share);
    }
}

static double stretch_start_s(const timeline *times, unsigned stretch) {
    return (double)(stretch * timeline_stretch_ns(times)) / 1e9;
}

static void print_timeline(const char *name, const timeline *times) {
    static const char heights[] = "_.:-=+*#";
    unsigned worst = timeline_worst(times);
    uint64_t worst_ns = times->worst_ns[worst];
    if (!worst_ns)
        return;
    printf("%-8s worst %.3f ms, for a tick due between %g and %g s\n  |", name,
           (double)worst_ns / 1e6, stretch_start_s(times, worst),
           stretch_start_s(times, worst + 1));
    for (unsigned i = 0; i < times->count; i++)
        putchar(heights[times->worst_ns[i] * (sizeof heights - 1) / (worst_ns + 1)]);
    puts("|");
}

static void print_warnings(const verdict *run) {
    const tally *totals = &run->result->totals;
    if (totals->errors)
        printf("first error: %s\n", totals->first_error.text);
    if (totals->lost)
        printf("first lost connection: %s\n", totals->first_loss.text);
    print_first_difference(&totals->differences);
    if (totals->unsent)
        printf("The rate was not kept: %" PRIu64 " ticks were due but never got their turn.\n",
               totals->unsent);
    if (bot_was_the_limit(totals))
        printf(
            "The bot itself could not keep the rate (a thread was %.0f%% busy; p99 lag %.3g ms), "
            "so these\nfigures understate the server. Give it more --threads or cores.\n",
            100 * totals->busy, histogram_ms_at(&totals->lateness, 0.99));
    if (missed_threshold(run))
        printf("p99 is over --max-p99-ms %g.\n", run->p99_ms_max);
}

void verdict_print(const verdict *run) {
    const tally *totals = &run->result->totals;
    double wall_s = run->result->wall_s;
    printf("load     %u client%s for %.1f s; the server's engine is %s\n", run->load->clients,
           run->load->clients == 1 ? "" : "s", wall_s, run->engine);
    printf("ticks    %" PRIu64 ": %.0f a second, %.1f MB/s out, %.1f MB/s in\n", totals->ticks,
           (double)totals->ticks / wall_s, (double)totals->bytes_sent / wall_s / 1e6,
           (double)totals->bytes_received / wall_s / 1e6);
    if (totals->matches)
        printf("matches  %" PRIu64 " finished, %" PRIu64 " won\n", totals->matches, totals->wins);
    if (run->result->has_hash)
        printf("hash     %016" PRIx64 "\n", run->result->hash);
    printf("faults   %" PRIu64 " errors, %" PRIu64 " lost connections, ", totals->errors,
           totals->lost);
    if (run->load->verify)
        printf("%" PRIu64 " mismatches\n", totals->differences.count);
    else
        printf("answers not checked (--verify)\n");
    printf("latency  p50 %.3f ms, p99 %.3f ms, p99.9 %.3f ms, max %.3f ms\n",
           histogram_ms_at(&totals->latency, 0.5), histogram_ms_at(&totals->latency, 0.99),
           histogram_ms_at(&totals->latency, 0.999), histogram_ms_at(&totals->latency, 1));
    print_chart(&totals->latency);
    print_timeline("by time", &totals->latency_by_due);
    print_timeline("bot lag", &totals->lateness_by_due);
    print_warnings(run);
}

static void report_latency(report *summary, const histogram *times) {
    report_number(summary, summary->root, "p50_ms", histogram_ms_at(times, 0.5));
    report_number(summary, summary->root, "p99_ms", histogram_ms_at(times, 0.99));
    report_number(summary, summary->root, "p999_ms", histogram_ms_at(times, 0.999));
    report_number(summary, summary->root, "max_ms", histogram_ms_at(times, 1));
    cJSON *bands = report_add(summary, summary->root, "distribution", cJSON_CreateArray());
    for (band bar = {0}; next_band(times, &bar);) {
        cJSON *row = report_add(summary, bands, NULL, cJSON_CreateObject());
        report_number(summary, row, "under_ms", (double)bar.under_ns / 1e6);
        report_count(summary, row, "ticks", bar.count);
    }
}

static void report_timeline(report *summary, const char *name, const timeline *times) {
    cJSON *object = report_add(summary, summary->root, name, cJSON_CreateObject());
    report_number(summary, object, "worst_at_s", stretch_start_s(times, timeline_worst(times)));
    report_number(summary, object, "every_s", stretch_start_s(times, 1));
    cJSON *list = report_add(summary, object, "max_ms", cJSON_CreateArray());
    for (unsigned i = 0; i < times->count; i++)
        report_number(summary, list, NULL, (double)times->worst_ns[i] / 1e6);
}

static void report_faults(report *summary, const tally *totals) {
    report_count(summary, summary->root, "errors", totals->errors);
    if (totals->errors)
        report_text(summary, summary->root, "first_error", totals->first_error.text);
    report_count(summary, summary->root, "lost_connections", totals->lost);
    if (totals->lost)
        report_text(summary, summary->root, "first_loss", totals->first_loss.text);
    report_differences(summary, &totals->differences);
}

bool verdict_print_json(const verdict *run, problem *trouble) {
    const tally *totals = &run->result->totals;
    double wall_s = run->result->wall_s;
    report summary = report_begin();
    cJSON *root = summary.root;
    report_flag(&summary, root, "passed", verdict_passes(run));
    report_count(&summary, root, "ticks", totals->ticks);
    report_faults(&summary, totals);
    report_flag(&summary, root, "verified", run->load->verify);
    report_latency(&summary, &totals->latency);
    report_timeline(&summary, "timeline", &totals->latency_by_due);
    report_number(&summary, root, "ticks_per_s", (double)totals->ticks / wall_s);
    report_number(&summary, root, "sent_mb_per_s", (double)totals->bytes_sent / wall_s / 1e6);
    report_number(&summary, root, "wall_s", wall_s);
    report_count(&summary, root, "clients", run->load->clients);
    report_text(&summary, root, "engine", run->engine);
    report_count(&summary, root, "unsent", totals->unsent);
    report_flag(&summary, root, "bot_limited", bot_was_the_limit(totals));
    report_number(&summary, root, "bot_busy", totals->busy);
    report_number(&summary, root, "bot_lag_p99_ms", histogram_ms_at(&totals->lateness, 0.99));
    report_timeline(&summary, "bot_lag_timeline", &totals->lateness_by_due);
    if (run->load->stage) {
        report_count(&summary, root, "matches", totals->matches);
        report_count(&summary, root, "wins", totals->wins);
    }
    if (run->result->has_hash)
        report_hash(&summary, root, "hash", run->result->hash);
    return report_print(&summary, trouble);
}
