/* Each tower's walk down the tree, most promising child first. */
#include "gpu/host/kernels.h"
#include "gpu/host/tile.h"

/* A node's children that are still to be visited. */
typedef struct frontier {
    uint32_t count;
    uint32_t node[CPU_TREE_FAN];
    parapet_rank bound[CPU_TREE_FAN];
} frontier;

ALWAYS_INLINE void open_node(frontier *open, const hunt *self, const tree_level *children,
                             uint32_t parent, bool plain) {
    rule_tower tower = hunt_tower(self, plain);
    uint32_t first = parent * CPU_TREE_FAN;
    uint32_t count = lesser(children->low.critters.count - first, CPU_TREE_FAN);
    lane_set lanes = 0;
    for (uint32_t i = 0; i < count; i += LANES)
        lanes |= hunt_sieve(self, &children->low, &children->high, first + i, true, plain) << i;
    for (count = 0; lanes; lanes &= lanes - 1, count++) {
        open->node[count] = first + __builtin_ctz(lanes);
        open->bound[count] = tree_bound(&tower, children, open->node[count], plain);
    }
    open->count = count;
}

/* Takes out the child with the best bound, if that beats the bar. */
ALWAYS_INLINE bool next_child(frontier *open, parapet_rank bar, uint32_t *node) {
    uint32_t best = CPU_TREE_FAN;
    for (uint32_t i = 0; i < open->count; i++) {
        bool better = rank_before(open->bound[i], bar);
        best = better ? i : best;
        bar = better ? open->bound[i] : bar;
    }
    if (best == CPU_TREE_FAN)
        return false;
    *node = open->node[best];
    open->count--;
    open->node[best] = open->node[open->count];
    open->bound[best] = open->bound[open->count];
    return true;
}

ALWAYS_INLINE void walk(hunt *self, const tree *index, bool plain) {
    frontier open[TREE_LEVELS_MAX];
    uint32_t level = index->top + 1, node = 0;
    for (;;) {
        if (level == 1) {
            tile_search(self, &index->level[0].low, node * TREE_LEAF_CRITTERS, TREE_LEAF_CRITTERS,
                        plain);
        } else {
            level--;
            open_node(&open[level], self, &index->level[level], node, plain);
        }
        while (!next_child(&open[level], self->bar, &node)) {
            if (++level > index->top)
                return;
        }
    }
}

ALWAYS_INLINE void search(const parapet_room *room, const tree *index, uint32_t first, uint32_t end,
                          bool plain) {
    for (uint32_t row = first; row < end; row++) {
        hunt self;
        hunt_begin(&self, room, row, plain);
        if (self.tower.shots > 0)
            walk(&self, index, plain);
        hunt_end(&self, room, row, plain);
    }
}

void KERNEL(search)(const parapet_room *room, const tree *index, uint32_t first, uint32_t end) {
    if (rule_room_is_plain(room))
        search(room, index, first, end, true);
    else
        search(room, index, first, end, false);
}
