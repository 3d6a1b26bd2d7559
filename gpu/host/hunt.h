/* One tower's search on the CPU: its best ranks so far, by the exact rule.
 *
 * Most critters are spared that rule, by squared distances estimated in float32. An estimate is
 * within a factor 1 ± 2^-21 of the rule's value plus ESTIMATE_FLOOR, which is added to each so that
 * underflow needs no thought. Limits are widened by more than that. */
#ifndef PARAPET_HOST_HUNT_H
#define PARAPET_HOST_HUNT_H

#include "gpu/tree.h"

#include <float.h>

#define ESTIMATE_FLOOR 0x1p-100F
#define ESTIMATE_ABOVE(distance_sq) ((distance_sq) * (1 + 0x1p-19F) + 4 * ESTIMATE_FLOOR)
#define ESTIMATE_BELOW(distance_sq) ((distance_sq) * (1 - 0x1p-19F))

typedef struct hunt {
    rule_tower tower;
    parapet_rank bar;      /* what a critter must beat: the last of `kept` */
    float bar_sq;          /* the bar's squared distance */
    float limit_sq;        /* no greater estimate can win. It is finite, which shuts out PADDING. */
    bool distance_decides; /* the nearest wins, so the limit can follow the bar */
    uint32_t kept_count;
    parapet_rank kept[PARAPET_SHOTS_MAX]; /* best first */
} hunt;

/* The column that gives the tower's scores; NULL if there is none. */
ALWAYS_INLINE const float *scored_column(const rule_tower *tower, const parapet_critters *from) {
    if (rule_scores_hp(tower->policy))
        return from->hp;
    return rule_scores_progress(tower->policy) ? from->progress : NULL;
}

ALWAYS_INLINE float tower_coordinate(const rule_tower *tower, uint32_t column) {
    return column == COLUMN_X ? tower->x : column == COLUMN_Y ? tower->y : tower->z;
}

ALWAYS_INLINE void hunt_limit(hunt *self, float distance_sq) {
    float limit_sq = ESTIMATE_ABOVE(distance_sq);
    self->limit_sq = limit_sq < FLT_MAX ? limit_sq : FLT_MAX;
}

/* No critter's radius is above `radius_max`. A plain room uses only the bar, and leaves the fields
 * after `limit_sq` unset. */
ALWAYS_INLINE void hunt_begin(hunt *self, const parapet_room *room, uint32_t row, float radius_max,
                              bool plain) {
    const parapet_critters *critters = &room->critters;
    const rule_tower *tower = &self->tower;
    self->tower = rule_tower_at(room, row, plain);
    self->bar = rank_none();
    self->bar_sq = INFINITY;
    float reach = plain || !critters->radius ? tower->range : tower->range + radius_max;
    hunt_limit(self, reach * reach);
    if (plain)
        return;
    if (tower->shots == 0 || !(critters->layers || tower->mask & 1))
        self->limit_sq = -1; /* it can hit nothing, so nothing passes the sieve */
    self->distance_decides = !critters->priority && !scored_column(tower, critters) &&
                             tower->policy != PARAPET_FARTHEST && tower->policy != PARAPET_RANDOM;
    self->kept_count = 0;
}

ALWAYS_INLINE void hunt_end(const hunt *self, const parapet_room *room, uint32_t row, bool plain) {
    if (plain) {
        room->hits[row] = rank_hit(&(rule_tower){.policy = PARAPET_NEAREST}, self->bar);
        return;
    }
    parapet_hit *hits = room_hits_of(room, row);
    for (uint32_t shot = 0; shot < room->hits_per_tower; shot++)
        hits[shot] =
            rank_hit(&self->tower, shot < self->kept_count ? self->kept[shot] : rank_none());
}

/* The tower, in a form that tells the compiler what is constant in a plain room. */
ALWAYS_INLINE rule_tower hunt_tower(const hunt *self, bool plain) {
    const rule_tower *tower = &self->tower;
    return plain ? rule_plain_tower(tower->x, tower->y, tower->range) : *tower;
}

/* Applies the exact rule to one critter, and says whether it is eligible. The tower has a shot. */
ALWAYS_INLINE bool hunt_consider(hunt *self, const crowd *from, uint32_t row, bool plain) {
    rule_tower tower = hunt_tower(self, plain);
    parapet_rank rank = crowd_rank(&tower, from, row, plain);
    if (!rank_before(rank, self->bar))
        return !rank_is_none(rank);
    if (!plain) {
        self->kept_count += self->kept_count < tower.shots;
        uint32_t shot = self->kept_count - 1;
        for (; shot > 0 && rank_before(rank, self->kept[shot - 1]); shot--)
            self->kept[shot] = self->kept[shot - 1];
        self->kept[shot] = rank;
        if (self->kept_count < tower.shots)
            return true;
        rank = self->kept[tower.shots - 1];
    }
    self->bar = rank;
    self->bar_sq = (float)rank_distance_sq(&tower, rank);
    if (plain || self->distance_decides)
        hunt_limit(self, self->bar_sq);
    return true;
}

/* The same in a plain room, for where it is a toss-up whether the critter beats the bar: this has
 * no branch on that. It leaves bar_sq behind. */
ALWAYS_INLINE void hunt_consider_toss_up(hunt *self, const crowd *from, uint32_t row) {
    rule_tower tower = hunt_tower(self, true);
    parapet_rank rank = crowd_rank(&tower, from, row, true);
    uint64_t if_better = -(uint64_t)rank_before(rank, self->bar);
    self->bar.high ^= (self->bar.high ^ rank.high) & if_better;
    self->bar.low ^= (self->bar.low ^ rank.low) & if_better;
    float limit_sq = ESTIMATE_ABOVE((float)rank_distance_sq(&tower, rank)); /* NaN for none */
    self->limit_sq = limit_sq < self->limit_sq ? limit_sq : self->limit_sq;
}

#endif
