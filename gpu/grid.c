/* Fits a grid to a sample of the critters. */
#include "gpu/grid.h"

enum { SAMPLES = 64, GRID_BITS_MIN = 2 };

/* One axis of the sample, in order, and cut into stretches at its wide gaps. */
typedef struct survey {
    uint32_t column;
    float value[SAMPLES];
    uint64_t cuts; /* bit i: a stretch ends with value i */
    float length;  /* of all stretches together */
} survey;

/* Sorts by counting the lesser values, which vectorises and has no branch to mispredict. The last
 * bits of a key break ties, so values that differ only there may stay out of order. */
static void take_sample(survey *axis, const parapet_critters *critters) {
    const float *values = (const float *)critters_column(critters, axis->column);
    float drawn[SAMPLES];
    int32_t key[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        drawn[i] = values[(rule_mix(i) >> 32) * critters->count >> 32];
        key[i] = (int32_t)(((rule_ordered(drawn[i]) ^ 0x80000000U) & ~(SAMPLES - 1U)) | i);
    }
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t before = 0;
        for (uint32_t other = 0; other < SAMPLES; other++)
            before += key[other] < key[i];
        axis->value[before] = drawn[i];
    }
}

static void cut_at_gaps(survey *axis) {
    axis->cuts = 1ULL << (SAMPLES - 1);
    for (uint32_t stretches = 1;; stretches++) {
        uint32_t widest = 0;
        float widest_gap = 0;
        axis->length = 0;
        for (uint32_t i = 0; i < SAMPLES - 1; i++) {
            float gap = axis->cuts >> i & 1 ? 0 : axis->value[i + 1] - axis->value[i];
            axis->length += gap;
            widest = gap > widest_gap ? i : widest;
            widest_gap = gap > widest_gap ? gap : widest_gap;
        }
        if (stretches == GRID_RAMPS_MAX || !(widest_gap > axis->length / 4))
            return;
        axis->cuts |= 1ULL << widest;
    }
}

/* Each stretch gets cells by its share of the sample, and a margin for what the sample missed. */
static grid_axis spread_cells(const survey *axis, uint32_t bits) {
    grid_axis spread = {.column = axis->column};
    float cells_per_sample = ((float)(1U << bits) - 0.5F) / SAMPLES;
    uint32_t first = 0;
    for (uint64_t cuts = axis->cuts; cuts; cuts &= cuts - 1) {
        uint32_t last = __builtin_ctzll(cuts);
        float samples = (float)(last - first + 1);
        float length = fabsf(axis->value[last] - axis->value[first]);
        float margin = 2 * length / samples + 0x1p-60F, cells = cells_per_sample * samples;
        spread.ramp[spread.ramp_count++] = (grid_ramp){
            .start = axis->value[first] - margin,
            .cells_per_unit = cells / (length + 2 * margin),
            .cells = cells,
        };
        first = last + 1;
    }
    return spread;
}

uint32_t parapet_grid_bits(uint32_t cells_wanted) {
    uint32_t bits = GRID_BITS_MIN;
    while (bits < GRID_BITS_MAX && 2U << 2 * bits < cells_wanted)
        bits++;
    return bits;
}

grid parapet_grid_fit(const parapet_critters *critters, uint32_t cells_wanted) {
    survey axes[3];
    for (uint32_t column = COLUMN_X; column <= (critters->z ? COLUMN_Z : COLUMN_Y); column++) {
        axes[column].column = column;
        take_sample(&axes[column], critters);
        cut_at_gaps(&axes[column]);
    }
    const survey *wide[2] = {&axes[COLUMN_X], &axes[COLUMN_Y]};
    bool narrower = wide[1]->length < wide[0]->length;
    if (critters->z && axes[COLUMN_Z].length > wide[narrower]->length)
        wide[narrower] = &axes[COLUMN_Z];

    grid fitted = {.bits = parapet_grid_bits(cells_wanted)};
    for (int i = 0; i < 2; i++)
        fitted.axis[i] = spread_cells(wide[i], fitted.bits);
    return fitted;
}
