/* The one JSON object that --json prints. A failed allocation shows when it is printed. */
#ifndef TOOLS_COMMON_REPORT_H
#define TOOLS_COMMON_REPORT_H

#include "tools/common/reply.h"

#include <cJSON.h>

typedef struct report {
    cJSON *root;
    bool incomplete;
} report;

report report_begin(void);

/* Adds `item` to an object or, with a NULL key, to a list. Returns it, or NULL on failure. */
cJSON *report_add(report *summary, cJSON *parent, const char *key, cJSON *item);

/* Counts are exact, where cJSON's numbers would round. Hashes are 16 hexadecimal digits. */
void report_count(report *summary, cJSON *parent, const char *key, uint64_t count);
void report_hash(report *summary, cJSON *parent, const char *key, uint64_t hash);
void report_number(report *summary, cJSON *parent, const char *key, double number);
void report_flag(report *summary, cJSON *parent, const char *key, bool flag);
void report_text(report *summary, cJSON *parent, const char *key, const char *text);

/* Adds `mismatches`, `max_distance_error` and `first_difference`; or prints them for people. */
void report_differences(report *summary, const reply_differences *differences);
void print_first_difference(const reply_differences *differences);

/* Prints the object on one line, and frees it. */
bool report_print(report *summary, problem *trouble);

#endif
