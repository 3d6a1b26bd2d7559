/* Where a tree's columns lie in memory. */
#include "gpu/tree.h"

typedef struct layout {
    char *memory;
    size_t bytes;
} layout;

static const void *take_column(layout *space, uint32_t rows) {
    char *column = space->memory ? space->memory + space->bytes : NULL;
    space->bytes += round_up(rows, TREE_LEAF_CRITTERS) * sizeof(word);
    return column;
}

static crowd take_crowd(layout *space, const parapet_critters *like, uint32_t rows) {
    crowd taken = {.critters.count = rows, .place = take_column(space, rows)};
    for (uint32_t column = 0; column < CRITTER_COLUMNS; column++) {
        if (critters_column(like, column))
            critters_set_column(&taken.critters, column, take_column(space, rows));
    }
    return taken;
}

size_t parapet_tree_lay_out(tree *index, const parapet_critters *critters, uint32_t fan,
                            void *memory) {
    layout space = {.memory = memory};
    index->fan = fan;
    index->level[0].low = index->level[0].high = take_crowd(&space, critters, critters->count);
    uint32_t rows = groups_of(TREE_LEAF_CRITTERS, critters->count);
    for (index->top = 1;; index->top++, rows = groups_of(fan, rows)) {
        assert(index->top < TREE_LEVELS_MAX);
        index->level[index->top].low = take_crowd(&space, critters, rows);
        index->level[index->top].high = take_crowd(&space, critters, rows);
        if (rows <= fan)
            return space.bytes;
    }
}
