#include "tools/game/json_file.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_BYTES_MAX = 64 << 20 };

/* Untouched pages of the allocation cost nothing. */
char *json_read_text(const char *path, size_t *size, problem *trouble) {
    FILE *file = fopen(path, "rb");
    char *text = file ? malloc(FILE_BYTES_MAX + 1) : NULL;
    *size = text ? fread(text, 1, FILE_BYTES_MAX + 1, file) : 0;
    if (!text || ferror(file))
        problem_note(trouble, "%s: %s", path, strerror(errno));
    else if (*size > FILE_BYTES_MAX)
        problem_note(trouble, "%s: larger than the limit of %d MiB", path, FILE_BYTES_MAX >> 20);
    else
        text[*size] = '\0';
    if (file)
        fclose(file);
    if (!problem_found(trouble))
        return text;
    free(text);
    return NULL;
}

static char first_character(const char *text) {
    return text[strspn(text, "\xEF\xBB\xBF \t\r\n")];
}

bool json_text_is_xml(const char *text) {
    return first_character(text) == '<';
}

static const char *syntax_cause(const char *text, size_t size, const char *stop) {
    if (memchr(text, '\0', size))
        return "not UTF-8 text; if it is UTF-16, save it as UTF-8";
    if (json_text_is_xml(text))
        return "XML, not JSON; in Tiled choose File > Export As > JSON map files (*.tmj), or run "
               "tiled --export-map json MAP.tmx MAP.tmj";
    if (!first_character(text))
        return "the file is empty";
    return *stop ? "not valid JSON here; look for a missing or extra comma, quote or bracket, or a "
                   "comment"
                 : "the JSON ends before its closing brace, or has a comma just before that brace";
}

static void complain_of_syntax(const json_place *root, const char *text, size_t size,
                               const char *stop) {
    size_t line = 1, column = 1;
    for (const char *at = text; at < stop; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    json_complain(root, "line %zu, column %zu: %s", line, column, syntax_cause(text, size, stop));
}

static const char *kind_of(const cJSON *node) {
    if (!node || cJSON_IsNull(node))
        return "nothing";
    if (cJSON_IsBool(node))
        return "true or false";
    if (cJSON_IsNumber(node))
        return "a number";
    if (cJSON_IsString(node))
        return "a string";
    return cJSON_IsArray(node) ? "a list" : "an object";
}

static bool expect(const json_place *place, bool matches, const char *kind) {
    if (!matches)
        json_complain(place, "expected %s, got %s", kind, kind_of(place->node));
    return matches;
}

json_place json_open(const char *path, problem *trouble) {
    json_place root = {.key = path, .trouble = trouble};
    size_t size;
    char *text = json_read_text(path, &size, trouble);
    if (!text)
        return root;
    const char *stop = text;
    root.node = cJSON_ParseWithLengthOpts(text, size + 1, &stop, true);
    if (root.node)
        expect(&root, cJSON_IsObject(root.node), "an object");
    else
        complain_of_syntax(&root, text, size, stop);
    free(text);
    return root;
}

void json_close(json_place *root) {
    cJSON_Delete(root->node);
    root->node = NULL;
}

const char *json_path_of(const json_place *place) {
    return place->parent ? json_path_of(place->parent) : place->key;
}

static void spell_place(const json_place *place, char *text, size_t size) {
    if (!place->parent)
        return;
    spell_place(place->parent, text, size);
    size_t used = strlen(text);
    if (place->key)
        snprintf(text + used, size - used, "%s%s", used ? "." : ": ", place->key);
    else
        snprintf(text + used, size - used, "[%u]", place->index);
}

void json_complain(const json_place *place, const char *format, ...) {
    char way[192] = "", cause[448];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    spell_place(place, way, sizeof way);
    problem_note(place->trouble, "%s%s: %s", json_path_of(place), way, cause);
}

json_place json_at(const json_place *object, const char *key) {
    json_place place = {.parent = object, .key = key, .trouble = object->trouble};
    if (object->node && expect(object, cJSON_IsObject(object->node), "an object"))
        place.node = cJSON_GetObjectItemCaseSensitive(object->node, key);
    if (cJSON_IsNull(place.node))
        place.node = NULL;
    return place;
}

static bool is_listed(const char *key, const char *list) {
    while (*list) {
        size_t length = strcspn(list, ",");
        if (strlen(key) == length && memcmp(key, list, length) == 0)
            return true;
        list += length + strspn(list + length, ", ");
    }
    return false;
}

void json_check_keys(const json_place *object, const char *known) {
    if (!cJSON_IsObject(object->node))
        return;
    for (const cJSON *member = object->node->child; member && !problem_found(object->trouble);
         member = member->next) {
        json_place place = json_at(object, member->string);
        if (!is_listed(member->string, known))
            json_complain(&place, "unknown key; the keys here are %s", known);
        else if (cJSON_GetObjectItemCaseSensitive(object->node, member->string) != member)
            json_complain(&place, "given twice");
    }
}

double json_number(const json_place *object, const char *key, double least, double most,
                   double fallback) {
    json_place place = json_at(object, key);
    if (!place.node && !isnan(fallback))
        return fallback;
    if (!expect(&place, cJSON_IsNumber(place.node), "a number"))
        return least;
    double value = cJSON_GetNumberValue(place.node);
    if (value >= least && value <= most)
        return value;
    json_complain(&place, "%.10g is not within %.10g to %.10g", value, least, most);
    return least;
}

int64_t json_integer(const json_place *object, const char *key, double least, double most,
                     double fallback) {
    double value = json_number(object, key, least, most, fallback);
    json_place place = json_at(object, key);
    if (value != floor(value))
        json_complain(&place, "expected a whole number, got %.10g", value);
    return (int64_t)value;
}

bool json_flag(const json_place *object, const char *key) {
    json_place place = json_at(object, key);
    return place.node && expect(&place, cJSON_IsBool(place.node), "true or false") &&
           cJSON_IsTrue(place.node);
}

const char *json_as_text(const json_place *place, const char *fallback) {
    if (!place->node && fallback)
        return fallback;
    return expect(place, cJSON_IsString(place->node), "a string")
               ? cJSON_GetStringValue(place->node)
               : "";
}

const char *json_text(const json_place *object, const char *key, const char *fallback) {
    json_place place = json_at(object, key);
    return json_as_text(&place, fallback);
}

void *json_allocate_items(const json_place *list, size_t item_bytes, uint32_t most,
                          uint32_t *count) {
    *count = 0;
    if (problem_found(list->trouble) || !expect(list, cJSON_IsArray(list->node), "a list"))
        return NULL;
    uint32_t length = (uint32_t)cJSON_GetArraySize(list->node);
    if (length == 0 || length > most) {
        json_complain(list, "has %u items; it needs from 1 to %u", length, most);
        return NULL;
    }
    void *items = calloc(length, item_bytes);
    if (items)
        *count = length;
    else
        json_complain(list, "out of memory");
    return items;
}

json_place json_first(const json_place *list) {
    json_place item = {.parent = list, .trouble = list->trouble};
    if (list->node && expect(list, cJSON_IsArray(list->node), "a list") &&
        !problem_found(list->trouble))
        item.node = list->node->child;
    return item;
}

void json_next(json_place *item) {
    item->node = problem_found(item->trouble) ? NULL : item->node->next;
    item->index++;
}
