#include "tools/common/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

report report_begin(void) {
    return (report){.root = cJSON_CreateObject()};
}

cJSON *report_add(report *summary, cJSON *parent, const char *key, cJSON *item) {
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    summary->incomplete = true;
    return NULL;
}

void report_count(report *summary, cJSON *parent, const char *key, uint64_t count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    report_add(summary, parent, key, cJSON_CreateRaw(digits));
}

void report_hash(report *summary, cJSON *parent, const char *key, uint64_t hash) {
    char digits[24];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    report_text(summary, parent, key, digits);
}

void report_number(report *summary, cJSON *parent, const char *key, double number) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.9g", number);
    report_add(summary, parent, key, cJSON_CreateRaw(isfinite(number) ? digits : "null"));
}

void report_flag(report *summary, cJSON *parent, const char *key, bool flag) {
    report_add(summary, parent, key, cJSON_CreateBool(flag));
}

void report_text(report *summary, cJSON *parent, const char *key, const char *text) {
    report_add(summary, parent, key, cJSON_CreateString(text));
}

/* A label goes in as it was written, unless a damaged reply made it no JSON at all. */
static void report_value(report *summary, cJSON *parent, const char *key, const char *json) {
    cJSON *parsed = cJSON_ParseWithOpts(json, NULL, true);
    report_add(summary, parent, key, cJSON_CreateRaw(parsed ? json : "null"));
    cJSON_Delete(parsed);
}

void report_differences(report *summary, const reply_differences *differences) {
    report_count(summary, summary->root, "mismatches", differences->count);
    report_number(summary, summary->root, "max_distance_error", differences->distance_error_max);
    cJSON *first = report_add(summary, summary->root, "first_difference",
                              differences->count ? cJSON_CreateObject() : cJSON_CreateNull());
    if (!differences->count)
        return;
    report_value(summary, first, "room", differences->room);
    report_value(summary, first, "tick", differences->tick);
    report_value(summary, first, "tower", differences->tower);
    report_text(summary, first, "detail", differences->detail.text);
}

void print_first_difference(const reply_differences *differences) {
    if (!differences->count)
        return;
    printf("first difference: room %s%s%s%s%s\n  %s\n", differences->room,
           *differences->tick ? ", tick " : "", differences->tick,
           *differences->tower ? ", tower " : "", differences->tower, differences->detail.text);
}

bool report_print(report *summary, problem *trouble) {
    char *text = summary->incomplete ? NULL : cJSON_PrintUnformatted(summary->root);
    cJSON_Delete(summary->root);
    if (!text)
        return FAIL_MEMORY(trouble);
    puts(text);
    cJSON_free(text);
    return true;
}
