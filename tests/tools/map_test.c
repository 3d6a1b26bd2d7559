#include "tests/tools/workbench.h"
#include "tools/game/map.h"

#include <stdio.h>
#include <stdlib.h>

SCRATCH_SUITE(map);

#define MAP(layers) "{'tilewidth':10,'tileheight':10,'layers':[" layers "]}"
#define OBJECTS(objects) "{'type':'objectgroup','objects':[" objects "]}"
#define ROAD "{'x':10,'y':20,'polyline':[{'x':0,'y':0},{'x':100,'y':0},{'x':100,'y':50}]}"

static map *load(const char *json) {
    map *loaded = calloc(1, sizeof *loaded);
    problem trouble = {0};
    write_json("map.tmj", json);
    cr_assert(loaded && map_load(loaded, "map.tmj", &trouble), "%s", trouble.text);
    return loaded;
}

static void assert_at(point got, double x, double y) {
    cr_assert(fabs(got.x - x) < 1e-9 && fabs(got.y - y) < 1e-9, "(%g, %g), not (%g, %g)", got.x,
              got.y, x, y);
}

static void assert_is_the_road(const char *json) {
    map *loaded = load(json);
    cr_assert(loaded->path_count == 1 && loaded->leg_count == 2, "%s", json);
    assert_at(loaded->legs[0].start, 1, 2);
    assert_at(loaded->legs[1].start, 11, 2);
    assert_at(loaded->legs[1].direction, 0, 1);
    cr_assert_float_eq(loaded->legs[0].left, 15, 1e-9);
    free(loaded);
}

static void assert_slot_at(const char *json, double x, double y) {
    map *loaded = load(json);
    cr_assert(loaded->slots_are_drawn && loaded->slot_count == 1, "%s", json);
    assert_at(loaded->slots[0], x, y);
    free(loaded);
}

static void assert_refused_in(const char *file, const char *json, const char *message) {
    map *loaded = calloc(1, sizeof *loaded);
    problem trouble = {0};
    write_json("broken.tmj", json);
    cr_assert(loaded && !map_load(loaded, "broken.tmj", &trouble), "%s", json);
    cr_assert(strstr(trouble.text, file) == trouble.text, "%s", trouble.text);
    assert_has(trouble.text, message);
    free(loaded);
}

static void assert_refused(const char *json, const char *message) {
    assert_refused_in("broken.tmj: ", json, message);
}

Test(map, a_path_is_the_same_however_it_was_drawn_and_saved) {
    assert_is_the_road(MAP(OBJECTS(ROAD)));
    assert_is_the_road("\xEF\xBB\xBF" MAP("\r\n{'type':'tilelayer','data':'eJwD'}," OBJECTS(ROAD)));
    assert_is_the_road(MAP("{'type':'group','offsetx':4,'visible':false,'layers':[{'offsetx':6,"
                           "'offsety':20,'objects':[{'x':0,'y':0,'polyline':[{'x':0,'y':0},"
                           "{'x':100,'y':0},{'x':100,'y':0},{'x':100,'y':50}]}]}]}"));
    assert_is_the_road(MAP(OBJECTS("{'x':10,'y':20,'rotation':-270,'polyline':[{'x':0,'y':0},"
                                   "{'x':0,'y':-100},{'x':50,'y':-100}]}")));
    assert_is_the_road("{'orientation':'isometric','tilewidth':20,'tileheight':10,'layers':["
                       "{'offsetx':-10,'offsety':15,'objects':[{'x':0,'y':0,'polyline':["
                       "{'x':0,'y':0},{'x':100,'y':0},{'x':100,'y':50}]}]}]}");
    assert_is_the_road(MAP(OBJECTS(ROAD ",{'x':0,'y':0,'polygon':[{'x':0,'y':0},{'x':5,'y':5}]}")));
}

Test(map, rotation_agrees_with_the_maths_library_at_any_angle) {
    for (int step = -2000; step <= 2000; step++) {
        double degrees = step * 0.37, radians = degrees * M_PI / 180;
        assert_at(point_rotate((point){1000, 0}, degrees), 1000 * cos(radians),
                  1000 * sin(radians));
    }
}

Test(map, a_polygon_that_is_called_a_path_is_one_lap) {
    map *loaded = load(MAP(OBJECTS("{'x':0,'y':0,'class':'enemy_path','polygon':[{'x':0,'y':0},"
                                   "{'x':30,'y':0},{'x':30,'y':40}]}")));
    cr_assert_float_eq(loaded->legs[0].left, 3 + 4 + 5, 1e-9);
    free(loaded);
}

Test(map, a_slot_is_the_centre_of_its_object) {
#define SLOT(keys) MAP(OBJECTS(ROAD ",{'x':50,'y':60," keys "}"))
    assert_slot_at(SLOT("'type':'tower_slot','point':true"), 5, 6);
    assert_slot_at(SLOT("'type':'','class':'Tower_Slot','width':20,'height':40"), 6, 8);
    assert_slot_at(SLOT("'class':'tower_slot','width':20,'height':40,'rotation':90"), 3, 7);
    assert_slot_at(SLOT("'type':'tower_slot','gid':2147483651,'width':20,'height':40"), 6, 4);
    assert_slot_at(
        SLOT("'type':'tower_slot','polygon':[{'x':0,'y':0},{'x':30,'y':0},{'x':0,'y':30}]"), 6, 7);
    write_json("slot.tj", "{'object':{'type':'tower_slot','width':20,'height':20}}");
    assert_slot_at(SLOT("'template':'slot.tj'"), 6, 7);
    assert_slot_at(
        "{'tilewidth':10,'tilesets':[{'firstgid':1},{'firstgid':5,'objectalignment':'top',"
        "'tiles':[{'id':2,'type':'tower_slot'}]}],'layers':[" OBJECTS(
            ROAD ",{'x':50,'y':60,'gid':7,'width':20,'height':40},{'gid':6}") "]}",
        5, 8);
}

Test(map, classes_and_properties_match_in_any_naming_style) {
    assert_slot_at(SLOT("'type':'TowerSlot'"), 5, 6);
    assert_slot_at(SLOT("'type':'tower slot '"), 5, 6);
    map *loaded =
        load(MAP(OBJECTS("{'type':'AirPath','properties':[{'name':'laneWidth','value':2}],"
                         "'polyline':[{'x':0,'y':0},{'x':90,'y':0}]},"
                         "{'type':'tower_slots'}")));
    cr_assert(loaded->paths[0].in_air && loaded->paths[0].width == 2 && !loaded->slots_are_drawn);
    free(loaded);
}

Test(map, an_object_overrides_only_what_it_gives_of_its_template) {
    write_json("road.tj", "{'object':{'type':'path','properties':[{'name':'lane_width','value':2}],"
                          "'polyline':[{'x':0,'y':0},{'x':90,'y':0}]}}");
    map *loaded =
        load(MAP(OBJECTS("{'template':'road.tj','properties':[{'name':'note','value':'steep'}]},"
                         "{'template':'road.tj','properties':[{'name':'lane_width','value':3}],"
                         "'polygon':[{'x':0,'y':0},{'x':30,'y':0},{'x':30,'y':40}]}")));
    cr_assert(loaded->paths[0].width == 2 && loaded->paths[0].legs->left == 9);
    cr_assert(loaded->paths[1].width == 3 && loaded->paths[1].legs->left == 12);
    free(loaded);
}

#define WITH_TILESET(source, keys)                                                                 \
    "{'tilewidth':10,'tilesets':[{'firstgid':5,'source':'" source                                  \
    "'}],'layers':[" OBJECTS(ROAD ",{'x':50,'y':60,'width':20,'height':40," keys "}") "]}"

Test(map, a_tileset_in_a_file_of_its_own_gives_class_and_alignment) {
    run_expecting(0, "mkdir art");
    write_json("art/set.tsj", "{'objectalignment':'top','tiles':[{'id':2,'type':'tower_slot'}]}");
    assert_slot_at(WITH_TILESET("art/set.tsj", "'gid':7"), 5, 8);
    write_json("art/slot.tj", "{'tileset':{'firstgid':1,'source':'set.tsj'},'object':{'gid':3}}");
    assert_slot_at(WITH_TILESET("other.tsj", "'template':'art/slot.tj'"), 5, 8);
}

Test(map, an_xml_tileset_is_refused_only_if_it_bears_on_a_slot) {
    write_json("art.tsx", "<tileset><tile id='2' type='tree'/></tileset>");
    write_json("slots.tsx", "<tileset><tile id='2' type='tower_slot'/></tileset>");
    write_json("aligned.tsx", "<tileset objectalignment='top'/>");
    assert_slot_at(WITH_TILESET("art.tsx", "'gid':7,'type':'tower_slot'"), 6, 4);
    assert_slot_at(WITH_TILESET("slots.tsx", "'gid':7,'type':'tower_slot'"), 6, 4);
    assert_slot_at(WITH_TILESET("missing.tsx", "'gid':7,'type':'tower_slot'"), 6, 4);
    assert_is_the_road(WITH_TILESET("aligned.tsx", "'gid':7"));
    assert_refused(WITH_TILESET("slots.tsx", "'gid':7"), "tilesets[0].source: slots.tsx is XML");
    assert_refused(WITH_TILESET("aligned.tsx", "'gid':7,'type':'tower_slot'"), "Embed tilesets");
}

Test(map, a_template_that_cannot_be_used_gets_its_own_cause) {
    write_json("slot.tx", "<?xml version='1.0'?><template/>");
    write_json("typo.tj", "{'object':{,}}");
    write_json("set.tsj", "{'tiles':[]}");
    assert_refused(MAP(OBJECTS("{'template':'slot.tx'}")), "template: slot.tx is XML");
    assert_refused(MAP(OBJECTS("{'template':'gone.tj'}")), "template: gone.tj: No such file");
    assert_refused(MAP(OBJECTS("{'template':'typo.tj'}")), "template: typo.tj: line 1, column");
    assert_refused_in("set.tsj: ", MAP(OBJECTS("{'template':'set.tsj'}")), "not a template");
}

Test(map, without_slots_towers_stand_beside_the_path_and_never_on_it) {
    map *loaded = load(MAP(OBJECTS(ROAD)));
    cr_assert(!loaded->slots_are_drawn && loaded->slot_count >= 8);
    for (const point *slot = loaded->slots; slot < loaded->slots + loaded->slot_count; slot++) {
        const leg *legs = loaded->legs;
        cr_assert_eq(leg_length_within(legs, *slot, 0.7) + leg_length_within(legs + 1, *slot, 0.7),
                     0);
        cr_assert_gt(leg_length_within(legs, *slot, 1.5) + leg_length_within(legs + 1, *slot, 1.5),
                     0);
    }
    free(loaded);
}

Test(map, a_broken_one_gets_its_name_the_place_and_the_cause) {
    assert_refused("<?xml version='1.0'?>\n<map/>", "File > Export As > JSON");
    assert_refused("", "the file is empty");
    assert_refused("{'tilewidth':10,\n  'layers':[1,,]}", "line 2, column 15: not valid JSON");
    assert_refused("{'tilewidth':10,'layers':[", "ends before");
    assert_refused("{'tilewidth':10,}", "or has a comma just before");
    assert_refused("[]", "expected an object, got a list");
    assert_refused("{'critters':[]}", "layers: missing");
    assert_refused("{'layers':[],'tilewidth':0}", "tilewidth: 0 is not within 1 to");
    assert_refused(MAP(""), "the map has no path");
    assert_refused(MAP(OBJECTS("{'polyline':[{'x':0,'y':0}]}")),
                   "layers[0].objects[0]: a path needs two different points");
    assert_refused(MAP("{}," OBJECTS("{'polyline':[{'x':0,'y':0},{'x':'9','y':0}]}")),
                   "layers[1].objects[0].polyline[1].x: expected a number, got a string");
    assert_refused(MAP(OBJECTS("{'x':1e999,'type':'tower_slot'}")), "objects[0].x: inf is not");
    assert_refused(MAP(OBJECTS("{'template':'slot.tx'}")), "Detach templates");
}

Test(map, more_segments_than_the_limit_are_refused) {
    size_t size = 32 * (MAP_LEGS_MAX + 10);
    char *json = malloc(size), *at = json;
    cr_assert(json);
    at += sprintf(at, "{'tilewidth':1,'layers':[{'objects':[{'polyline':[");
    for (int i = 0; i <= MAP_LEGS_MAX; i++)
        at += sprintf(at, "{'x':%d,'y':0},", i);
    sprintf(at, "{'x':0,'y':1}]}]}]}");
    assert_refused(json, "at most 4096 segments");
    free(json);
}
