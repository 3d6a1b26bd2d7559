/* Tiled rotates objects and offsets layers on the screen, but stores an isometric map's objects
 * along the axes of its tiles. So each point goes to the screen, and from there to tiles. */
#include "tools/game/tiled.h"

#include "tools/game/assets.h"
#include "tools/game/json_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PIXELS_MAX 1e9
#define TILES_MAX 1e5
#define GID_WITHOUT_FLIPS 0x0FFFFFFF

static const double default_path_width = 0.6;

typedef struct tiled {
    map *loaded;
    const json_place *root;
    point tile_size;
    bool isometric;
} tiled;

typedef struct object {
    const json_place *own;
    json_place template; /* supplies what `own` leaves out */
    const char *class;
    point anchor; /* the point of its box that stands at its position, from (0,0) to (1,1) */
    point origin; /* on the screen */
    double rotation;
} object;

static point read_point(const json_place *place, const char *x, const char *y, double fallback) {
    point read;
    read.x = json_number(place, x, -PIXELS_MAX, PIXELS_MAX, fallback);
    read.y = json_number(place, y, -PIXELS_MAX, PIXELS_MAX, fallback);
    return read;
}

static point to_screen(const tiled *reader, point stored) {
    if (!reader->isometric)
        return stored;
    return (point){(stored.x - stored.y) * reader->tile_size.x / (2 * reader->tile_size.y),
                   (stored.x + stored.y) / 2};
}

/* `from_origin` is on the screen, before the object's rotation. */
static point to_tiles(const tiled *reader, const object *shape, point from_origin) {
    point screen = point_add(shape->origin, point_rotate(from_origin, shape->rotation));
    point size = reader->tile_size, tiles = {screen.x / size.x, screen.y / size.x};
    if (reader->isometric)
        tiles = (point){screen.y / size.y + tiles.x, screen.y / size.y - tiles.x};
    if (fabs(tiles.x) > TILES_MAX || fabs(tiles.y) > TILES_MAX)
        json_complain(shape->own, "lies more than %.0f tiles from the origin", TILES_MAX);
    return tiles;
}

static const json_place *holder_of(const object *shape, const char *key) {
    bool inherited = !json_at(shape->own, key).node && json_at(&shape->template, key).node;
    return inherited ? &shape->template : shape->own;
}

/* Tiled 1.9 alone writes `class`; the versions before and after it write `type`. */
static const char *class_of(const json_place *place, const char *fallback) {
    const char *name = json_text(place, "class", "");
    name = *name ? name : json_text(place, "type", "");
    return *name ? name : fallback;
}

static json_place find_property(const json_place *properties, const char *name) {
    JSON_EACH (property, properties)
        if (strcasecmp(json_text(&property, "name", ""), name) == 0)
            return property;
    return (json_place){.parent = properties, .trouble = properties->trouble};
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

/* A tile object takes its anchor from its tileset, and its class from its tile if it has none. */
static void inherit_from_tile(const tiled *reader, object *shape) {
    int64_t gid = json_integer(shape->own, "gid", 0, UINT32_MAX, 0) & GID_WITHOUT_FLIPS;
    json_place tilesets = json_at(reader->root, "tilesets"),
               tileset = {.trouble = tilesets.trouble};
    JSON_EACH (candidate, &tilesets)
        if (json_integer(&candidate, "firstgid", 0, UINT32_MAX, 1) <= gid)
            tileset = candidate;
    shape->anchor = anchor_named(json_text(&tileset, "objectalignment", "unspecified"),
                                 (point){reader->isometric ? 0.5 : 0, 1});
    int64_t id = gid - json_integer(&tileset, "firstgid", 0, UINT32_MAX, 1);
    json_place tiles = json_at(&tileset, "tiles");
    if (*shape->class || !cJSON_IsArray(tiles.node))
        return;
    JSON_EACH (tile, &tiles)
        if (json_integer(&tile, "id", 0, UINT32_MAX, 0) == id)
            shape->class = class_of(&tile, "");
}

static json_place outline_of(const object *shape) {
    json_place line = json_at(holder_of(shape, "polyline"), "polyline");
    return line.node ? line : json_at(holder_of(shape, "polygon"), "polygon");
}

static point read_vertex(const tiled *reader, const object *shape, const json_place *vertex) {
    return to_tiles(reader, shape, to_screen(reader, read_point(vertex, "x", "y", JSON_REQUIRED)));
}

static point centre_of(const tiled *reader, const object *shape, bool is_tile) {
    json_place outline = outline_of(shape);
    point sum = {0, 0};
    double count = 0;
    JSON_EACH (vertex, &outline) {
        sum = point_add(sum, read_vertex(reader, shape, &vertex));
        count++;
    }
    if (count > 0)
        return (point){sum.x / count, sum.y / count};
    point size = read_point(holder_of(shape, "width"), "width", "height", 0);
    point middle = {size.x * (0.5 - shape->anchor.x), size.y * (0.5 - shape->anchor.y)};
    return to_tiles(reader, shape, is_tile ? middle : to_screen(reader, middle));
}

static void add_slot(const tiled *reader, const object *shape, bool is_tile) {
    map *loaded = reader->loaded;
    if (loaded->slot_count == MAP_SLOTS_MAX)
        json_complain(shape->own, "a map may have at most %d tower slots", MAP_SLOTS_MAX);
    else
        loaded->slots[loaded->slot_count++] = centre_of(reader, shape, is_tile);
}

/* A double click in Tiled leaves two vertices on one spot, which make no leg. */
static void add_leg(map *loaded, const object *shape, point from, point to) {
    double length = sqrt(point_distance_sq(from, to));
    if (length < 1e-9)
        return;
    point direction = {(to.x - from.x) / length, (to.y - from.y) / length};
    if (loaded->leg_count == MAP_LEGS_MAX)
        json_complain(shape->own, "a map's paths may have at most %d segments", MAP_LEGS_MAX);
    else
        loaded->legs[loaded->leg_count++] = (leg){from, direction, length, 0};
}

static void add_legs(const tiled *reader, const object *shape) {
    json_place outline = outline_of(shape);
    point first = {0, 0}, last = first;
    JSON_EACH (vertex, &outline) {
        point next = read_vertex(reader, shape, &vertex);
        if (vertex.index == 0)
            first = next;
        else
            add_leg(reader->loaded, shape, last, next);
        last = next;
    }
    if (strcmp(outline.key, "polygon") == 0)
        add_leg(reader->loaded, shape, last, first);
}

static void add_path(const tiled *reader, const object *shape) {
    map *loaded = reader->loaded;
    leg *legs = loaded->legs + loaded->leg_count;
    add_legs(reader, shape);
    uint32_t count = (uint32_t)(loaded->legs + loaded->leg_count - legs);
    for (uint32_t i = count; i-- > 0;)
        legs[i].left = legs[i].length + (i + 1 < count ? legs[i + 1].left : 0);

    json_place properties = json_at(holder_of(shape, "properties"), "properties");
    json_place width = find_property(&properties, "lane_width");
    if (count == 0)
        json_complain(shape->own, "a path needs two different points");
    else if (loaded->path_count == MAP_PATHS_MAX)
        json_complain(shape->own, "a map may have at most %d paths", MAP_PATHS_MAX);
    else
        loaded->paths[loaded->path_count++] =
            (map_path){legs, count, json_number(&width, "value", 0, 1000, default_path_width),
                       strcasecmp(shape->class, "air_path") == 0};
}

static bool is_path(const object *shape) {
    json_place outline = outline_of(shape);
    size_t length = strlen(shape->class);
    bool named_path = length >= 4 && strcasecmp(shape->class + length - 4, "path") == 0;
    return outline.node && (named_path || strcmp(outline.key, "polyline") == 0);
}

static json_place open_template(const tiled *reader, const json_place *own, char path[PATH_MAX]) {
    json_place name = json_at(own, "template"), file = {.trouble = own->trouble};
    if (!name.node)
        return file;
    problem unreadable = {0};
    asset_beside(reader->root->key, json_as_text(&name, NULL), path);
    file = json_open(path, &unreadable);
    file.trouble = own->trouble;
    if (problem_found(&unreadable))
        json_complain(&name,
                      "cannot read %s as JSON; save the template as .tj, or export the map with "
                      "Preferences > Export Options > Detach templates",
                      path);
    return file;
}

static void read_object(const tiled *reader, const json_place *own, point offset) {
    char template_path[PATH_MAX];
    json_place template_file = open_template(reader, own, template_path);
    object shape = {.own = own, .template = json_at(&template_file, "object")};
    shape.class = class_of(own, class_of(&shape.template, ""));
    shape.origin = point_add(offset, to_screen(reader, read_point(own, "x", "y", 0)));
    shape.rotation = json_number(holder_of(&shape, "rotation"), "rotation", -1e6, 1e6, 0);
    bool is_tile = json_at(holder_of(&shape, "gid"), "gid").node;
    if (is_tile)
        inherit_from_tile(reader, &shape);
    if (strcasecmp(shape.class, "tower_slot") == 0)
        add_slot(reader, &shape, is_tile);
    else if (is_path(&shape))
        add_path(reader, &shape);
    json_close(&template_file);
}

/* Hidden layers count: people hide the layer with their game's logic to see the art. */
static void read_layers(const tiled *reader, const json_place *parent, point parent_offset) {
    json_place layers = json_at(parent, "layers");
    JSON_EACH (layer, &layers) {
        point offset = point_add(parent_offset, read_point(&layer, "offsetx", "offsety", 0));
        json_place objects = json_at(&layer, "objects");
        JSON_EACH (own, &objects)
            read_object(reader, &own, offset);
        read_layers(reader, &layer, offset);
    }
}

bool tiled_read(map *loaded, const char *file, problem *trouble) {
    json_place root = json_open(file, trouble);
    if (!json_at(&root, "layers").node)
        json_complain(&root, "layers: missing, so this is not a map from Tiled");
    tiled reader = {.loaded = loaded, .root = &root};
    reader.tile_size.x = json_number(&root, "tilewidth", 1, PIXELS_MAX, JSON_REQUIRED);
    reader.tile_size.y = json_number(&root, "tileheight", 1, PIXELS_MAX, reader.tile_size.x);
    reader.isometric = strcmp(json_text(&root, "orientation", ""), "isometric") == 0;
    read_layers(&reader, &root, (point){0, 0});

    json_place properties = json_at(&root, "properties");
    json_place waves = find_property(&properties, "waves");
    /* A map drawn for another game may count its waves in a property of this name. */
    if (cJSON_IsString(json_at(&waves, "value").node))
        snprintf(loaded->waves, sizeof loaded->waves, "%s", json_text(&waves, "value", ""));
    json_close(&root);
    return !problem_found(trouble);
}
