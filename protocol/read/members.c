/* Cutting a shape into members, and finding each a slot. */
#include "protocol/read/members.h"

enum { MULTIPLIERS_TRIED = 32, CODE_REACH_BYTES = 8 };

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

void parapet_members_forget(parapet_members *members) {
    members->known.size = members->size_max = 0;
    members->has_unknown_keys = members->has_nulls = false;
}

/* False if two members want the same slot. The later one then has it. */
static bool fill_slots(parapet_members *members) {
    const parapet_member *known = (const parapet_member *)members->known.data;
    bool distinct = true;
    memset(members->slots, 0, sizeof members->slots);
    for (uint32_t i = 0; i < parapet_members_count(members); i++) {
        uint8_t *slot = &members->slots[parapet_member_slot(known[i].code, members->multiplier)];
        distinct &= *slot == 0;
        *slot = (uint8_t)(i + 1);
    }
    return distinct;
}

/* Replaces the member that has the same code, or adds it and returns true. */
static bool keep(parapet_members *members, const parapet_member *member) {
    parapet_member *known = (parapet_member *)members->known.data;
    uint32_t count = parapet_members_count(members);
    members->has_nulls |= member->is_null;
    members->size_max = member->size > members->size_max ? member->size : members->size_max;
    for (uint32_t i = 0; i < count; i++) {
        if (known[i].code == member->code) {
            known[i] = *member;
            return false;
        }
    }
    return count < PARAPET_MEMBERS_MAX &&
           parapet_buffer_append(&members->known, member, sizeof *member);
}

/* The head's first comma and colon are those before and after its key, or the guess just fails. */
static bool find_key(parapet_member *member) {
    char padded[CODE_REACH_BYTES + sizeof member->text] = {0};
    const char *text = memcpy(padded + CODE_REACH_BYTES, member->text, sizeof member->text);
    const char *comma = strchr(text, ','), *colon = strchr(comma, ':');
    member->comma_offset = (int32_t)(comma - text);
    size_t distance = (size_t)(colon - comma);
    if (distance >= 64)
        return false;
    member->code = parapet_member_code(colon, distance, true);
    member->is_null = member->code != parapet_member_code(colon, distance, false);
    return true;
}

/* Cuts out the member of the entity's key number `place`. False if it is too large. */
static bool cut_member(parapet_member *member, const parapet_shape *shape,
                       const parapet_trace *trace, uint32_t place) {
    const parapet_traced_key *key = &trace->keys[place];
    uint32_t from = place ? key[-1].end : 0, entity_end = trace->keys[trace->key_count - 1].end;
    uint32_t braces = place ? 0 : shape->size - entity_end, size = braces + key->end - from;
    if (size > PARAPET_MEMBER_BYTES_MAX)
        return false;
    *member = (parapet_member){.size = size, .claims = key->claims, .opens = place == 0};
    memcpy(mempcpy(member->text, shape->text + entity_end, braces), shape->text + from,
           key->end - from);

    for (const parapet_gap *gap = shape->gaps; gap < shape->gaps + shape->gap_count; gap++) {
        if (gap->start < from || gap->end > key->end)
            continue;
        if (member->gap_count == PARAPET_MEMBER_GAPS_MAX)
            return false;
        parapet_gap *own = &member->gaps[member->gap_count++];
        *own = *gap;
        own->start = (uint16_t)(gap->start - from + braces);
        own->end = (uint16_t)(gap->end - from + braces);
    }
    member->head_size = (int32_t)(member->gap_count ? member->gaps[0].start : size);
    member->head_commas = parapet_count_commas(member->text, member->text + member->head_size);
    member->comma_count = member->head_commas +
                          parapet_place_commas(member->gaps, member->gap_count, member->text, size);
    return member->comma_count <= PARAPET_SHAPE_COMMAS_MAX && find_key(member);
}

bool parapet_members_learn(parapet_members *members, const parapet_shape *shape,
                           const parapet_trace *trace) {
    if (members->id_kind != shape->id_kind)
        parapet_members_forget(members);
    members->id_kind = shape->id_kind;
    members->has_unknown_keys |= shape->has_unknown_keys;

    bool grew = false;
    for (uint32_t place = 0; place < trace->key_count; place++) {
        parapet_member member;
        grew |= cut_member(&member, shape, trace, place) && keep(members, &member);
    }
    for (int tries = 0; grew && tries < MULTIPLIERS_TRIED; tries++) {
        members->multiplier = (members->multiplier + 1) * GOLDEN_RATIO | 1;
        if (fill_slots(members))
            break;
    }
    return grew;
}
