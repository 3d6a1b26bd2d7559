/* Reads a hand-written JSON file so that every complaint has the file's name, the place and the
 * cause: "units.json: towers[2].range: expected a number, got a string".
 *
 * After a complaint the getters go on giving values within the bounds asked for, and lists seem to
 * end, so a loader reads all that it wants and looks at the problem once. */
#ifndef TOOLS_GAME_JSON_FILE_H
#define TOOLS_GAME_JSON_FILE_H

#include "tools/common/problem.h"

#include <cJSON.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define JSON_REQUIRED NAN

/* A value and the way to it. A place must not outlive its parent. */
typedef struct json_place {
    cJSON *node; /* NULL if the value is absent or null */
    const struct json_place *parent;
    const char *key; /* the file's path at the root; NULL in a list */
    uint32_t index;
    problem *trouble;
} json_place;

/* The file must hold one object. The root borrows `path`, and is closed even after a failure. */
json_place json_open(const char *path, problem *trouble);
void json_close(json_place *root);

/* The file's bytes with a NUL after them, for the caller to free. NULL on failure. */
char *json_read_text(const char *path, size_t *size, problem *trouble);
bool json_text_is_xml(const char *text);

/* Of the file that the place is in. */
const char *json_path_of(const json_place *place);

void json_complain(const json_place *place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

json_place json_at(const json_place *object, const char *key);

/* Complains of a key that is given twice, or is not one of the comma-separated `known`. */
void json_check_keys(const json_place *object, const char *known);

double json_number(const json_place *object, const char *key, double least, double most,
                   double fallback);
int64_t json_integer(const json_place *object, const char *key, double least, double most,
                     double fallback);
bool json_flag(const json_place *object, const char *key);

/* The text lasts until the file is closed. A NULL `fallback` makes the value required. */
const char *json_text(const json_place *object, const char *key, const char *fallback);
const char *json_as_text(const json_place *place, const char *fallback);

/* Zeroed room for each item of a list that must have from 1 to `most`. NULL after a complaint. */
void *json_allocate_items(const json_place *list, size_t item_bytes, uint32_t most,
                          uint32_t *count);

/* An absent list is an empty one. */
json_place json_first(const json_place *list);
void json_next(json_place *item);
#define JSON_EACH(item, list)                                                                      \
    for (json_place item = json_first(list); (item).node; json_next(&(item)))

#endif
