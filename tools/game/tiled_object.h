/* What an object of a Tiled map is, once its template and its tile have supplied what it
 * leaves out. */
#ifndef TOOLS_GAME_TILED_OBJECT_H
#define TOOLS_GAME_TILED_OBJECT_H

#include "tools/game/geometry.h"
#include "tools/game/json_file.h"

typedef struct linked_file linked_file;

/* A map, and the templates and tilesets that it has led to so far. Each is read once. */
typedef struct tiled_files {
    json_place root;
    linked_file *linked;
    bool isometric;
} tiled_files;

void tiled_files_close(tiled_files *files);

typedef struct tiled_object {
    const json_place *own;
    json_place template;
    const char *class;
    bool is_tile;
    point anchor; /* the point of its box that stands at its position, from (0,0) to (1,1) */
} tiled_object;

/* The result borrows from both arguments. */
tiled_object tiled_object_read(tiled_files *files, const json_place *own);

/* The object itself, unless only its template has the key. */
const json_place *tiled_holder_of(const tiled_object *object, const char *key);

/* Names match in any case, with or without separators: "towerslot" is also `Tower Slot`. */
bool tiled_name_is(const char *name, const char *lower_case_letters);

static inline bool tiled_is_slot(const tiled_object *object) {
    return tiled_name_is(object->class, "towerslot");
}

#endif
