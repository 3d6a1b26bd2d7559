/* Measures, on a sample, how thickly the towers' reach lies where the critters are. */
#include "gpu/host/cells.h"
#include "gpu/host/hunt.h"

/* So many pairs are compared that an overlap of one shows several times over. */
enum { PAIRS_PER_TOWER = 5, CRITTERS_PER_PAIR = 16 };

/* So many critters, and then as many towers. */
typedef struct sample {
    float at[3][2 * CPU_SAMPLES_MAX], reach[2 * CPU_SAMPLES_MAX];
    size_t count;     /* whole vectors */
    size_t shrinking; /* towers */
    float radius_max;
} sample;

static size_t sample_size(const parapet_room *room, size_t samples_max) {
    uint32_t pairs =
        room->towers.count * PAIRS_PER_TOWER + room->critters.count / CRITTERS_PER_PAIR;
    return lesser(round_up((size_t)sqrtf((float)pairs), 16), samples_max);
}

static uint32_t draw(size_t turn, uint32_t count) {
    return (rule_mix(turn) >> 32) * count >> 32;
}

static float greatest_radius(const parapet_critters *critters) {
    extent all = extent_of(COLUMN_RADIUS, 0, 0);
    const word *radii = critters_column(critters, COLUMN_RADIUS);
    for (size_t row = 0; radii && row < critters->count; row++)
        all = extent_join(COLUMN_RADIUS, all, extent_of(COLUMN_RADIUS, radii[row], radii[row]));
    float least, greatest;
    extent_store(COLUMN_RADIUS, all, (word *)&least, (word *)&greatest);
    return greatest;
}

/* `radius_max` is the greatest that is known so far. */
static void take_sample(sample *drawn, const parapet_room *room, float radius_max) {
    for (size_t i = 0; i < drawn->count; i++) {
        const parapet_critters *critters = &room->critters;
        uint32_t row = draw(i, critters->count);
        drawn->at[COLUMN_X][i] = critters->x[row];
        drawn->at[COLUMN_Y][i] = critters->y[row];
        drawn->at[COLUMN_Z][i] = VALUE_OR(critters->z, row, 0);
        drawn->reach[i] = 0;
        if (critters->radius && critters->radius[row] > radius_max)
            radius_max = critters->radius[row];
    }
    drawn->radius_max = radius_max;
    drawn->shrinking = 0;
    for (size_t i = drawn->count; i < 2 * drawn->count; i++) {
        hunt tower;
        hunt_begin(&tower, room, draw(i, room->towers.count), radius_max, false);
        for (uint32_t column = COLUMN_X; column <= COLUMN_Z; column++)
            drawn->at[column][i] = tower_coordinate(&tower.tower, column);
        drawn->reach[i] = sqrtf(tower.limit_sq > 0 ? tower.limit_sq : 0);
        drawn->shrinking += tower.distance_decides;
    }
}

/* The grid covers the towers too. Were they to pile up at its edge, each straggler from the crowd
 * would meet them all. */
static void measure_ground(cpu_survey *seen, const sample *drawn, bool has_z) {
    parapet_critters points = {2 * drawn->count, drawn->at[COLUMN_X], drawn->at[COLUMN_Y],
                               .z = has_z ? drawn->at[COLUMN_Z] : NULL};
    seen->fitted = parapet_grid_fit(&points, GRID_CELLS_MAX);
    for (size_t axis = 0; axis < 2; axis++)
        seen->length[axis] = axis_length(&seen->fitted.axis[axis]);
    float share = 1 / (float)drawn->count;
    for (size_t i = drawn->count; i < 2 * drawn->count; i++) {
        float side = 2 * drawn->reach[i];
        float width = side < seen->length[0] ? side : seen->length[0];
        float height = side < seen->length[1] ? side : seen->length[1];
        seen->edges += share * (width + height);
        seen->area += share * width * height;
    }
}

/* Shares of the pairs in which a square holds a critter. */
typedef struct shares {
    float inside, within_margin;
} shares;

ALWAYS_INLINE floats magnitude(floats values) {
    return (floats)((ints)values & INT32_MAX);
}

/* The squares are those of one half of the sample, from `first` on. */
static shares compare(const sample *drawn, const grid *fitted, size_t first, float margin) {
    plane points = {drawn->at[fitted->axis[0].column], drawn->at[fitted->axis[1].column]};
    ints inside = {0}, within_margin = {0};
    for (size_t square = first; square < first + drawn->count; square += LANES) {
        floats across = floats_at(points.across + square), down = floats_at(points.down + square);
        floats reach = floats_at(drawn->reach + square);
        for (size_t i = 0; i < drawn->count; i++) {
            floats apart =
                floats_max(magnitude(across - points.across[i]), magnitude(down - points.down[i]));
            inside = ints_tally(inside, floats_at_most(apart, reach));
            within_margin = ints_tally(within_margin, floats_at_most(apart, reach + margin));
        }
    }
    int32_t selves = first == 0 ? (int32_t)drawn->count : 0;
    int32_t sums[2] = {-selves, -selves};
    for (size_t lane = 0; lane < LANES; lane++) {
        sums[0] += inside[lane];
        sums[1] += within_margin[lane];
    }
    float pairs = (float)(drawn->count * drawn->count);
    return (shares){fmaxf((float)sums[0], 0) / pairs, fmaxf((float)sums[1], 0) / pairs};
}

cpu_survey KERNEL(survey)(const parapet_room *room, size_t samples_max) {
    sample drawn;
    drawn.count = sample_size(room, samples_max);
    /* One giant widens every tower's square, and a sample would miss it. */
    take_sample(&drawn, room,
                samples_max == CPU_SAMPLES_MAX ? greatest_radius(&room->critters) : 0);
    cpu_survey seen = {.shrinking = (float)drawn.shrinking / (float)drawn.count,
                       .radius_max = drawn.radius_max};
    measure_ground(&seen, &drawn, room->critters.z);

    float count = (float)room->towers.count;
    seen.cell_width = fmaxf(2 * sqrtf(seen.length[0] * seen.length[1] / count), seen.edges);
    shares reached = compare(&drawn, &seen.fitted, drawn.count, seen.cell_width / 2);
    seen.overlap = count * reached.inside;
    seen.cell_overlap = count * reached.within_margin;
    /* The more the crowd huddles, the fewer towers share its overlap. About as many again have only
     * its fringe. */
    shares huddled = compare(&drawn, &seen.fitted, 0, seen.edges / 4);
    seen.stacked = huddled.inside;
    seen.busy = fminf(2 * (seen.overlap + 0.1F) / huddled.within_margin, count);
    return seen;
}
