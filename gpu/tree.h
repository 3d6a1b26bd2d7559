/* The spatial index of a large room, as both engines build and search it.
 *
 * Level 0 is the critters, sorted so that neighbours lie together. A node of level 1, a leaf,
 * summarises a fixed run of them; a node of any higher level, a fixed run of the nodes below. A
 * summary is the least and the greatest value in each column, which bounds the rank of every
 * critter under it. A search visits a node only if that bound beats what it already has.
 *
 * The bounds are measured from the critters themselves, so a poor sort costs time and
 * nothing else. */
#ifndef PARAPET_TREE_H
#define PARAPET_TREE_H

#include "gpu/crowd.h"
#include "gpu/sizes.h"

enum { TREE_LEAF_CRITTERS = 64, TREE_LEVELS_MAX = 10 };

typedef struct tree_level {
    crowd low, high; /* the same columns on level 0; `high` has the union of the layers */
} tree_level;

typedef struct tree {
    uint32_t fan; /* children of a node above the leaves */
    uint32_t top; /* the highest level: the first of at most `fan` nodes */
    tree_level level[TREE_LEVELS_MAX];
} tree;

ALWAYS_INLINE uint32_t tree_rows(const tree *index, uint32_t level) {
    return index->level[level].low.critters.count;
}

#ifdef __cplusplus
extern "C" {
#endif

/* Points the tree's columns into `memory`, each with room for whole leaves, and returns the bytes
 * that they take. With no memory it only measures. `fan` is 4 or more. */
size_t parapet_tree_lay_out(tree *index, const parapet_critters *critters, uint32_t fan,
                            void *memory);

#ifdef __cplusplus
}
#endif

/* One column's summary in the making, as integers that order like its values. */
typedef struct extent {
    int32_t low, high;
} extent;

/* From a value to its integer, and back. */
ALWAYS_INLINE uint32_t extent_flip(uint32_t column, uint32_t bits) {
    return column < COLUMN_LAYERS ? bits ^ ((0U - (bits >> 31)) >> 1) : bits;
}

ALWAYS_INLINE extent extent_empty(uint32_t column) {
    extent empty = {INT32_MAX, column == COLUMN_LAYERS ? 0 : INT32_MIN};
    return empty;
}

/* The dead do not count towards the least hp. With one in each leaf, `weakest` could skip none. */
ALWAYS_INLINE extent extent_of(uint32_t column, uint32_t low, uint32_t high) {
    enum { INFINITY_BITS = 0x7F800000 };
    if (column == COLUMN_HP && (int32_t)low <= 0)
        low = INFINITY_BITS;
    extent of = {(int32_t)extent_flip(column, low), (int32_t)extent_flip(column, high)};
    return of;
}

ALWAYS_INLINE extent extent_join(uint32_t column, extent a, extent b) {
    extent both = {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
    if (column == COLUMN_LAYERS)
        both.high = a.high | b.high;
    return both;
}

ALWAYS_INLINE void extent_store(uint32_t column, extent summary, word *low, word *high) {
    *low = extent_flip(column, (uint32_t)summary.low);
    *high = extent_flip(column, (uint32_t)summary.high);
}

/* Each form is two instructions where it is used, and more on the other processor. */
ALWAYS_INLINE float tree_nearest_point(float from, float low, float high) {
#ifdef __CUDA_ARCH__
    return fminf(fmaxf(from, low), high);
#else
    float above = from > low ? from : low;
    return above < high ? above : high;
#endif
}

ALWAYS_INLINE float tree_farthest_point(float from, float low, float high) {
    return (double)from - low > (double)high - from ? low : high;
}

/* No critter under the node ranks before this, and none is eligible if it is none. Rounding never
 * reverses an order, so the rule's own arithmetic on the box's corners needs no margin. The lowest
 * place is part of the bound, which prunes even a million critters on one spot. */
ALWAYS_INLINE parapet_rank tree_bound(const rule_tower *tower, const tree_level *level,
                                      uint32_t node, bool plain) {
    uint32_t place = level->low.place[node];
    rule_critter low = rule_critter_at(&level->low.critters, node, place, plain);
    rule_critter high = rule_critter_at(&level->high.critters, node, place, plain);
    double near_sq = rule_distance_sq(tower, tree_nearest_point(tower->x, low.x, high.x),
                                      tree_nearest_point(tower->y, low.y, high.y),
                                      tree_nearest_point(tower->z, low.z, high.z), plain);
    double far_sq = INFINITY;
    if (tower->min_range > 0 || tower->policy == PARAPET_FARTHEST)
        far_sq = rule_distance_sq(tower, tree_farthest_point(tower->x, low.x, high.x),
                                  tree_farthest_point(tower->y, low.y, high.y),
                                  tree_farthest_point(tower->z, low.z, high.z), plain);
    if (rule_eligibility(tower, &high, near_sq, far_sq) != PARAPET_ELIGIBLE)
        return rank_none();
    uint32_t score = 0;
    if (rule_wants_greatest(tower->policy))
        score = rule_score(tower, &high);
    else if (tower->policy != PARAPET_RANDOM)
        score = rule_score(tower, &low);
    return rank_make(tower, &high, score, tower->policy == PARAPET_FARTHEST ? far_sq : near_sq);
}

#endif
