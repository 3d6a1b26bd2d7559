/* What the ways to answer cost. Prices are in nanoseconds, fitted to parapet-bench on a Zen 5 core.
 * An unlawful value can make a cost NaN, which is never the least. */
#include "gpu/host/plan.h"

enum { INDEX_SETUP_NS = 1000, SURVEY_NS = 2000 };

typedef struct prices {
    float scan_tower, scan_pair;
    float early_pair; /* extra for a tower's first critters, which often improve on the bar */
    float sort;       /* a critter's */
    float walk;       /* a tower's, down a tree of several levels */
    float offer;      /* a stream's exact rule for one pair */
} prices;

/* A room as the plan sees it. */
typedef struct job {
    float towers, critters, shots;
    float post_towers;
    parapet_simd simd;
    prices each;
    cpu_survey seen; /* not until it is worth taking */
} job;

static prices prices_for(const parapet_room *room, parapet_simd simd) {
    prices each = {8, 0.027F, 0.015F, 1.6F, 60, 6};
    if (!rule_room_is_plain(room)) {
        bool is_scored = room->towers.policy || room->critters.priority;
        float shots = (float)room->hits_per_tower;
        each = (prices){.scan_tower = 22,
                        .scan_pair = is_scored ? 0.12F : 0.03F,
                        .early_pair = 0.06F * shots,
                        .sort = 1 + 0.35F * (float)critters_column_count(&room->critters),
                        .walk = (is_scored ? 100.0F : 70.0F) + 25 * shots,
                        .offer = 7 + shots};
    }
    static const float narrowness[] = {3.3F, 1.55F, 1}; /* of the vectors, by parapet_simd */
    each.scan_pair *= narrowness[simd];
    each.early_pair *= narrowness[simd];
    if (room->critters.count > CPU_CACHED_CRITTERS_MAX)
        each.sort *= room->critters.count > CPU_WHOLE_CRITTERS_MAX ? 2.2F : 1.25F;
    return each;
}

static float scan_ns(const job *work) {
    const prices *each = &work->each;
    float early = work->critters < 1024 ? work->critters : 1024;
    return 20 + work->towers * (each->scan_tower + work->critters * each->scan_pair +
                                early * each->early_pair);
}

static float index_ns(const job *work) {
    float depth = work->critters <= 1024 ? 0.5F : work->critters <= 16384 ? 0.75F : 1;
    return INDEX_SETUP_NS + work->critters * work->each.sort +
           work->towers * work->each.walk * depth;
}

/* With its border. */
static float cells_needed(const job *work, float width, float height) {
    return (work->seen.length[0] / width + 3) * (work->seen.length[1] / height + 3);
}

/* Those that reach into a critter's cell. Their root grows in step with the cell's width. The
 * survey's count is raised by one, since so few may be luck. */
static float towers_in_cell(const cpu_survey *seen, float width) {
    float root = sqrtf(seen->overlap);
    root += (sqrtf(seen->cell_overlap + 1) - root) * width / seen->cell_width;
    return root * root;
}

/* What bands cost wherever the towers are. */
static float bands_base_ns(const job *work) {
    if (work->critters > CPU_WHOLE_CRITTERS_MAX)
        return INFINITY;
    return SURVEY_NS + work->critters * work->each.sort + work->towers * work->each.scan_tower;
}

/* A band is a little higher than a square, so that most towers reach no more than two. The survey
 * can miss the few towers beside a stack, so the search may take only as long as an index. */
static void plan_bands(const job *work, cpu_plan *plan) {
    const cpu_survey *seen = &work->seen;
    const prices *each = &work->each;
    float cells_max = fminf(work->critters / 4 + 16, 0.8F * GRID_CELLS_MAX);
    float height = fmaxf(0.6F * seen->edges, (seen->length[0] + seen->length[1]) / cells_max);
    float width = height / 4;
    while (cells_needed(work, width, height) > cells_max) {
        width *= 1.25F;
        height = fmaxf(height, width);
    }
    float pairs = work->critters * towers_in_cell(seen, (width + height) / 2);
    float ns = bands_base_ns(work) + seen->busy * each->walk / 2 +
               pairs * (each->scan_pair + each->early_pair);
    plan->bands = (cpu_bands_plan){.cells = mesh_sized(&seen->fitted, width, height),
                                   .radius_max = seen->radius_max,
                                   .pair_ns = each->scan_pair,
                                   .offer_ns = each->offer,
                                   .ns_max = index_ns(work)};
    if (ns < plan->ns && mesh_cell_count(&plan->bands.cells) <= GRID_CELLS_MAX) {
        plan->ns = ns;
        plan->route = plan->fallback = CPU_BANDS;
    }
}

/* What a stream costs wherever its towers are: the cull, and each tower's hunt and paint. Many
 * towers' hunts would take most of the memory that it may have. */
static float stream_base_ns(const job *work) {
    if (16 * work->towers > work->critters)
        return INFINITY;
    return SURVEY_NS + 0.44F * work->critters + 18 * work->towers;
}

/* How many critters come to a post. Ties never shrink a reach. */
static float visits(const job *work) {
    const cpu_survey *seen = &work->seen;
    float once_shrunk = 20 * work->shots * work->towers / work->critters + 0.02F * seen->overlap;
    float painted =
        fminf(once_shrunk + seen->stacked + 1 - seen->shrinking, 1 - expf(-seen->overlap));
    return work->critters * (1.0F / CPU_SAMPLE_SHARE + painted);
}

/* How many pairs meet the exact rule. The sample may well have missed a tower by a stack. */
static float offers(const job *work) {
    const cpu_survey *seen = &work->seen;
    float in_range = work->critters * seen->overlap * (float)M_PI_4;
    float while_shrinking = fminf(seen->busy * (4 * work->shots + 1.5F * seen->overlap), in_range);
    return seen->shrinking * while_shrinking + (1 - seen->shrinking) * in_range +
           seen->stacked * (in_range + work->critters);
}

static float lanes_taken(const job *work, float width) {
    return work->towers * (1 + (work->seen.edges + work->seen.area / width) / width);
}

static float posts_ns(const job *work, float visit_count, float width) {
    float links = towers_in_cell(&work->seen, width) / work->post_towers - 0.4F;
    return 3 * cells_needed(work, width, width) + 3.5F * lanes_taken(work, width) +
           2.2F * visit_count * (links > 0 ? links : 0);
}

/* Narrow cells take longer to fill, and wide ones make for more links. */
static float post_width(const job *work, float visit_count) {
    float width = 4 * work->seen.cell_width;
    while (posts_ns(work, visit_count, 0.85F * width) < posts_ns(work, visit_count, width))
        width *= 0.85F;
    return width;
}

/* A finer map takes longer to paint, and lets fewer critters by. It stays within the cache, and
 * within a multiple of the posts, whose number then bounds the work of painting too. */
static mesh map_cells(const job *work, float width) {
    float cells = fminf(12 * sqrtf(work->critters * work->towers), 1 << 20);
    width /= fminf(fmaxf(sqrtf(cells / cells_needed(work, width, width)), 1), 48);
    return mesh_sized(&work->seen.fitted, width, width);
}

/* A survey can be far off. So a stream may take only as long as the fallback, and make only as many
 * offers as a slice has pairs. */
static void plan_stream(const job *work, cpu_plan *plan) {
    float visit_count = visits(work), offer_count = offers(work);
    float width = post_width(work, visit_count), lanes = lanes_taken(work, width);
    /* Visits come in no order, so they are slow once their posts and hunts outgrow the cache. */
    float slowness = lanes * work->seen.busy / work->towers > 1 << 16 ? 2 : 1;
    float ns = stream_base_ns(work) + posts_ns(work, visit_count, width) +
               slowness * (1.1F * visit_count + work->each.offer * offer_count);
    float offers_max = fminf(plan->ns / work->each.offer, CPU_SLICE_PAIRS);
    float posts = cells_needed(work, width, width) + lanes / work->post_towers;
    if (!(ns < plan->ns && offer_count < offers_max && posts * work->post_towers < work->critters))
        return;
    mesh post_cells = mesh_sized(&work->seen.fitted, width, width);
    plan->stream = (cpu_stream_plan){.post_cells = post_cells,
                                     .map_cells = map_cells(work, width),
                                     .posts_max = mesh_cell_count(&post_cells) + (size_t)posts,
                                     .steps_max = CPU_OFFER_STEPS * (size_t)offers_max,
                                     .radius_max = work->seen.radius_max};
    if (cpu_stream_lay_out(&plan->stream, (size_t)work->towers, work->simd).bytes >
        CPU_STREAM_BYTES_PER_CRITTER * (size_t)work->critters)
        return;
    plan->ns = ns;
    plan->route = CPU_STREAM;
}

static bool is_worth_a_survey(const parapet_room *room, const job *work, float ns_to_beat) {
    const parapet_towers *towers = &room->towers;
    const parapet_critters *critters = &room->critters;
    bool has_values = towers->range && towers->x && towers->y && critters->x && critters->y;
    float least_ns =
        fminf(bands_base_ns(work) + 10 * work->towers, stream_base_ns(work) + 45 * work->towers);
    return has_values && critters->count && least_ns < 0.85F * ns_to_beat;
}

void parapet_cpu_plan(const parapet_room *room, const cpu_kernels *kernels, size_t samples_max,
                      cpu_plan *plan) {
    job work;
    work.towers = (float)room->towers.count;
    work.critters = (float)room->critters.count;
    work.each = prices_for(room, kernels->simd);
    plan->ns = scan_ns(&work);
    plan->route = plan->fallback = CPU_SCAN;
    if (plan->ns < INDEX_SETUP_NS)
        return;
    if (index_ns(&work) < plan->ns) {
        plan->ns = index_ns(&work);
        plan->route = plan->fallback = CPU_INDEX;
    }
    if (!is_worth_a_survey(room, &work, plan->ns))
        return;
    work.shots = (float)room->hits_per_tower;
    work.simd = kernels->simd;
    work.post_towers = (float)(4U << kernels->simd) - 1;
    work.seen = kernels->survey(room, samples_max);
    plan_bands(&work, plan);
    plan_stream(&work, plan);
}
