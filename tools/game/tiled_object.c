/* Tiled keeps templates and tilesets in files of their own, as XML unless told otherwise. Those in
 * JSON are read. One in XML is refused if it may bear on the match. */
#include "tools/game/tiled_object.h"

#include "tools/game/assets.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GID_WITHOUT_FLIPS 0x0FFFFFFF

struct linked_file {
    linked_file *next;
    json_place root; /* has no node if the file is not JSON */
    problem unreadable;
    bool is_xml, names_a_slot, has_alignment; /* what the text shows, if it is not JSON */
    char path[PATH_MAX];
};

/* Where the text goes on after the name, or NULL if it does not start with it. */
static const char *after_name(const char *text, const char *letters) {
    for (; *letters; letters++, text++) {
        text += strspn(text, "_- ");
        if (tolower((unsigned char)*text) != *letters)
            return NULL;
    }
    return text;
}

bool tiled_name_is(const char *name, const char *lower_case_letters) {
    const char *rest = after_name(name, lower_case_letters);
    return rest && rest[strspn(rest, " ")] == '\0';
}

static void skim(linked_file *file) {
    size_t size;
    char *text = json_read_text(file->path, &size, &(problem){0});
    if (!text)
        return;
    file->is_xml = json_text_is_xml(text);
    file->has_alignment = strstr(text, "objectalignment");
    for (const char *quote = text; (quote = strchr(quote, '"')); quote++)
        file->names_a_slot |= after_name(quote + 1, "towerslot") != NULL;
    free(text);
}

/* The file that `name` gives, beside the one that it stands in. NULL if the name is absent. */
static const linked_file *follow(tiled_files *files, const json_place *name) {
    if (!name->node)
        return NULL;
    char path[PATH_MAX];
    asset_beside(json_path_of(name), json_as_text(name, NULL), path);
    for (const linked_file *known = files->linked; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return known;
    linked_file *file = calloc(1, sizeof *file);
    if (!file) {
        json_complain(name, "out of memory");
        return NULL;
    }
    file->next = files->linked;
    files->linked = file;
    snprintf(file->path, sizeof file->path, "%s", path);
    file->root = json_open(file->path, &file->unreadable);
    file->root.trouble = name->trouble;
    if (problem_found(&file->unreadable)) {
        json_close(&file->root);
        skim(file);
    }
    return file;
}

void tiled_files_close(tiled_files *files) {
    for (linked_file *next; files->linked; files->linked = next) {
        next = files->linked->next;
        json_close(&files->linked->root);
        free(files->linked);
    }
    json_close(&files->root);
}

static void refuse_link(const json_place *name, const linked_file *file, const char *option) {
    json_complain(name, "%s%s export the map with Preferences > Export Options > %s",
                  file->is_xml ? file->path : file->unreadable.text,
                  file->is_xml ? " is XML; save it as JSON, or" : "; mend that, or", option);
}

const json_place *tiled_holder_of(const tiled_object *object, const char *key) {
    bool inherited = !json_at(object->own, key).node && json_at(&object->template, key).node;
    return inherited ? &object->template : object->own;
}

/* Tiled 1.9 alone writes `class`; the versions before and after it write `type`. */
static const char *class_of(const json_place *place, const char *fallback) {
    const char *name = json_text(place, "class", "");
    name = *name ? name : json_text(place, "type", "");
    return *name ? name : fallback;
}

static const char *class_of_tile(const json_place *tileset, int64_t id) {
    json_place tiles = json_at(tileset, "tiles");
    if (!cJSON_IsArray(tiles.node)) /* as before Tiled 1.2 */
        return "";
    JSON_EACH (tile, &tiles)
        if (json_integer(&tile, "id", 0, UINT32_MAX, 0) == id)
            return class_of(&tile, "");
    return "";
}

static point anchor_named(const char *alignment, point fallback) {
    if (strcmp(alignment, "unspecified") == 0)
        return fallback;
    return (point){strstr(alignment, "left")    ? 0
                   : strstr(alignment, "right") ? 1
                                                : 0.5,
                   strstr(alignment, "top")      ? 0
                   : strstr(alignment, "bottom") ? 1
                                                 : 0.5};
}

static int64_t first_gid_of(const json_place *tileset) {
    return json_integer(tileset, "firstgid", 0, UINT32_MAX, 1);
}

/* `entry` is the tileset, or else names its file. Maps are often passed on without that file, so
 * one that is missing is taken to hold only pictures. */
static void inherit_from_tileset(tiled_files *files, tiled_object *object, const json_place *entry,
                                 int64_t gid) {
    json_place source = json_at(entry, "source");
    const linked_file *file = follow(files, &source);
    const json_place *tileset = file ? &file->root : entry;
    object->anchor = anchor_named(json_text(tileset, "objectalignment", "unspecified"),
                                  (point){files->isometric ? 0.5 : 0, 1});
    if (!*object->class)
        object->class = class_of_tile(tileset, gid - first_gid_of(entry));
    if (file &&
        (tiled_is_slot(object) ? file->has_alignment : !*object->class && file->names_a_slot))
        refuse_link(&source, file, "Embed tilesets");
}

/* A template numbers tiles by a tileset of its own, and an object by those of the map. */
static void inherit_from_tile(tiled_files *files, tiled_object *object, const json_place *holder) {
    int64_t gid = json_integer(holder, "gid", 0, UINT32_MAX, 0) & GID_WITHOUT_FLIPS;
    json_place tilesets = json_at(&files->root, "tilesets"), entry = {.trouble = holder->trouble};
    if (holder != object->own)
        entry = json_at(holder->parent, "tileset");
    else
        JSON_EACH (candidate, &tilesets)
            entry = first_gid_of(&candidate) <= gid ? candidate : entry;
    inherit_from_tileset(files, object, &entry, gid);
}

static json_place template_of(tiled_files *files, const json_place *own) {
    json_place name = json_at(own, "template");
    const linked_file *file = follow(files, &name);
    if (!file)
        return (json_place){.trouble = own->trouble};
    json_place template = json_at(&file->root, "object");
    if (!file->root.node)
        refuse_link(&name, file, "Detach templates");
    else if (!template.node)
        json_complain(&template, "missing, so this is not a template from Tiled");
    return template;
}

tiled_object tiled_object_read(tiled_files *files, const json_place *own) {
    tiled_object object = {.own = own, .template = template_of(files, own)};
    object.class = class_of(own, class_of(&object.template, ""));
    const json_place *holder = tiled_holder_of(&object, "gid");
    object.is_tile = json_at(holder, "gid").node;
    if (object.is_tile)
        inherit_from_tile(files, &object, holder);
    return object;
}
