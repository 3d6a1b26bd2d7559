#include "tools/sim/summary.h"

#include "tools/common/report.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct totals {
    uint64_t wins, ticks, kills, most_critters, hash, leaks[WAVES_MAX];
    double mean_lives, game_s, all_damage, damage[UNIT_KINDS_MAX];
} totals;

static totals add_up(const outcome *played) {
    totals sum = {0};
    for (const match_score *score = played->scores; score < played->scores + played->count;
         score++) {
        sum.wins += score->won;
        sum.ticks += score->steps;
        sum.kills += score->kills;
        sum.mean_lives += (double)score->lives;
        sum.hash = match_hash_add(sum.hash, score->hash);
        if (sum.most_critters < score->most_critters)
            sum.most_critters = score->most_critters;
        for (uint32_t i = 0; i < played->stage->script.count; i++)
            sum.leaks[i] += score->leaks[i];
        for (uint32_t i = 0; i < played->stage->table.tower_names.count; i++) {
            sum.damage[i] += score->damage[i];
            sum.all_damage += score->damage[i];
        }
    }
    sum.mean_lives /= played->count;
    sum.game_s = (double)sum.ticks / STEPS_PER_SECOND;
    return sum;
}

static void print_damage(const unit_names *kinds, const totals *sum) {
    for (uint32_t i = 0; i < kinds->count; i++) {
        char name[UNIT_NAME_BYTES];
        snprintf(name, sizeof name, "%s", kinds->names[i]);
        make_printable(name);
        printf("%-9s%-12s %12.0f %4.0f%%\n", i ? "" : "damage", name, sum->damage[i],
               sum->all_damage > 0 ? 100 * sum->damage[i] / sum->all_damage : 0);
    }
}

void outcome_print(const outcome *played) {
    const level *stage = played->stage;
    totals sum = add_up(played);
    printf("map      %u path%s, %u tower slots%s\n", stage->terrain.path_count,
           stage->terrain.path_count == 1 ? "" : "s", stage->terrain.slot_count,
           stage->terrain.slots_are_drawn ? "" : " (none drawn, so put beside the paths)");
    printf("wins     %" PRIu64 " of %u, from seed %" PRIu64 "\n", sum.wins, played->count,
           played->first_seed);
    printf("lives    %.6g of %" PRId64 " left%s\n", sum.mean_lives, stage->script.lives,
           played->count > 1 ? ", on average" : "");
    printf("critters %" PRIu64 " killed, at most %" PRIu64 " on a map at once\n", sum.kills,
           sum.most_critters);
    printf("leaks    by wave:");
    for (uint32_t i = 0; i < stage->script.count; i++)
        printf(" %" PRIu64, sum.leaks[i]);
    printf("\n");
    print_damage(&stage->table.tower_names, &sum);
    printf("speed    %.0f s of play in %.3f s: %.0f times real time\n", sum.game_s, played->wall_s,
           sum.game_s / played->wall_s);
    printf("engine   %s\nhash     %016" PRIx64 "\n", played->engine, sum.hash);
}

static void report_matches(report *summary, const outcome *played) {
    cJSON *list = report_add(summary, summary->root, "results", cJSON_CreateArray());
    for (uint32_t i = 0; i < played->count; i++) {
        const match_score *score = &played->scores[i];
        cJSON *row = report_add(summary, list, NULL, cJSON_CreateObject());
        report_count(summary, row, "seed", played->first_seed + i);
        report_flag(summary, row, "won", score->won);
        report_count(summary, row, "lives", (uint64_t)score->lives);
        report_count(summary, row, "towers", score->towers);
        report_count(summary, row, "ticks", score->steps);
        report_hash(summary, row, "hash", match_hash_add(0, score->hash));
    }
}

bool outcome_print_json(const outcome *played, problem *trouble) {
    const level *stage = played->stage;
    totals sum = add_up(played);
    report summary = report_begin();
    cJSON *root = summary.root;
    report_count(&summary, root, "matches", played->count);
    report_count(&summary, root, "wins", sum.wins);
    report_number(&summary, root, "lives", sum.mean_lives);
    report_hash(&summary, root, "hash", sum.hash);
    report_count(&summary, root, "ticks", sum.ticks);
    report_count(&summary, root, "kills", sum.kills);
    report_count(&summary, root, "most_critters", sum.most_critters);
    cJSON *leaks = report_add(&summary, root, "leaks", cJSON_CreateArray());
    for (uint32_t i = 0; i < stage->script.count; i++)
        report_count(&summary, leaks, NULL, sum.leaks[i]);
    cJSON *damage = report_add(&summary, root, "damage", cJSON_CreateObject());
    for (uint32_t i = 0; i < stage->table.tower_names.count; i++)
        report_number(&summary, damage, stage->table.tower_names.names[i], sum.damage[i]);
    report_count(&summary, root, "paths", stage->terrain.path_count);
    report_count(&summary, root, "slots", stage->terrain.slot_count);
    report_text(&summary, root, "engine", played->engine);
    report_number(&summary, root, "game_s", sum.game_s);
    report_number(&summary, root, "wall_s", played->wall_s);
    report_number(&summary, root, "times_real_time", sum.game_s / played->wall_s);
    report_matches(&summary, played);
    return report_print(&summary, trouble);
}
