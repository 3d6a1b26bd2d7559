/* Where few towers reach any one spot, the critters need no sort: the towers are indexed instead,
 * and the critters go past them.
 *
 * A sample goes first. It gives most towers a near target, which shrinks their reach, so that a
 * cull can spare most of the other critters the visit. */
#include "gpu/host/cull.h"
#include "gpu/host/posts.h"

/* The start of each batch is in the sample: one line of the cache in each column. */
enum { SAMPLE_ROWS = BATCH_ROWS / CPU_SAMPLE_SHARE, VISITS_MAX = 2 * BATCH_ROWS };

/* Critters on their way to a post. Each stage runs for all of them, as in a squad. */
typedef struct visits {
    _Alignas(64) uint32_t row[VISITS_MAX];
    uint32_t post[VISITS_MAX];
    float across[VISITS_MAX], down[VISITS_MAX];
    size_t count;
} visits;

/* The number of a visit, above the 16 bits of the lanes that sighted its critter. */
typedef uint32_t sighting;
enum { SIGHTING_LANES = 16 };

typedef struct stream {
    visits waiting;
    crowd all;
    bool plain;
    plane points;
    hunt *hunts;
    post_table table;
    size_t steps, steps_max;
} stream;

static size_t sight(sighting *restrict sightings, const visits *next, const post *posts) {
#pragma GCC unroll 8
    for (size_t i = 0; i < next->count; i++)
        sightings[i] = post_sights(&posts[next->post[i]], next->across[i], next->down[i]);
    ints_store(sightings + next->count, ints_all(0));
    size_t count = 0;
    for (size_t i = 0; i < next->count; i += LANES) {
        ints lanes = ints_at(sightings + i), numbers = lane_numbers() + (int32_t)i;
        count += ints_pack(sightings + count, ints_below(ints_all(0), lanes),
                           numbers << SIGHTING_LANES | lanes);
    }
    return count;
}

/* Copies the sightings that have any of these lanes, with those lanes alone. */
ALWAYS_INLINE size_t with_lanes(sighting *to, const sighting *from, size_t count, lane_set lanes) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        sighting next = from[i];
        to[kept] = next & (lanes | UINT32_MAX << SIGHTING_LANES);
        kept += (next & lanes) != 0;
    }
    return kept;
}

typedef struct pairing {
    hunt *tower;
    float *posted_limit_sq;
    uint32_t row;
} pairing;

/* Pairs each critter with the tower in its lowest lane. Keeps the sightings that have more. */
ALWAYS_INLINE size_t pair_up(pairing *pairs, const stream *self, sighting *sightings,
                             size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        sighting next = sightings[i];
        size_t visit = next >> SIGHTING_LANES, lane = __builtin_ctz(next);
        post *at = &self->table.posts[self->waiting.post[visit]];
        pairs[i] = (pairing){&self->hunts[at->tower[lane]], (float *)&at->limit_sq + lane,
                             self->waiting.row[visit]};
        __builtin_prefetch(pairs[i].tower);
        sightings[kept] = next &= next - 1;
        kept += (uint16_t)next != 0;
    }
    return kept;
}

/* Applies the exact rule for each lane of each sighting. */
static void offer(stream *self, sighting *sightings, size_t count) {
    while (count) {
        pairing pairs[VISITS_MAX];
        size_t kept = pair_up(pairs, self, sightings, count);
        for (const pairing *pair = pairs; pair < pairs + count; pair++) {
            if (self->plain)
                hunt_consider_toss_up(pair->tower, &self->all, pair->row);
            else
                hunt_consider(pair->tower, &self->all, pair->row, false);
            *pair->posted_limit_sq = pair->tower->limit_sq;
        }
        self->steps += CPU_OFFER_STEPS * count;
        count = kept;
    }
}

static void follow_links(visits *next, const post *posts, const sighting *links, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t visit = links[i] >> SIGHTING_LANES;
        next->row[i] = next->row[visit];
        next->across[i] = next->across[visit];
        next->down[i] = next->down[visit];
        next->post[i] = posts[next->post[visit]].tower[POST_TOWERS];
    }
    next->count = count;
}

/* Takes the waiting rows to every post of their cells. False if that takes too many steps. */
static bool visit_posts(stream *self) {
    visits *next = &self->waiting;
    gather((word *)next->across, (const word *)self->points.across, next->row, next->count);
    gather((word *)next->down, (const word *)self->points.down, next->row, next->count);
    find_cells(next->post, self->table.cells, (plane){next->across, next->down}, 0, next->count);
    while (next->count && self->steps <= self->steps_max) {
        sighting sightings[VISITS_MAX], links[VISITS_MAX];
        size_t count = sight(sightings, next, self->table.posts);
        size_t link_count = with_lanes(links, sightings, count, POST_LINK);
        offer(self, sightings, with_lanes(sightings, sightings, count, POST_LINK - 1));
        follow_links(next, self->table.posts, links, link_count);
        self->steps += link_count;
    }
    return !next->count;
}

/* A crowd is often in order along its lanes, and each critter then beats the last. Taking the
 * sample in several sweeps, out of turn, lets a tower skip most of that approach. */
static bool stream_sample(stream *self) {
    enum { SWEEPS = 7, STRIDE = SWEEPS * BATCH_ROWS };
    visits *next = &self->waiting;
    size_t count = self->all.critters.count;
    for (size_t sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t first = sweep * 3 % SWEEPS * BATCH_ROWS; first < count; first += STRIDE) {
            prefetch_points(self->points, first + CPU_SAMPLE_SHARE * STRIDE, SAMPLE_ROWS);
            for (size_t i = 0; i < SAMPLE_ROWS; i++)
                next->row[next->count + i] = first + i;
            next->count += lesser(count - first, SAMPLE_ROWS);
            if (next->count >= BATCH_ROWS && !visit_posts(self))
                return false;
        }
    }
    return visit_posts(self);
}

static bool stream_rest(stream *self, const reach_map *map) {
    visits *next = &self->waiting;
    size_t count = self->all.critters.count;
    for (size_t first = SAMPLE_ROWS; first < count; first += BATCH_ROWS) {
        size_t rows = lesser(count - first, BATCH_ROWS - SAMPLE_ROWS);
        prefetch_points(self->points, first + 2 * BATCH_ROWS, BATCH_ROWS - SAMPLE_ROWS);
        next->count += list_painted(next->row + next->count, map, self->points, first, rows);
        if (next->count >= BATCH_ROWS && !visit_posts(self))
            return false;
    }
    return visit_posts(self);
}

bool KERNEL(stream)(const parapet_room *room, const cpu_stream_plan *plan,
                    const cpu_stream_memory *memory) {
    hunt *hunts = memory->hunts;
    bool plain = rule_room_is_plain(room);
    for (uint32_t row = 0; row < room->towers.count; row++)
        hunt_begin(&hunts[row], room, row, plan->radius_max, plain);

    stream self = {.all.critters = room->critters,
                   .plain = plain,
                   .hunts = hunts,
                   .steps_max = plan->steps_max};
    self.table = (post_table){.cells = plan->post_cells,
                              .posts = memory->posts,
                              .count_max = plan->posts_max,
                              .taken = memory->cells};
    self.points = plane_of(plan->post_cells.axis, &room->critters);
    if (!post_towers(self.table, hunts, room->towers.count) || !stream_sample(&self))
        return false;
    reach_map map = {plan->map_cells, memory->cells};
    paint_reach(map, hunts, room->towers.count);
    if (!stream_rest(&self, &map))
        return false;

    for (uint32_t row = 0; row < room->towers.count; row++)
        hunt_end(&hunts[row], room, row, plain);
    return true;
}
