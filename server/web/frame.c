/* Chooses the rows, gathers their columns, and describes them. */
#include "server/web/frame.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct rows {
    const uint32_t *places;
    uint32_t count;
} rows;

typedef struct draft {
    parapet_buffer *out;
    bool has_failed;
    cJSON *header, *tables, *columns;
    rows rows; /* of the table that is being written */
    parapet_box bounds;

    uint32_t towers[PARAPET_FRAME_TOWERS_MAX], critters[PARAPET_FRAME_CRITTERS_MAX];
    struct {
        uint32_t critter[PARAPET_FRAME_TARGETS_MAX], tower[PARAPET_FRAME_TARGETS_MAX];
        uint32_t locked[PARAPET_FRAME_TARGETS_MAX];
        float distance[PARAPET_FRAME_TARGETS_MAX];
    } targets;
} draft;

/* Takes ownership of the item. `key` is static, or NULL for an array. */
static cJSON *add(draft *frame, cJSON *parent, const char *key, cJSON *item) {
    if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    frame->has_failed = true;
    return NULL;
}

static void append(draft *frame, const void *bytes, size_t size) {
    frame->has_failed |= !parapet_buffer_append(frame->out, bytes, size);
}

static void begin_table(draft *frame, const char *name, rows shown, uint32_t total) {
    cJSON *table = add(frame, frame->tables, NULL, cJSON_CreateObject());
    add(frame, table, "name", cJSON_CreateStringReference(name));
    add(frame, table, "total", cJSON_CreateNumber(total));
    add(frame, table, "rows", cJSON_CreateNumber(shown.count));
    frame->columns = add(frame, table, "columns", cJSON_CreateArray());
    frame->rows = shown;
}

/* NULL when memory runs out. */
static uint32_t *begin_column(draft *frame, const char *name) {
    size_t bytes = frame->rows.count * sizeof(uint32_t);
    add(frame, frame->columns, NULL, cJSON_CreateStringReference(name));
    if (!parapet_buffer_reserve(frame->out, bytes)) {
        frame->has_failed = true;
        return NULL;
    }
    frame->out->size += bytes;
    return (uint32_t *)(frame->out->data + frame->out->size - bytes);
}

static void gather_words(draft *frame, const char *name, const void *values) {
    uint32_t *column = values ? begin_column(frame, name) : NULL;
    const rows shown = frame->rows;
    for (uint32_t row = 0; column && row < shown.count; row++)
        memcpy(&column[row], (const uint32_t *)values + shown.places[row], sizeof *column);
}

static void gather_bytes(draft *frame, const char *name, const uint8_t *values) {
    uint32_t *column = values ? begin_column(frame, name) : NULL;
    for (uint32_t row = 0; column && row < frame->rows.count; row++)
        column[row] = values[frame->rows.places[row]];
}

static void copy_words(draft *frame, const char *name, const void *values) {
    uint32_t *column = begin_column(frame, name);
    if (column)
        memcpy(column, values, frame->rows.count * sizeof *column);
}

static void gather_points(draft *frame, const parapet_points *points) {
    uint32_t *keys = begin_column(frame, "key");
    for (uint32_t row = 0; keys && row < frame->rows.count; row++)
        keys[row] = parapet_point_key(points->ids, frame->rows.places[row]);
    gather_words(frame, "x", points->x);
    gather_words(frame, "y", points->y);
    gather_words(frame, "z", points->z);
}

static rows write_towers(draft *frame, const parapet_tower_list *list, const parapet_box *view) {
    const parapet_towers *towers = &list->columns;
    parapet_points points = {&list->table.ids, towers->count, towers->x, towers->y, towers->z};
    uint32_t most = list->shots_max * PARAPET_FRAME_TOWERS_MAX > PARAPET_FRAME_TARGETS_MAX
                        ? PARAPET_FRAME_TARGETS_MAX / list->shots_max
                        : PARAPET_FRAME_TOWERS_MAX;
    rows shown = {frame->towers,
                  parapet_sample(&points, view, frame->towers, most, &frame->bounds)};
    begin_table(frame, "towers", shown, towers->count);
    gather_points(frame, &points);
    gather_words(frame, "range", towers->range);
    gather_words(frame, "min_range", towers->min_range);
    gather_words(frame, "mask", towers->mask);
    gather_bytes(frame, "policy", towers->policy);
    gather_bytes(frame, "shots", towers->shots);
    gather_bytes(frame, "lock", list->lock);
    return shown;
}

static parapet_points points_of_critters(const parapet_job *job) {
    const parapet_critters *critters = &job->room.critters;
    return (parapet_points){&job->message->critters.table.ids, critters->count, critters->x,
                            critters->y, critters->z};
}

static void gather_critters(draft *frame, const parapet_job *job) {
    parapet_points points = points_of_critters(job);
    gather_points(frame, &points);
    gather_words(frame, "hp", job->room.critters.hp);
    gather_words(frame, "radius", job->room.critters.radius);
    gather_words(frame, "layers", job->room.critters.layers);
}

static void write_critters(draft *frame, const parapet_job *job, const parapet_box *view) {
    parapet_points points = points_of_critters(job);
    uint32_t count =
        parapet_sample(&points, view, frame->critters, PARAPET_FRAME_CRITTERS_MAX, &frame->bounds);
    begin_table(frame, "critters", (rows){frame->critters, count}, points.count);
    gather_critters(frame, job);
}

static rows write_targets(draft *frame, const parapet_job *job, rows towers) {
    const parapet_targets *answer = &job->targets;
    uint32_t count = 0;
    for (uint32_t row = 0; row < towers.count; row++) {
        uint32_t tower = towers.places[row];
        const parapet_hit *hits = answer->hits + (size_t)tower * answer->hits_per_tower;
        for (uint32_t i = 0; i < answer->hits_per_tower && hits[i].critter != PARAPET_NO_CRITTER;
             i++, count++) {
            frame->targets.critter[count] = hits[i].critter;
            frame->targets.tower[count] = row;
            frame->targets.distance[count] = hits[i].distance;
            frame->targets.locked[count] = answer->locked && i < answer->locked[tower];
        }
    }
    rows shown = {frame->targets.critter, count};
    begin_table(frame, "targets", shown, count);
    gather_critters(frame, job);
    gather_words(frame, "progress", job->room.critters.progress);
    gather_words(frame, "priority", job->room.critters.priority);
    copy_words(frame, "tower", frame->targets.tower);
    copy_words(frame, "distance", frame->targets.distance);
    copy_words(frame, "locked", frame->targets.locked);
    return shown;
}

static void write_ids(draft *frame, const parapet_labels *ids, rows shown) {
    for (uint32_t row = 0; row < shown.count; row++) {
        parapet_label id;
        char line[PARAPET_LABEL_JSON_BYTES];
        parapet_labels_get(ids, shown.places[row], &id);
        size_t size = parapet_label_format(&id, line);
        line[size] = '\n';
        append(frame, line, size + 1);
    }
}

static draft *begin_frame(parapet_buffer *out) {
    draft *frame = malloc(sizeof *frame);
    if (!frame)
        return NULL;
    frame->out = out;
    frame->has_failed = false;
    frame->bounds =
        (parapet_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    frame->header = cJSON_CreateObject();
    frame->tables = add(frame, frame->header, "tables", cJSON_CreateArray());
    append(frame, &(uint32_t){0}, sizeof(uint32_t));
    return frame;
}

/* An empty room's bounds are infinite, which cJSON prints as null. */
static bool end_frame(draft *frame, cJSON *tick) {
    float bounds[6];
    memcpy(bounds, &frame->bounds, sizeof bounds);
    add(frame, frame->header, "tick", tick);
    add(frame, frame->header, "bounds", cJSON_CreateFloatArray(bounds, 6));
    uint32_t header_start = (uint32_t)frame->out->size;
    char *header = cJSON_PrintUnformatted(frame->header);
    if (header)
        append(frame, header, strlen(header));
    bool is_whole = header && !frame->has_failed;
    if (is_whole)
        memcpy(frame->out->data, &header_start, sizeof header_start);
    cJSON_free(header);
    cJSON_Delete(frame->header);
    free(frame);
    return is_whole;
}

bool parapet_frame_of_tick(parapet_buffer *out, const parapet_job *job, const parapet_box *view) {
    draft *frame = begin_frame(out);
    if (!frame)
        return false;
    rows towers = write_towers(frame, &job->towers, view);
    write_critters(frame, job, view);
    rows targets = write_targets(frame, job, towers);
    write_ids(frame, &job->towers.table.ids, towers);
    write_ids(frame, &job->message->critters.table.ids, targets);
    return end_frame(frame, cJSON_CreateNumber((double)job->room.tick));
}

bool parapet_frame_of_room(parapet_buffer *out, const parapet_room_state *room,
                           const parapet_box *view) {
    draft *frame = begin_frame(out);
    if (!frame)
        return false;
    write_ids(frame, &room->towers.table.ids, write_towers(frame, &room->towers, view));
    return end_frame(frame, cJSON_CreateNull());
}
