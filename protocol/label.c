/* Labels, alone and in lists. */
#include "protocol/label.h"

#include "protocol/print.h"

size_t parapet_label_format(const parapet_label *label, char json[PARAPET_LABEL_JSON_BYTES]) {
    char *end = label->kind == PARAPET_LABEL_STRING
                    ? parapet_print_string(json, label->text, label->size)
                    : parapet_print_integer(json, label->integer);
    *end = '\0';
    return (size_t)(end - json);
}

int parapet_labels_compare(const parapet_labels *a, uint32_t a_place, const parapet_labels *b,
                           uint32_t b_place) {
    if (a->kind == PARAPET_LABEL_INTEGER) {
        int64_t left = parapet_labels_value(a, a_place), right = parapet_labels_value(b, b_place);
        return (left > right) - (left < right);
    }
    size_t left_size, right_size;
    const char *left = parapet_labels_text(a, a_place, &left_size);
    const char *right = parapet_labels_text(b, b_place, &right_size);
    int order = memcmp(left, right, left_size < right_size ? left_size : right_size);
    return order ? order : (int)left_size - (int)right_size;
}

void parapet_labels_get(const parapet_labels *labels, uint32_t place, parapet_label *label) {
    size_t size = 0;
    if (labels->kind == PARAPET_LABEL_STRING) {
        const char *text = parapet_labels_text(labels, place, &size);
        memcpy(label->text, text, size);
        label->kind = PARAPET_LABEL_STRING;
        label->integer = 0;
    } else {
        label->kind = PARAPET_LABEL_INTEGER;
        label->integer =
            labels->kind == PARAPET_LABEL_ABSENT ? place : parapet_labels_value(labels, place);
    }
    label->size = (uint32_t)size;
}

bool parapet_labels_find(const parapet_labels *sorted, const parapet_labels *from,
                         uint32_t from_place, uint32_t *place) {
    if (sorted->kind != from->kind || sorted->kind == PARAPET_LABEL_ABSENT)
        return false;
    for (uint32_t low = 0, high = sorted->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int order = parapet_labels_compare(sorted, middle, from, from_place);
        if (order == 0) {
            *place = middle;
            return true;
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return false;
}

bool parapet_labels_add(parapet_labels *labels, const parapet_label *label) {
    int64_t value = label->integer;
    if (!parapet_buffer_reserve(&labels->values, sizeof value))
        return false;
    if (label->kind == PARAPET_LABEL_STRING) {
        if (!parapet_buffer_reserve(&labels->text, label->size + PARAPET_LABELS_PADDING))
            return false;
        value = (int64_t)(labels->text.size << 8 | label->size);
        memcpy(labels->text.data + labels->text.size, label->text, label->size);
        labels->text.size += label->size;
    }
    memcpy(labels->values.data + labels->values.size, &value, sizeof value);
    labels->values.size += sizeof value;
    labels->kind = label->kind;
    labels->count++;
    return true;
}

bool parapet_labels_append(parapet_labels *labels, const parapet_labels *from,
                           uint32_t from_place) {
    parapet_label label;
    parapet_labels_get(from, from_place, &label);
    return parapet_labels_add(labels, &label);
}

void parapet_labels_clear(parapet_labels *labels) {
    labels->kind = PARAPET_LABEL_ABSENT;
    labels->count = 0;
    labels->values.size = 0;
    labels->text.size = 0;
}

void parapet_labels_release(parapet_labels *labels) {
    parapet_buffer_release(&labels->values);
    parapet_buffer_release(&labels->text);
    parapet_labels_clear(labels);
}

size_t parapet_labels_bytes(const parapet_labels *labels) {
    return labels->values.capacity + labels->text.capacity;
}
