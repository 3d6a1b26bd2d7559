/* The towers' walks down the tree. A node has a child for each lane, and the most promising goes
 * first. That order is only a guess: the sieve and the exact bound decide what is skipped. */
#include "gpu/host/kernels.h"
#include "gpu/host/squad.h"

/* Where each tower of a squad is on its way. Level 0 stands for the critters of a leaf. */
typedef struct walks {
    hunt hunts[SQUAD_TOWERS];
    uint32_t pending[SQUAD_TOWERS]; /* bit i: level i has rows to visit. The lowest is next. */
    uint32_t parent[TREE_LEVELS_MAX][SQUAD_TOWERS];
    lane_set unvisited[TREE_LEVELS_MAX][SQUAD_TOWERS];
    ints promise[SQUAD_TOWERS];      /* of the children that it last looked at */
    lane_set in_doubt[SQUAD_TOWERS]; /* those of them that need the exact bound */
} walks;

ALWAYS_INLINE void begin_level(walks *squad, size_t i, uint32_t level, uint32_t parent) {
    squad->parent[level][i] = parent;
    squad->unvisited[level][i] = UINT32_MAX;
}

ALWAYS_INLINE span children_at(const walks *squad, size_t i, const tree *index) {
    uint32_t level = __builtin_ctz(squad->pending[i]);
    const tree_level *nodes = &index->level[level];
    return (span){&nodes->low, &nodes->high, squad->parent[level][i] * LANES, 1, true};
}

/* The exact bound knows more than the sieve only where distances are too close to tell apart. */
ALWAYS_INLINE lane_mask close_to_the_bar(const hunt *self, floats distance_sq) {
    return floats_at_most(floats_all(ESTIMATE_BELOW(self->bar_sq)), distance_sq) &
           floats_at_most(distance_sq, floats_all(ESTIMATE_ABOVE(self->bar_sq)));
}

/* Sieves the children that the tower has yet to visit, and says whether any is left. */
ALWAYS_INLINE bool look(walks *squad, size_t i, const tree *index, bool plain) {
    const hunt *self = &squad->hunts[i];
    lane_set *unvisited = &squad->unvisited[__builtin_ctz(squad->pending[i])][i];
    sieved found = sieve(self, children_at(squad, i, index), plain);
    found.open &= mask_of(*unvisited);
    *unvisited = lanes_of(found.open);
    squad->promise[i] = promise_of(self, found.open, found.distance_sq, plain);
    squad->in_doubt[i] = lanes_of(close_to_the_bar(self, found.distance_sq));
    return *unvisited;
}

/* Takes the most promising child, and enters it unless its bound rules it out. A level is done once
 * its last child is taken. To spare a branch, the level below is begun even if there is no child to
 * enter; it is not pending then, so nothing reads it. */
ALWAYS_INLINE void step(walks *squad, size_t i, const tree *index, bool plain) {
    const hunt *self = &squad->hunts[i];
    uint32_t level = __builtin_ctz(squad->pending[i]);
    lane_set open = squad->unvisited[level][i];
    lane_set best = open & lanes_of(ints_equal(squad->promise[i], ints_least(squad->promise[i])));
    best &= -best;
    uint32_t child = squad->parent[level][i] * LANES + __builtin_ctz(best | 1U << LANES);
    bool enters = best;
    if (best & squad->in_doubt[i]) {
        rule_tower tower = hunt_tower(self, plain);
        enters = rank_before(tree_bound(&tower, &index->level[level], child, plain), self->bar);
    }
    squad->unvisited[level][i] = open ^ best;
    begin_level(squad, i, level - 1, child);
    squad->pending[i] ^= (open == best) << level | enters << (level - 1);
}

ALWAYS_INLINE void walk(walks *squad, tower_set walking, const tree *index, bool plain) {
    tiles leaves = {&index->level[0].low, squad->parent[0], 1};
    while (walking) {
        tower_set scoring = 0, at_leaves = 0, going_on = 0;
        EACH_TOWER (i, walking) {
            bool has_choice = look(squad, i, index, plain);
            scoring |= (tower_set)(!plain && has_choice & !squad->hunts[i].distance_decides) << i;
        }
        EACH_TOWER (i, scoring) /* only to choose: the other children stay unvisited */
            narrow(&squad->hunts[i], children_at(squad, i, index), &squad->promise[i], &(ints){0});
        EACH_TOWER (i, walking) {
            step(squad, i, index, plain);
            at_leaves |= (tower_set)(squad->pending[i] & 1) << i;
            squad->pending[i] &= ~1U;
            going_on |= (tower_set)(squad->pending[i] != 0) << i;
        }
        at_leaves = squad_in_reach(squad->hunts, at_leaves, leaves, plain);
        squad_search(squad->hunts, at_leaves, leaves, plain);
        walking = going_on;
    }
}

ALWAYS_INLINE void search(const parapet_room *room, const tree *index, const uint32_t *towers,
                          uint32_t count, bool plain) {
    for (size_t first = 0; first < count; first += SQUAD_TOWERS) {
        walks squad;
        size_t size = lesser(count - first, SQUAD_TOWERS);
        for (size_t i = 0; i < size; i++) {
            hunt_begin(&squad.hunts[i], room, towers[first + i], INFINITY, plain);
            begin_level(&squad, i, index->top, 0);
            squad.pending[i] = 1U << index->top;
        }
        walk(&squad, first_towers(size), index, plain);
        for (size_t i = 0; i < size; i++)
            hunt_end(&squad.hunts[i], room, towers[first + i], plain);
    }
}

void KERNEL(search)(const parapet_room *room, const tree *index, const uint32_t *towers,
                    uint32_t count) {
    if (rule_room_is_plain(room))
        search(room, index, towers, count, true);
    else
        search(room, index, towers, count, false);
}
