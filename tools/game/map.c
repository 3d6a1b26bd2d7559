#include "tools/game/map.h"

#include "tools/game/tiled.h"

enum { PLACED_SLOTS_A_SIDE_MAX = 256 };

static const double slot_spacing = 2.5, slot_clearance = 1;

static bool is_on_a_road(const map *terrain, point spot) {
    for (const map_path *path = terrain->paths; path < terrain->paths + terrain->path_count;
         path++) {
        if (!map_path_suits(terrain, path, false))
            continue;
        for (uint32_t i = 0; i < path->leg_count; i++)
            if (leg_length_within(&path->legs[i], spot, path->width / 2 + slot_clearance / 2) > 0)
                return true;
    }
    return false;
}

static void offer_slot(map *terrain, point spot) {
    for (uint32_t i = 0; i < terrain->slot_count; i++)
        if (point_distance_sq(terrain->slots[i], spot) < slot_clearance * slot_clearance)
            return;
    if (!is_on_a_road(terrain, spot))
        terrain->slots[terrain->slot_count++] = spot;
}

static void place_slots_beside(map *terrain, const map_path *path, double spacing) {
    double next = fmin(spacing, path->legs[0].left) / 2, setback = path->width / 2 + slot_clearance;
    for (const leg *stretch = path->legs; stretch < path->legs + path->leg_count; stretch++) {
        point sideways = {-stretch->direction.y, stretch->direction.x};
        while (next < stretch->length) {
            point middle = point_along(stretch->start, stretch->direction, next);
            offer_slot(terrain, point_along(middle, sideways, setback));
            offer_slot(terrain, point_along(middle, sideways, -setback));
            next += spacing;
        }
        next -= stretch->length;
    }
}

static void place_slots(map *terrain) {
    double length = 0;
    for (uint32_t i = 0; i < terrain->path_count; i++)
        length += terrain->paths[i].legs[0].left;
    double spacing = fmax(slot_spacing, length / PLACED_SLOTS_A_SIDE_MAX);
    for (uint32_t i = 0; i < terrain->path_count; i++)
        place_slots_beside(terrain, &terrain->paths[i], spacing);
}

bool map_path_suits(const map *terrain, const map_path *path, bool flies) {
    if (path->in_air == flies)
        return true;
    for (uint32_t i = 0; i < terrain->path_count; i++)
        if (terrain->paths[i].in_air == flies)
            return false;
    return true;
}

bool map_load(map *loaded, const char *file, problem *trouble) {
    if (!tiled_read(loaded, file, trouble))
        return false;
    if (!loaded->path_count)
        return FAIL(trouble,
                    "%s: layers: the map has no path; in an object layer, draw a polyline from the "
                    "entrance to the exit",
                    file);
    loaded->slots_are_drawn = loaded->slot_count > 0;
    if (!loaded->slots_are_drawn)
        place_slots(loaded);
    return loaded->slot_count ||
           FAIL(trouble, "%s: layers: no room beside the paths; add objects of class tower_slot",
                file);
}
