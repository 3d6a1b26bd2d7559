/* Measures, on a sample, how thickly the towers' reach lies where the critters are. */
#include "gpu/host/cells.h"
#include "gpu/host/hunt.h"

/* So many pairs are compared that an overlap of one shows several times over. */
enum { PAIRS_PER_TOWER = 8, CRITTERS_PER_PAIR = 16, SAMPLES_MAX = 512 };

typedef struct sample {
    size_t count; /* whole vectors */
    float across[SAMPLES_MAX], down[SAMPLES_MAX], reach[SAMPLES_MAX];
} sample;

static size_t sample_size(const parapet_room *room) {
    uint32_t pairs =
        room->towers.count * PAIRS_PER_TOWER + room->critters.count / CRITTERS_PER_PAIR;
    return lesser(round_up((size_t)sqrtf((float)pairs), 16), SAMPLES_MAX);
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
        hunt_begin(&tower, room, draw(SAMPLES_MAX + i, room->towers.count), radius_max, false);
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

/* The share of pairs in which the one's square, widened by `margin`, holds the other. */
static float share_within(const sample *squares, const sample *points, float margin) {
    ints within = {0};
    for (size_t i = 0; i < squares->count; i++) {
        floats reach = floats_all(squares->reach[i] + margin);
        for (size_t first = 0; first < points->count; first += LANES) {
            floats dx = floats_at(points->across + first) - squares->across[i];
            floats dy = floats_at(points->down + first) - squares->down[i];
            floats apart = floats_max(floats_max(dx, -dx), floats_max(dy, -dy));
            within = ints_tally(within, floats_at_most(apart, reach));
        }
    }
    float pairs = squares == points ? -(float)points->count : 0; /* none is its own neighbour */
    for (size_t lane = 0; lane < LANES; lane++)
        pairs += (float)within[lane];
    return pairs / (float)(squares->count * points->count);
}

cpu_survey KERNEL(survey)(const parapet_room *room) {
    cpu_survey seen = {.fitted = parapet_grid_fit(&room->critters, GRID_CELLS_MAX)};
    for (size_t axis = 0; axis < 2; axis++)
        seen.length[axis] = axis_length(&seen.fitted.axis[axis]);
    sample towers, critters;
    towers.count = critters.count = sample_size(room);
    float radius_max = sample_critters(&critters, &seen.fitted, &room->critters);
    sample_towers(&towers, &seen, room, radius_max);
    float count = (float)room->towers.count;
    seen.cell_width = fmaxf(2 * sqrtf(seen.length[0] * seen.length[1] / count), seen.edges);
    seen.overlap = count * share_within(&towers, &critters, 0);
    seen.cell_overlap = count * share_within(&towers, &critters, seen.cell_width / 2);
    seen.huddled = share_within(&critters, &critters, seen.edges / 4);
    seen.stacked = share_within(&critters, &critters, 0);
    return seen;
}
