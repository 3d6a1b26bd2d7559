/* What the ways to answer cost. Prices are in nanoseconds, fitted to parapet-bench on a Zen 5 core,
 * and lie between those of a crowd on lanes and of one on a field. */
#include "gpu/host/plan.h"

enum {
    INDEX_SETUP_NS = 1000,
    STREAM_SETUP_NS = 3000,
    CRITTERS_PER_HUNT_MIN = 16,
    CACHED_LANES_MAX = 1 << 16
};

typedef struct prices {
    float scan_tower, scan_pair;
    float early_pair; /* extra for a scan's first critters, which often improve on the bar */
    float walk;       /* a tower's, down a tree of several levels */
    float offer;      /* a stream's exact rule for one pair */
} prices;

static prices prices_for(const parapet_room *room) {
    if (rule_room_is_plain(room))
        return (prices){8, 0.027F, 0.015F, 60, 6};
    bool is_scored = room->towers.policy || room->critters.priority;
    float shots = (float)room->hits_per_tower;
    return (prices){.scan_tower = 22,
                    .scan_pair = is_scored ? 0.12F : 0.03F,
                    .early_pair = 0.06F * shots,
                    .walk = (is_scored ? 100.0F : 70.0F) + 25 * shots,
                    .offer = 7 + shots};
}

static float scan_ns(const parapet_room *room, const prices *each, parapet_simd simd) {
    static const float narrowness[] = {3.3F, 1.55F, 1}; /* of the vectors, by parapet_simd */
    uint32_t critters = room->critters.count;
    float pairs_ns =
        (float)critters * each->scan_pair + (float)lesser(critters, 1024) * each->early_pair;
    return 20 + (float)room->towers.count * (each->scan_tower + pairs_ns * narrowness[simd]);
}

static float index_ns(const parapet_room *room, const prices *each) {
    uint32_t critters = room->critters.count;
    float critter_ns = 1 + 0.3F * (float)critters_column_count(&room->critters);
    if (critters > CPU_CACHED_CRITTERS_MAX)
        critter_ns *= critters > CPU_WHOLE_CRITTERS_MAX ? 2.25F : 1.25F;
    float walk_ns = critters > 1024 ? each->walk : each->walk / 2;
    return INDEX_SETUP_NS + (float)critters * critter_ns + (float)room->towers.count * walk_ns;
}

/* What a stream costs wherever its towers are: the cull, and each tower's hunt and paint. */
static float stream_base_ns(const parapet_room *room) {
    return STREAM_SETUP_NS + 0.44F * (float)room->critters.count + 25 * (float)room->towers.count;
}

/* What a survey lets a stream expect. */
typedef struct forecast {
    cpu_survey seen;
    float towers, critters, post_towers;
    float busy;   /* towers that have critters in range */
    float visits; /* critters that come to a post */
    float offers; /* pairs that meet the exact rule */
} forecast;

static forecast forecast_for(const parapet_room *room, const cpu_kernels *kernels) {
    cpu_survey seen = kernels->survey(room);
    float towers = (float)room->towers.count, critters = (float)room->critters.count;
    float shots = (float)room->hits_per_tower, shrinking = seen.shrinking;
    float in_range = critters * seen.overlap * (float)M_PI_4;
    /* The pairs in range fall to few towers if the crowd huddles. */
    float busy = fminf(2 * (seen.overlap + 0.1F) / fabsf(seen.huddled), towers);
    /* These two are for towers that shrink. The others see all that is in range. */
    float offers = fminf(busy * (4 * shots + 1.5F * seen.overlap), in_range);
    float painted = 20 * shots * towers / critters + 0.02F * seen.overlap;
    /* Ties never shrink a reach, and the sample may well have missed a tower by the stack. */
    offers += seen.stacked * (in_range + critters);
    painted = fminf(painted + seen.stacked + 1 - shrinking, 1 - expf(-seen.overlap));
    return (forecast){.seen = seen,
                      .towers = towers,
                      .critters = critters,
                      .busy = busy,
                      .post_towers = (float)(4U << kernels->simd) - 1,
                      .visits = critters * (1.0F / CPU_SAMPLE_SHARE + painted),
                      .offers = shrinking * offers + (1 - shrinking) * in_range};
}

static float cells_needed(const forecast *likely, float width) {
    return (likely->seen.length[0] / width + 3) * (likely->seen.length[1] / width + 3);
}

static float lanes_taken(const forecast *likely, float width) {
    return likely->towers * (1 + (likely->seen.edges + likely->seen.area / width) / width);
}

/* The root of the towers in a cell grows in step with the cell's width. The survey's count is
 * raised by one, since so few may be luck. */
static float links_followed(const forecast *likely, float width) {
    const cpu_survey *seen = &likely->seen;
    float root = sqrtf(seen->overlap);
    root += (sqrtf(seen->cell_overlap + 1) - root) * width / seen->cell_width;
    float links = root * root / likely->post_towers - 0.4F;
    return links > 0 ? links * likely->visits : 0;
}

static float posts_ns(const forecast *likely, float width) {
    return 3 * cells_needed(likely, width) + 3.5F * lanes_taken(likely, width) +
           2.2F * links_followed(likely, width);
}

/* Narrow cells take longer to fill, and wide ones make for more links. */
static float best_width(const forecast *likely) {
    float width = 4 * likely->seen.cell_width;
    while (posts_ns(likely, 0.85F * width) < posts_ns(likely, width))
        width *= 0.85F;
    return width;
}

/* A finer map takes longer to paint, and lets fewer critters by. It stays within the cache, and
 * within a multiple of the posts, whose number then bounds the work of painting too. */
static float map_width(const forecast *likely, float post_width) {
    float cells = fminf(12 * sqrtf(likely->critters * likely->towers), 1 << 20);
    return post_width / fminf(fmaxf(sqrtf(cells / cells_needed(likely, post_width)), 1), 48);
}

/* A forecast can be far off. So a stream may take only as long as the fallback, or a slice, and
 * about as much memory as an index. */
static void plan_stream(const parapet_room *room, const cpu_kernels *kernels, const prices *each,
                        cpu_plan *plan) {
    forecast likely = forecast_for(room, kernels);
    float width = best_width(&likely);
    float meeting_ns = 1.1F * likely.visits + each->offer * likely.offers;
    /* Visits come in no order, so they are slow once their posts and hunts outgrow the cache. */
    float busy_lanes = lanes_taken(&likely, width) * likely.busy / likely.towers;
    float ns = stream_base_ns(room) + posts_ns(&likely, width) +
               meeting_ns * (busy_lanes > CACHED_LANES_MAX ? 2.0F : 1.0F);
    float offers_max = fminf(plan->ns / each->offer, CPU_SLICE_PAIRS);
    float posts = cells_needed(&likely, width) + lanes_taken(&likely, width) / likely.post_towers;
    bool fits = likely.offers < offers_max && posts * likely.post_towers < likely.critters;
    if (!(fits && ns < plan->ns)) /* also if an unlawful value has made it NaN */
        return;
    plan->ns = ns;
    plan->route = CPU_STREAM;
    cpu_stream_plan *stream = &plan->stream;
    stream->post_cells = mesh_of_squares(&likely.seen.fitted, width);
    stream->map_cells = mesh_of_squares(&likely.seen.fitted, map_width(&likely, width));
    stream->posts_max = mesh_cell_count(&stream->post_cells) + (size_t)posts;
    stream->steps_max = CPU_OFFER_STEPS * (size_t)offers_max;
}

static bool is_worth_a_survey(const parapet_room *room, const prices *each, float ns_to_beat) {
    const parapet_towers *towers = &room->towers;
    const parapet_critters *critters = &room->critters;
    bool has_values = towers->range && towers->x && towers->y && critters->x && critters->y;
    float least_ns = stream_base_ns(room) + 6 * each->offer * (float)towers->count;
    return has_values && towers->count <= critters->count / CRITTERS_PER_HUNT_MIN &&
           least_ns < 0.8F * ns_to_beat;
}

void parapet_cpu_plan(const parapet_room *room, const cpu_kernels *kernels, cpu_plan *plan) {
    prices each = prices_for(room);
    plan->ns = scan_ns(room, &each, kernels->simd);
    plan->route = plan->fallback = CPU_SCAN;
    if (plan->ns < INDEX_SETUP_NS)
        return;
    float indexed_ns = index_ns(room, &each);
    if (indexed_ns < plan->ns) {
        plan->ns = indexed_ns;
        plan->route = plan->fallback = CPU_INDEX;
    }
    if (is_worth_a_survey(room, &each, plan->ns))
        plan_stream(room, kernels, &each, plan);
}
