/* Tiled rotates objects and offsets layers on the screen, but stores an isometric map's objects
 * along the axes of its tiles. So each point goes to the screen, and from there to tiles. */
#include "tools/game/tiled.h"

#include "tools/game/tiled_object.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PIXELS_MAX 1e9
#define TILES_MAX 1e5

static const double default_path_width = 0.6;

typedef struct tiled {
    map *loaded;
    tiled_files files;
    point tile_size;
} tiled;

typedef struct object {
    tiled_object is;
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
    if (!reader->files.isometric)
        return stored;
    return (point){(stored.x - stored.y) * reader->tile_size.x / (2 * reader->tile_size.y),
                   (stored.x + stored.y) / 2};
}

/* `from_origin` is on the screen, before the object's rotation. */
static point to_tiles(const tiled *reader, const object *shape, point from_origin) {
    point screen = point_add(shape->origin, point_rotate(from_origin, shape->rotation));
    point size = reader->tile_size, tiles = {screen.x / size.x, screen.y / size.x};
    if (reader->files.isometric)
        tiles = (point){screen.y / size.y + tiles.x, screen.y / size.y - tiles.x};
    if (fabs(tiles.x) > TILES_MAX || fabs(tiles.y) > TILES_MAX)
        json_complain(shape->is.own, "lies more than %.0f tiles from the origin", TILES_MAX);
    return tiles;
}

static json_place find_property(const json_place *properties, const char *name) {
    JSON_EACH (property, properties)
        if (tiled_name_is(json_text(&property, "name", ""), name))
            return property;
    return (json_place){.parent = properties, .trouble = properties->trouble};
}

static double lane_width_in(const json_place *holder, double fallback) {
    json_place properties = json_at(holder, "properties");
    json_place width = find_property(&properties, "lanewidth");
    return json_number(&width, "value", 0, 1000, fallback);
}

static json_place outline_in(const json_place *holder) {
    json_place line = json_at(holder, "polyline");
    return line.node ? line : json_at(holder, "polygon");
}

static json_place outline_of(const object *shape) {
    json_place own = outline_in(shape->is.own);
    return own.node ? own : outline_in(&shape->is.template);
}

static point read_vertex(const tiled *reader, const object *shape, const json_place *vertex) {
    return to_tiles(reader, shape, to_screen(reader, read_point(vertex, "x", "y", JSON_REQUIRED)));
}

static point centre_of(const tiled *reader, const object *shape) {
    json_place outline = outline_of(shape);
    point sum = {0, 0};
    double count = 0;
    JSON_EACH (vertex, &outline) {
        sum = point_add(sum, read_vertex(reader, shape, &vertex));
        count++;
    }
    if (count > 0)
        return (point){sum.x / count, sum.y / count};
    point size = read_point(tiled_holder_of(&shape->is, "width"), "width", "height", 0);
    point middle = {size.x * (0.5 - shape->is.anchor.x), size.y * (0.5 - shape->is.anchor.y)};
    return to_tiles(reader, shape, shape->is.is_tile ? middle : to_screen(reader, middle));
}

static void add_slot(const tiled *reader, const object *shape) {
    map *loaded = reader->loaded;
    if (loaded->slot_count == MAP_SLOTS_MAX)
        json_complain(shape->is.own, "a map may have at most %d tower slots", MAP_SLOTS_MAX);
    else
        loaded->slots[loaded->slot_count++] = centre_of(reader, shape);
}

/* A double click in Tiled leaves two vertices on one spot, which make no leg. */
static void add_leg(map *loaded, const object *shape, point from, point to) {
    double length = sqrt(point_distance_sq(from, to));
    if (length < 1e-9)
        return;
    point direction = {(to.x - from.x) / length, (to.y - from.y) / length};
    if (loaded->leg_count == MAP_LEGS_MAX)
        json_complain(shape->is.own, "a map's paths may have at most %d segments", MAP_LEGS_MAX);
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

    double width =
        lane_width_in(shape->is.own, lane_width_in(&shape->is.template, default_path_width));
    if (count == 0)
        json_complain(shape->is.own, "a path needs two different points");
    else if (loaded->path_count == MAP_PATHS_MAX)
        json_complain(shape->is.own, "a map may have at most %d paths", MAP_PATHS_MAX);
    else
        loaded->paths[loaded->path_count++] =
            (map_path){legs, count, width, tiled_name_is(shape->is.class, "airpath")};
}

static bool is_path(const object *shape) {
    json_place outline = outline_of(shape);
    size_t length = strlen(shape->is.class);
    bool named_path = length >= 4 && strcasecmp(shape->is.class + length - 4, "path") == 0;
    return outline.node && (named_path || strcmp(outline.key, "polyline") == 0);
}

static void read_object(tiled *reader, const json_place *own, point offset) {
    object shape = {.is = tiled_object_read(&reader->files, own)};
    shape.origin = point_add(offset, to_screen(reader, read_point(own, "x", "y", 0)));
    shape.rotation = json_number(tiled_holder_of(&shape.is, "rotation"), "rotation", -1e6, 1e6, 0);
    if (tiled_is_slot(&shape.is))
        add_slot(reader, &shape);
    else if (is_path(&shape))
        add_path(reader, &shape);
}

/* Hidden layers count: people hide the layer with their game's logic to see the art. */
static void read_layers(tiled *reader, const json_place *parent, point parent_offset) {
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
    tiled reader = {.loaded = loaded, .files.root = json_open(file, trouble)};
    const json_place *root = &reader.files.root;
    if (!json_at(root, "layers").node)
        json_complain(root, "layers: missing, so this is not a map from Tiled");
    reader.tile_size.x = json_number(root, "tilewidth", 1, PIXELS_MAX, JSON_REQUIRED);
    reader.tile_size.y = json_number(root, "tileheight", 1, PIXELS_MAX, reader.tile_size.x);
    reader.files.isometric = strcmp(json_text(root, "orientation", ""), "isometric") == 0;
    read_layers(&reader, root, (point){0, 0});

    json_place properties = json_at(root, "properties");
    json_place waves = find_property(&properties, "waves");
    /* A map drawn for another game may count its waves in a property of this name. */
    if (cJSON_IsString(json_at(&waves, "value").node))
        snprintf(loaded->waves, sizeof loaded->waves, "%s", json_text(&waves, "value", ""));
    tiled_files_close(&reader.files);
    return !problem_found(trouble);
}
