/* The checks that span keys, rows or lists, and the order of the rows. Checks come before the sort,
 * so that an error names a row by the place where the client put it. */
#include "protocol/read/tick.h"

#include "protocol/read/keys.h"
#include "protocol/read/order.h"
#include "protocol/read/parser.h"

static void check_towers(parapet_message *message, const parapet_limits *limits) {
    const parapet_table *table = &message->towers.table;
    uint32_t count = table->ids.count;
    const float *range = parapet_column(table, PARAPET_FIELD_RANGE);
    const float *min_range = parapet_column(table, PARAPET_FIELD_MIN_RANGE);
    for (uint32_t row = 0; range && min_range && row < count; row++) {
        if (min_range[row] > range[row])
            PARAPET_BAD_REQUEST(message,
                                "towers[%u].min_range: must be at most the range, %g, but is %g",
                                row, range[row], min_range[row]);
    }

    const uint32_t *lock = parapet_column(table, PARAPET_FIELD_LOCK);
    for (uint32_t row = 0; lock && table->ids.kind == PARAPET_LABEL_ABSENT && row < count; row++) {
        if (lock[row])
            PARAPET_BAD_REQUEST(
                message, "towers[%u].lock: a lock follows ids, so give every tower an id", row);
    }

    const uint32_t *shots = parapet_column(table, PARAPET_FIELD_SHOTS);
    uint64_t total = shots ? 0 : count;
    for (uint32_t row = 0; shots && row < count; row++)
        total += shots[row];
    if (total > limits->shots_max)
        PARAPET_REFUSE(message, PARAPET_ERROR_TOO_LARGE, false,
                       "towers: %" PRIu64 " shots in all are more than %u; the server's "
                       "--max-shots sets this limit",
                       total, limits->shots_max);
}

static void sort_rows(parapet_message *message, const parapet_rows *rows) {
    uint32_t twins[2];
    parapet_sort_status status =
        parapet_sort_rows(rows->table, &message->parser->sort_space, twins);
    if (status == PARAPET_SORT_OUT_OF_MEMORY)
        parapet_refuse_for_memory(message);
    if (status != PARAPET_SORT_FOUND_TWINS)
        return;
    parapet_label id;
    char json[PARAPET_LABEL_JSON_BYTES];
    parapet_labels_get(&rows->table->ids, twins[0], &id);
    parapet_label_format(&id, json);
    PARAPET_BAD_REQUEST(message, "%s[%u].id: no two ids may be equal, but %s[%u] also has %s",
                        rows->schema->name, twins[1], rows->schema->name, twins[0], json);
}

/* Turns a column of small values into bytes, in place. */
static const uint8_t *narrow(const parapet_table *table, unsigned column) {
    uint8_t *bytes = parapet_column(table, column);
    for (size_t row = 0; bytes && row < table->ids.count; row++)
        bytes[row] = bytes[row * sizeof(parapet_cell)];
    return bytes;
}

static void publish_towers(parapet_tower_list *towers) {
    const parapet_table *table = &towers->table;
    parapet_towers columns = {.count = table->ids.count,
                              .x = parapet_column(table, PARAPET_FIELD_X),
                              .y = parapet_column(table, PARAPET_FIELD_Y),
                              .z = parapet_column(table, PARAPET_FIELD_Z),
                              .range = parapet_column(table, PARAPET_FIELD_RANGE),
                              .min_range = parapet_column(table, PARAPET_FIELD_MIN_RANGE),
                              .mask = parapet_column(table, PARAPET_FIELD_MASK),
                              .policy = narrow(table, PARAPET_FIELD_POLICY),
                              .shots = narrow(table, PARAPET_FIELD_SHOTS)};
    uint32_t policies = !columns.policy && columns.count ? 1U << PARAPET_NEAREST : 0, shots_max = 1;
    for (uint32_t row = 0; columns.policy && row < columns.count; row++)
        policies |= 1U << columns.policy[row];
    for (uint32_t row = 0; columns.shots && row < columns.count; row++)
        shots_max = columns.shots[row] > shots_max ? columns.shots[row] : shots_max;
    towers->columns = columns;
    towers->lock = narrow(table, PARAPET_FIELD_LOCK);
    towers->policies = policies;
    towers->shots_max = shots_max;
}

static void publish_critters(parapet_critter_list *critters, const parapet_rows *rows) {
    const parapet_table *table = &critters->table;
    critters->columns =
        (parapet_critters){.count = table->ids.count,
                           .x = parapet_column(table, PARAPET_FIELD_X),
                           .y = parapet_column(table, PARAPET_FIELD_Y),
                           .z = parapet_column(table, PARAPET_FIELD_Z),
                           .hp = parapet_column(table, PARAPET_FIELD_HP),
                           .progress = parapet_column(table, PARAPET_FIELD_PROGRESS),
                           .radius = parapet_column(table, PARAPET_FIELD_RADIUS),
                           .layers = parapet_column(table, PARAPET_FIELD_LAYERS),
                           .priority = parapet_column(table, PARAPET_FIELD_PRIORITY)};
    critters->first_without_hp = rows->first_gap[PARAPET_FIELD_HP];
    critters->first_without_progress = rows->first_gap[PARAPET_FIELD_PROGRESS];
}

void parapet_message_sort(parapet_message *message) {
    const parapet_parser *parser = message->parser;
    if (!message->needs_sort)
        return;
    message->needs_sort = false;
    if (!parser->towers_in_order)
        sort_rows(message, &parser->towers.rows);
    if (!parser->critters_in_order && !parapet_is_refused(message))
        sort_rows(message, &parser->critters.rows);
    if (parapet_is_refused(message)) {
        message->type = PARAPET_MESSAGE_REFUSED;
        return;
    }
    publish_towers(&message->towers);
    publish_critters(&message->critters, &parser->critters.rows);
}

/* Long string ids cost more to compare and to move. */
static size_t sort_weight(const parapet_labels *ids) {
    return ids->count + ids->text.size / 16;
}

void parapet_tick_finish(parapet_message *message, const parapet_reader *reader) {
    parapet_parser *parser = message->parser;
    if (!parapet_rows_close(&parser->towers.rows) || !parapet_rows_close(&parser->critters.rows))
        parapet_refuse_for_memory(message);
    else
        check_towers(message, &reader->limits);
    if (parapet_is_refused(message))
        return;

    parser->towers_in_order = parapet_ids_ascend(&message->towers.table.ids);
    parser->critters_in_order = parser->packed.present
                                    ? !parser->packed.has_unordered_ids
                                    : parapet_ids_ascend(&message->critters.table.ids);
    size_t to_sort = (parser->towers_in_order ? 0 : sort_weight(&message->towers.table.ids)) +
                     (parser->critters_in_order ? 0 : sort_weight(&message->critters.table.ids));
    message->needs_sort = true;
    if (reader->sort_rows_max == 0 || to_sort <= reader->sort_rows_max)
        parapet_message_sort(message);
}

bool parapet_check_tick(const parapet_tower_list *towers, const parapet_critter_list *critters,
                        const parapet_limits *limits, parapet_error *error) {
    uint32_t count = critters->columns.count;
    if ((uint64_t)towers->columns.count * count > limits->pairs_max) {
        parapet_error_set(error, PARAPET_ERROR_TOO_LARGE, false,
                          "%u towers times %u critters are more than %" PRIu64
                          " pairs; the server's --max-pairs sets this limit",
                          towers->columns.count, count, limits->pairs_max);
        return false;
    }
    for (parapet_policy policy = PARAPET_FIRST; policy <= PARAPET_WEAKEST; policy++) {
        bool by_hp = policy >= PARAPET_STRONGEST;
        uint32_t row = by_hp ? critters->first_without_hp : critters->first_without_progress;
        if (towers->policies >> policy & 1 && row < count) {
            parapet_error_set(error, PARAPET_ERROR_BAD_REQUEST, false,
                              "critters[%u].%s: missing; a tower's policy is %s, so every "
                              "critter needs it",
                              row, by_hp ? "hp" : "progress", parapet_policy_name(policy));
            return false;
        }
    }
    if (towers->lock && count > 0 && critters->table.ids.kind == PARAPET_LABEL_ABSENT) {
        parapet_error_set(error, PARAPET_ERROR_BAD_REQUEST, false,
                          "critters[0].id: missing; a tower has lock, which follows ids, so every "
                          "critter needs one");
        return false;
    }
    return true;
}
