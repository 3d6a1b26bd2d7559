#include "tools/replay/explain.h"

#include "gpu/rule.h"
#include "protocol/read/field.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHORTLIST_MAX = 5, EXPLANATIONS_MAX = 64, REASON_BYTES = PARAPET_LABEL_JSON_BYTES + 160 };

typedef struct candidate {
    uint32_t place;
    parapet_verdict verdict;
} candidate;

typedef struct shortlist {
    candidate best[SHORTLIST_MAX + 1];
    uint32_t shown, count;
} shortlist;

typedef struct inquiry {
    question *asked;
    const parapet_job *job;
    rule_tower tower;
    candidate chosen[PARAPET_SHOTS_MAX];
    uint32_t chosen_count, locked_count;
    shortlist losers, ineligible;
    cJSON *rows;
} inquiry;

typedef struct label_text {
    char json[PARAPET_LABEL_JSON_BYTES];
} label_text;

bool question_read(question *asked, const char *text, problem *trouble) {
    char *colon;
    asked->tick = strtoull(text, &colon, 10);
    asked->tower = colon + (*colon == ':');
    return (isdigit((unsigned char)*text) && *colon == ':' && *asked->tower) ||
           FAIL(trouble, "--explain %s: expected TICK:TOWER, such as 120:3", text);
}

static label_text label_at(const parapet_table *table, uint32_t place) {
    parapet_label label;
    label_text text;
    parapet_labels_get(&table->ids, place, &label);
    parapet_label_format(&label, text.json);
    return text;
}

static bool is_called(const parapet_label *label, const char *name) {
    char json[PARAPET_LABEL_JSON_BYTES];
    parapet_label_format(label, json);
    return strcmp(json, name) == 0 ||
           (label->size && label->size == strlen(name) && !memcmp(label->text, name, label->size));
}

static bool ranks_before(const candidate *a, const candidate *b) {
    return rank_before(a->verdict.rank, b->verdict.rank);
}

static bool is_nearer(const candidate *a, const candidate *b) {
    return a->verdict.distance < b->verdict.distance;
}

static void offer(shortlist *list, candidate newcomer,
                  bool before(const candidate *, const candidate *)) {
    uint32_t at = list->shown;
    for (; at > 0 && before(&newcomer, &list->best[at - 1]); at--)
        list->best[at] = list->best[at - 1];
    list->best[at] = newcomer;
    list->shown += list->shown < SHORTLIST_MAX;
    list->count++;
}

static void gather(inquiry *about, uint32_t tower) {
    const parapet_room *room = &about->job->room;
    const parapet_hit *hits = room->hits + (size_t)tower * room->hits_per_tower;
    for (uint32_t i = 0; i < room->hits_per_tower && hits[i].critter != PARAPET_NO_CRITTER; i++)
        about->chosen[about->chosen_count++] =
            (candidate){hits[i].critter, parapet_judge(room, tower, hits[i].critter)};
    about->locked_count = about->job->targets.locked ? about->job->targets.locked[tower] : 0;
    for (uint32_t place = 0; place < room->critters.count; place++) {
        candidate other = {place, parapet_judge(room, tower, place)};
        bool is_chosen = false;
        for (uint32_t i = 0; i < about->chosen_count; i++)
            is_chosen |= about->chosen[i].place == place;
        if (other.verdict.eligibility != PARAPET_ELIGIBLE)
            offer(&about->ineligible, other, is_nearer);
        else if (!is_chosen)
            offer(&about->losers, other, ranks_before);
    }
}

static rule_critter critter_of(const inquiry *about, const candidate *one) {
    return rule_critter_at(&about->job->room.critters, one->place, one->place, false);
}

/* Names the first part of the rank in which the two differ. */
static void compare(const inquiry *about, const char *verb, const candidate *one,
                    const candidate *rival, char reason[REASON_BYTES]) {
    rule_critter a = critter_of(about, one), b = critter_of(about, rival);
    parapet_rank mine = one->verdict.rank, theirs = rival->verdict.rank;
    double near = rank_distance_sq(&about->tower, mine),
           far = rank_distance_sq(&about->tower, theirs);
    int used = snprintf(reason, REASON_BYTES, "%s %s on ", verb,
                        label_at(&about->job->message->critters.table, rival->place).json);
    char *rest = reason + used;
    size_t room = REASON_BYTES - (size_t)used;
    bool by_score = rank_score(mine) != rank_score(theirs);
    if (a.priority != b.priority)
        snprintf(rest, room, "priority: %d against %d", a.priority, b.priority);
    else if (by_score && rule_scores_hp(about->tower.policy))
        snprintf(rest, room, "hp: %.7g against %.7g", a.hp, b.hp);
    else if (by_score && rule_scores_progress(about->tower.policy))
        snprintf(rest, room, "progress: %.7g against %.7g", a.progress, b.progress);
    else if (by_score)
        snprintf(rest, room, "this tick's random draw");
    else if (near != far)
        snprintf(rest, room, "distance: %.7g against %.7g", sqrt(near), sqrt(far));
    else
        snprintf(rest, room, "id: all else is equal, and the lower id wins");
}

static void say_why_not(const inquiry *about, const candidate *one, char reason[REASON_BYTES]) {
    rule_critter critter = critter_of(about, one);
    const rule_tower *tower = &about->tower;
    if (one->verdict.eligibility == PARAPET_DEAD)
        snprintf(reason, REASON_BYTES, "dead: hp is %.7g", critter.hp);
    else if (one->verdict.eligibility == PARAPET_WRONG_LAYER)
        snprintf(reason, REASON_BYTES, "wrong layer: layers 0x%x, mask 0x%x", critter.layers,
                 tower->mask);
    else if (one->verdict.eligibility == PARAPET_TOO_CLOSE)
        snprintf(reason, REASON_BYTES, "too close: min_range is %.7g", tower->min_range);
    else
        snprintf(reason, REASON_BYTES, "out of range: range %.7g and radius %.7g", tower->range,
                 critter.radius);
}

static void show(const inquiry *about, const candidate *one, const char *outcome,
                 const char *reason) {
    label_text critter = label_at(&about->job->message->critters.table, one->place);
    report *summary = about->asked->summary;
    if (!summary) {
        printf("  %-9s %-10.6g %-13s %s\n", critter.json, one->verdict.distance, outcome, reason);
        return;
    }
    cJSON *row = report_add(summary, about->rows, NULL, cJSON_CreateObject());
    report_add(summary, row, "critter", cJSON_CreateRaw(critter.json));
    report_number(summary, row, "distance", one->verdict.distance);
    report_text(summary, row, "outcome", outcome);
    report_text(summary, row, "reason", reason);
}

static void show_candidates(const inquiry *about) {
    char reason[REASON_BYTES];
    for (uint32_t i = 0; i < about->chosen_count; i++) {
        const char *plain = i < about->locked_count ? "kept by its lock"
                            : !about->losers.count  ? "no other is eligible"
                                                    : NULL;
        if (!plain)
            compare(about, "beats", &about->chosen[i], &about->losers.best[0], reason);
        show(about, &about->chosen[i], "won", plain ? plain : reason);
    }
    for (uint32_t i = 0; i < about->losers.shown; i++) {
        const char *plain = !about->chosen_count                         ? "the tower has no shots"
                            : about->chosen_count == about->locked_count ? "a lock holds every shot"
                                                                         : NULL;
        if (!plain)
            compare(about, "loses to", &about->losers.best[i],
                    &about->chosen[about->chosen_count - 1], reason);
        show(about, &about->losers.best[i], "lost", plain ? plain : reason);
    }
    for (uint32_t i = 0; i < about->ineligible.shown; i++) {
        say_why_not(about, &about->ineligible.best[i], reason);
        show(about, &about->ineligible.best[i], "not eligible", reason);
    }
}

static void show_tower(inquiry *about, uint32_t place) {
    const parapet_job *job = about->job;
    const rule_tower *tower = &about->tower;
    label_text room, id = label_at(&job->towers.table, place);
    parapet_label_format(&job->message->room, room.json);
    uint32_t eligible = about->chosen_count + about->losers.count;
    report *summary = about->asked->summary;
    if (!summary) {
        printf("room %s, tick %" PRIu64 ", tower %s at (%g, %g, %g)\n", room.json, job->room.tick,
               id.json, tower->x, tower->y, tower->z);
        printf("  policy %s, range %g to %g, shots %u%s; %u of %u critters are eligible\n",
               parapet_policy_name(tower->policy), tower->min_range, tower->range, tower->shots,
               job->towers.lock && job->towers.lock[place] ? ", lock" : "", eligible,
               job->room.critters.count);
        printf("  %-9s %-10s %-13s %s\n", "critter", "distance", "outcome", "reason");
        return;
    }
    cJSON *entry = report_add(summary, about->asked->explanations, NULL, cJSON_CreateObject());
    report_add(summary, entry, "room", cJSON_CreateRaw(room.json));
    report_count(summary, entry, "tick", job->room.tick);
    report_add(summary, entry, "tower", cJSON_CreateRaw(id.json));
    report_text(summary, entry, "policy", parapet_policy_name(tower->policy));
    report_count(summary, entry, "critters", job->room.critters.count);
    report_count(summary, entry, "eligible", eligible);
    about->rows = report_add(summary, entry, "candidates", cJSON_CreateArray());
}

void question_consider(void *context, const parapet_job *job, const char *line, size_t line_size) {
    (void)line, (void)line_size;
    question *asked = context;
    if (job->message->type != PARAPET_MESSAGE_TICK || job->room.tick != asked->tick ||
        (asked->room && !is_called(&job->message->room, asked->room)))
        return;
    asked->tick_seen = true;
    for (uint32_t place = 0; place < job->room.towers.count; place++) {
        parapet_label id;
        parapet_labels_get(&job->towers.table.ids, place, &id);
        if (!is_called(&id, asked->tower) || ++asked->answers > EXPLANATIONS_MAX)
            continue;
        inquiry about = {asked, job, .tower = rule_tower_at(&job->room, place, false)};
        gather(&about, place);
        show_tower(&about, place);
        show_candidates(&about);
    }
}

bool question_was_answered(const question *asked, problem *trouble) {
    if (asked->answers > EXPLANATIONS_MAX)
        fprintf(stderr,
                "%" PRIu64 " ticks match, and the first %d are explained; narrow with --room\n",
                asked->answers, EXPLANATIONS_MAX);
    if (!asked->tick_seen)
        return FAIL(trouble, "--explain: there is no tick %" PRIu64 "%s", asked->tick,
                    asked->room ? " in that room" : "");
    return asked->answers ||
           FAIL(trouble, "--explain: tick %" PRIu64 " has no tower %s", asked->tick, asked->tower);
}
