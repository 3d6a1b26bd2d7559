/* Measures, on a sample, how thickly the towers' reach lies where the critters are. */
#include "gpu/host/cells.h"
#include "gpu/host/hunt.h"

/* So many pairs are compared that an overlap of one shows several times over. */
enum { PAIRS_PER_TOWER = 5, CRITTERS_PER_PAIR = 16 };

typedef struct sample {
    size_t count; /* whole vectors */
    float across[CPU_SAMPLES_MAX], down[CPU_SAMPLES_MAX], reach[CPU_SAMPLES_MAX];
} sample;

static size_t sample_size(const parapet_room *room, size_t samples_max) {
    uint32_t pairs =
        room->towers.count * PAIRS_PER_TOWER + room->critters.count / CRITTERS_PER_PAIR;
    return lesser(round_up((size_t)sqrtf((float)pairs), 16), samples_max);
}

static uint32_t draw(size_t turn, uint32_t count) {
    return (rule_mix(turn) >> 32) * count >> 32;
}

/* Returns the greatest radius. */
static float sample_critters(sample *drawn, const grid *fitted, const parapet_critters *critters) {
    plane points = plane_of(fitted->axis, critters);
    float radius_max = 0;
    for (size_t i = 0; i < drawn->count; i++) {
        uint32_t row = draw(i, critters->count);
        drawn->across[i] = points.across[row];
        drawn->down[i] = points.down[row];
        drawn->reach[i] = 0;
        if (critters->radius && critters->radius[row] > radius_max)
            radius_max = critters->radius[row];
    }
    return radius_max;
}

static void sample_towers(sample *drawn, cpu_survey *seen, const parapet_room *room,
                          float radius_max) {
    const grid_axis *axis = seen->fitted.axis;
    float share = 1 / (float)drawn->count;
    for (size_t i = 0; i < drawn->count; i++) {
        hunt tower;
        hunt_begin(&tower, room, draw(CPU_SAMPLES_MAX + i, room->towers.count), radius_max, false);
        drawn->across[i] = tower_coordinate(&tower.tower, axis[0].column);
        drawn->down[i] = tower_coordinate(&tower.tower, axis[1].column);
        float reach = drawn->reach[i] = sqrtf(tower.limit_sq > 0 ? tower.limit_sq : 0);
        float width = 2 * reach < seen->length[0] ? 2 * reach : seen->length[0];
        float height = 2 * reach < seen->length[1] ? 2 * reach : seen->length[1];
        seen->edges += share * (width + height);
        seen->area += share * width * height;
        seen->shrinking += tower.distance_decides ? share : 0;
    }
}

/* Shares of the pairs in which the one's square holds the other. */
typedef struct shares {
    float inside, within_margin;
} shares;

ALWAYS_INLINE floats magnitude(floats values) {
    return (floats)((ints)values & INT32_MAX);
}

static shares compare(const sample *squares, const sample *points, float margin) {
    ints inside = {0}, within_margin = {0};
    for (size_t first = 0; first < squares->count; first += LANES) {
        floats across = floats_at(squares->across + first), down = floats_at(squares->down + first);
        floats reach = floats_at(squares->reach + first);
        for (size_t i = 0; i < points->count; i++) {
            floats apart = floats_max(magnitude(across - points->across[i]),
                                      magnitude(down - points->down[i]));
            inside = ints_tally(inside, floats_at_most(apart, reach));
            within_margin = ints_tally(within_margin, floats_at_most(apart, reach + margin));
        }
    }
    int32_t selves = squares == points ? (int32_t)points->count : 0;
    int32_t sums[2] = {-selves, -selves};
    for (size_t lane = 0; lane < LANES; lane++) {
        sums[0] += inside[lane];
        sums[1] += within_margin[lane];
    }
    float pairs = (float)(squares->count * points->count);
    return (shares){fmaxf((float)sums[0], 0) / pairs, fmaxf((float)sums[1], 0) / pairs};
}

cpu_survey KERNEL(survey)(const parapet_room *room, size_t samples_max) {
    cpu_survey seen = {.fitted = parapet_grid_fit(&room->critters, GRID_CELLS_MAX)};
    for (size_t axis = 0; axis < 2; axis++)
        seen.length[axis] = axis_length(&seen.fitted.axis[axis]);
    sample towers, critters;
    towers.count = critters.count = sample_size(room, samples_max);
    float radius_max = sample_critters(&critters, &seen.fitted, &room->critters);
    sample_towers(&towers, &seen, room, radius_max);

    float count = (float)room->towers.count;
    seen.cell_width = fmaxf(2 * sqrtf(seen.length[0] * seen.length[1] / count), seen.edges);
    shares reached = compare(&towers, &critters, seen.cell_width / 2);
    seen.overlap = count * reached.inside;
    seen.cell_overlap = count * reached.within_margin;
    /* The more the crowd huddles, the fewer towers share its overlap. About as many again have only
     * its fringe. */
    shares huddled = compare(&critters, &critters, seen.edges / 4);
    seen.stacked = huddled.inside;
    seen.busy = fminf(2 * (seen.overlap + 0.1F) / huddled.within_margin, count);
    return seen;
}
