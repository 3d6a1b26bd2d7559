#include "tools/common/reply.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Walks a JSON object or list. */
typedef struct walk {
    const char *at, *end;
    char before_next, closing;
    bool broken;
} walk;

typedef struct entry {
    span whole, tower, critter;
    float distance;
    bool locked;
} entry;

static bool same(span a, span b) {
    return a.size == b.size && (!a.size || memcmp(a.text, b.text, a.size) == 0);
}

bool span_says(span value, const char *text) {
    return same(value, (span){text, strlen(text)});
}

static bool take(walk *cursor, char wanted) {
    while (cursor->at < cursor->end && *cursor->at && (unsigned char)*cursor->at <= ' ')
        cursor->at++;
    bool found = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += found;
    return found;
}

static span take_value(walk *cursor) {
    take(cursor, ' ');
    const char *start = cursor->at, *at = start;
    bool quoted = false;
    size_t depth = 0;
    for (; at < cursor->end; at++) {
        if (quoted && *at == '\\' && at + 1 < cursor->end)
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (*at == '{' || *at == '[')
            depth++;
        else if (*at == '}' || *at == ']' ? !depth
                                          : !depth && (*at == ',' || *at == ':' || *at <= ' '))
            break;
        else if (*at == '}' || *at == ']')
            depth--;
    }
    /* Something follows every value inside a reply, so strtod always finds a place to stop. */
    cursor->broken |= at == start || at == cursor->end;
    cursor->at = at;
    return (span){start, (size_t)(at - start)};
}

static walk walk_into(span value, const char brackets[2]) {
    walk cursor = {value.text, value.size ? value.text + value.size : value.text, 0, brackets[1],
                   false};
    cursor.broken = !value.size || !take(&cursor, brackets[0]);
    return cursor;
}

static bool next_item(walk *cursor, span *item) {
    if (cursor->broken || !cursor->closing)
        return false;
    if (take(cursor, cursor->closing)) {
        cursor->closing = 0;
        return false;
    }
    cursor->broken = cursor->before_next && !take(cursor, cursor->before_next);
    cursor->before_next = ',';
    *item = take_value(cursor);
    return !cursor->broken;
}

static bool next_member(walk *cursor, span *key, span *value) {
    if (!next_item(cursor, key))
        return false;
    cursor->broken = !take(cursor, ':');
    *value = take_value(cursor);
    return !cursor->broken;
}

bool reply_read(span line, reply *read) {
    *read = (reply){0};
    walk cursor = walk_into(line, "{}");
    for (span key, value; next_member(&cursor, &key, &value);) {
        span *field = span_says(key, "\"type\"")          ? &read->type
                      : span_says(key, "\"room\"")        ? &read->room
                      : span_says(key, "\"tick\"")        ? &read->tick
                      : span_says(key, "\"assignments\"") ? &read->assignments
                      : span_says(key, "\"code\"")        ? &read->code
                      : span_says(key, "\"message\"")     ? &read->message
                      : span_says(key, "\"fatal\"")       ? &read->fatal
                      : span_says(key, "\"engine\"")      ? &read->engine
                                                          : &key;
        *field = value;
    }
    return !cursor.broken;
}

bool reply_is_targets(span line) {
    static const char opening[] = "{\"type\":\"targets\",";
    reply read;
    return (line.size >= sizeof opening && memcmp(line.text, opening, sizeof opening - 1) == 0) ||
           (reply_read(line, &read) && span_says(read.type, "\"targets\""));
}

bool reply_is_error(span line, problem *trouble) {
    reply read;
    if (!reply_read(line, &read) || !read.type.size)
        problem_note(trouble, "not a Parapet reply: %.*s", line.size < 80 ? (int)line.size : 80,
                     line.text);
    else if (span_says(read.type, "\"error\""))
        problem_note(trouble, "error %.*s: %.*s", SPAN(read.code), SPAN(read.message));
    else
        return false;
    return true;
}

static bool next_entry(walk *list, entry *read) {
    *read = (entry){.distance = NAN};
    if (!next_item(list, &read->whole))
        return false;
    walk cursor = walk_into(read->whole, "{}");
    for (span key, value; next_member(&cursor, &key, &value);) {
        if (span_says(key, "\"tower\""))
            read->tower = value;
        else if (span_says(key, "\"critter\""))
            read->critter = value;
        else if (span_says(key, "\"distance\""))
            read->distance = (float)strtod(value.text, NULL);
        else if (span_says(key, "\"locked\""))
            read->locked = span_says(value, "true");
    }
    list->broken = cursor.broken || !read->tower.size || !read->critter.size;
    return !list->broken;
}

bool reply_assignments(span line, parapet_buffer *list) {
    list->size = 0;
    reply read;
    if (!reply_read(line, &read))
        return false;
    walk cursor = walk_into(read.assignments, "[]");
    for (entry item; next_entry(&cursor, &item);) {
        assignment given = {strtoll(item.tower.text, NULL, 10),
                            strtoll(item.critter.text, NULL, 10), item.distance, item.locked};
        if (!parapet_buffer_append(list, &given, sizeof given))
            return false;
    }
    return !cursor.broken;
}

/* An absent label comes after all others. */
static int order_labels(span a, span b) {
    if (!a.size || !b.size || same(a, b))
        return !a.size - !b.size;
    if (*a.text != '"' && *b.text != '"')
        return strtoll(a.text, NULL, 10) < strtoll(b.text, NULL, 10) ? -1 : 1;
    int order = memcmp(a.text, b.text, (a.size < b.size ? a.size : b.size) - 1);
    return order ? order : a.size < b.size ? -1 : 1;
}

static void copy_value(char *to, size_t size, span value) {
    snprintf(to, size, "%.*s", value.size < size ? (int)value.size : 0,
             value.size ? value.text : "");
    make_printable(to);
}

static void note(reply_differences *differences, const reply *about, span tower, span expected,
                 span got) {
    static const span nothing = {"no target", 9};
    if (problem_found(&differences->detail))
        return;
    copy_value(differences->room, sizeof differences->room, about->room);
    copy_value(differences->tick, sizeof differences->tick, about->tick);
    copy_value(differences->tower, sizeof differences->tower, tower);
    expected = expected.size ? expected : nothing;
    got = got.size ? got : nothing;
    problem_note(&differences->detail, "expected %.*s, got %.*s", SPAN(expected), SPAN(got));
}

/* Both lists are in tower order, so a tower that one lacks puts nothing else out of step. */
static bool compare_assignments(const reply *expected, const reply *got,
                                reply_differences *differences) {
    walk left = walk_into(expected->assignments, "[]"), right = walk_into(got->assignments, "[]");
    entry a, b;
    bool has_a = next_entry(&left, &a), has_b = next_entry(&right, &b), agree = true;
    while ((has_a || has_b) && !left.broken && !right.broken) {
        int order = order_labels(a.tower, b.tower);
        bool same_pair = order == 0 && same(a.critter, b.critter);
        double error = same_pair ? fabs((double)a.distance - b.distance) : 0;
        if (error > differences->distance_error_max)
            differences->distance_error_max = error;
        if (!same_pair || a.distance != b.distance || a.locked != b.locked) {
            note(differences, expected, order <= 0 ? a.tower : b.tower,
                 order <= 0 ? a.whole : (span){0}, order >= 0 ? b.whole : (span){0});
            agree = false;
        }
        has_a = order <= 0 ? next_entry(&left, &a) : has_a;
        has_b = order >= 0 ? next_entry(&right, &b) : has_b;
    }
    return agree && !left.broken && !right.broken;
}

static span without_newline(span line) {
    while (line.size && (line.text[line.size - 1] == '\n' || line.text[line.size - 1] == '\r'))
        line.size--;
    return line;
}

bool reply_compare(span expected, span got, reply_differences *differences) {
    expected = without_newline(expected);
    got = without_newline(got);
    if (same(expected, got))
        return true;
    reply a, b;
    if (reply_read(expected, &a) && reply_read(got, &b) && same(a.type, b.type) &&
        same(a.room, b.room) && same(a.tick, b.tick) &&
        (span_says(a.type, "\"left\"") || compare_assignments(&a, &b, differences)))
        return true;
    expected.size = expected.size < 200 ? expected.size : 200;
    note(differences, &a, (span){0}, expected, got);
    differences->count++;
    return false;
}
