/* An index of towers. Each cell of a coarse mesh has a post, which lists the towers that reach into
 * the cell, so that one vector tells which of them a critter there may interest. */
#ifndef PARAPET_HOST_POSTS_H
#define PARAPET_HOST_POSTS_H

#include "gpu/host/reach.h"

/* The last lane is for a cell of more towers. It then names another post, and passes everyone. */
enum { POST_TOWERS = LANES - 1, POST_LINK = 1 << POST_TOWERS };

typedef struct post {
    floats across, down;
    floats limit_sq; /* the hunt's, when it last met a critter here. A free lane's is negative. */
    words tower;
} post;

static_assert(sizeof(post) == LANES * CPU_POST_LANE_BYTES, "the engine reserves the posts");

/* A third axis could only add to the distance. */
ALWAYS_INLINE lane_set post_sights(const post *self, float across, float down) {
    floats to_across = across - self->across;
    floats distance_sq = floats_add_square(to_across * to_across, down - self->down);
    return lanes_of(floats_at_most(distance_sq, self->limit_sq));
}

typedef struct post_table {
    mesh cells;
    post *posts; /* one for each cell, and then those that are linked to */
    size_t count, count_max;
    uint8_t *taken; /* lanes of each cell's first post */
} post_table;

ALWAYS_INLINE post empty_post(void) {
    return (post){.limit_sq = floats_all(-1)};
}

/* Moves the towers of a full post behind its link. */
ALWAYS_INLINE bool vacate(post_table *table, size_t cell) {
    if (table->count == table->count_max)
        return false;
    post *first = &table->posts[cell];
    table->posts[table->count] = *first;
    *first = empty_post();
    first->limit_sq[POST_TOWERS] = INFINITY;
    first->tower[POST_TOWERS] = table->count++;
    table->taken[cell] = 0;
    return true;
}

ALWAYS_INLINE bool post_tower(post_table *table, const squares *reach, size_t i, uint32_t tower,
                              float limit_sq) {
    EACH_LINE(down, *reach, 1, i) {
        EACH_LINE(across, *reach, 0, i) {
            size_t cell = down * table->cells.lines[0] + across;
            if (table->taken[cell] == POST_TOWERS && !vacate(table, cell))
                return false;
            post *at = &table->posts[cell];
            size_t lane = table->taken[cell]++;
            at->across[lane] = reach->centre[0][i];
            at->down[lane] = reach->centre[1][i];
            at->limit_sq[lane] = limit_sq;
            at->tower[lane] = tower;
        }
    }
    return true;
}

/* False if the posts run out. */
static bool post_towers(post_table table, const hunt *hunts, size_t towers) {
    memset(table.taken, 0, mesh_cell_count(&table.cells));
    for (table.count = 0; table.count < mesh_cell_count(&table.cells); table.count++)
        table.posts[table.count] = empty_post();
    for (size_t first = 0; first < towers; first += LANES) {
        squares reach = squares_in_reach(&table.cells, hunts + first, towers - first);
        for (size_t i = 0; i < reach.count; i++) {
            float limit_sq = hunts[first + i].limit_sq;
            if (limit_sq >= 0 && !post_tower(&table, &reach, i, first + i, limit_sq))
                return false;
        }
    }
    return true;
}

#endif
