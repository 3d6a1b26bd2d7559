/* Each tower's walk down the tree. A node has a child for each lane, and the most promising goes
 * first. That order is only a guess; what is skipped is decided by the sieve and the
 * exact bound. */
#include "gpu/host/kernels.h"
#include "gpu/host/tile.h"

/* Follows the rank's order: priority, score, distance. */
ALWAYS_INLINE uint32_t most_promising(const rule_tower *tower, const tree_level *children,
                                      size_t first, sieved open) {
    const int32_t *priority = children->high.critters.priority;
    const float *values = scored_column(tower, &children->low, &children->high);
    if (priority)
        open.lanes =
            least_lanes(open.lanes, -__builtin_convertvector(ints_at(priority + first), floats));
    if (values)
        open.lanes =
            least_lanes(open.lanes, floats_at(values + first) *
                                        (rule_wants_greatest(tower->policy) ? -1.0F : 1.0F));
    floats distance = tower->policy == PARAPET_FARTHEST ? -open.far_sq : open.near_sq;
    return __builtin_ctz(least_lanes(open.lanes, distance));
}

/* Takes the next child of the node whose children start at `first` out of `unvisited`. */
ALWAYS_INLINE bool next_child(const hunt *self, const tree_level *children, size_t first,
                              lane_set *unvisited, size_t *child, bool plain) {
    rule_tower tower = hunt_tower(self, plain);
    sieved open = hunt_sieve(self, &children->low, &children->high, first, true, plain);
    for (open.lanes &= *unvisited; open.lanes;) {
        uint32_t lane = plain ? (uint32_t)__builtin_ctz(least_lanes(open.lanes, open.near_sq))
                              : most_promising(&tower, children, first, open);
        *unvisited = open.lanes &= ~(1U << lane);
        *child = first + lane;
        if (rank_is_none(self->bar) ||
            rank_before(tree_bound(&tower, children, *child, plain), self->bar))
            return true;
    }
    return false;
}

ALWAYS_INLINE void search_leaf(hunt *self, const crowd *sorted, size_t first, bool plain) {
    for (size_t row = 0; row < TREE_LEAF_CRITTERS; row += 16)
        __builtin_prefetch(sorted->place + first + row);
    tile_settle(self, sorted, first, 1, tile_shortlist(self, sorted, first, 1, plain), plain);
}

ALWAYS_INLINE void walk(hunt *self, const tree *index, bool plain) {
    lane_set unvisited[TREE_LEVELS_MAX];
    size_t level = index->top, parent = 0, child;
    unvisited[level] = UINT32_MAX;
    while (level <= index->top) {
        if (!unvisited[level] || !next_child(self, &index->level[level], parent * LANES,
                                             &unvisited[level], &child, plain)) {
            level++;
            parent /= LANES;
        } else if (level == 1) {
            search_leaf(self, &index->level[0].low, child * TREE_LEAF_CRITTERS, plain);
        } else {
            unvisited[--level] = UINT32_MAX;
            parent = child;
        }
    }
}

ALWAYS_INLINE void search(const parapet_room *room, const tree *index, const uint32_t *towers,
                          uint32_t count, bool plain) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = towers[i];
        hunt self;
        hunt_begin(&self, room, row, plain);
        if (self.tower.shots > 0)
            walk(&self, index, plain);
        hunt_end(&self, room, row, plain);
    }
}

void KERNEL(search)(const parapet_room *room, const tree *index, const uint32_t *towers,
                    uint32_t count) {
    if (rule_room_is_plain(room))
        search(room, index, towers, count, true);
    else
        search(room, index, towers, count, false);
}
