/* The CPU engine's inner loops. Their sources are compiled once for each instruction set. */
#ifndef PARAPET_HOST_KERNELS_H
#define PARAPET_HOST_KERNELS_H

#include "gpu/host/mesh.h"
#include "gpu/tree.h"

enum {
    CPU_CACHED_CRITTERS_MAX = 1 << 17,
    CPU_WHOLE_CRITTERS_MAX = 1 << 19, /* more are sorted a district at a time */
    CPU_DISTRICTS = 64,
    CPU_SAMPLE_SHARE = 16, /* a stream's sample is one critter in so many */
    CPU_SAMPLES_MAX = 512, /* of towers, and of critters, in a survey */
    CPU_POST_LANE_BYTES = 16,
    CPU_BRUSH_CELLS = 16,
    CPU_OFFER_STEPS = 4, /* the exact rule for one pair, where following a link is one step */
};

/* Towers times critters in a slice. */
#define CPU_SLICE_PAIRS (1U << 23)

/* Fills columns up to whole leaves. As a coordinate it is infinity. */
#define PADDING 0x7F800000U

/* The rows may lie past the column's end. */
ALWAYS_INLINE void prefetch(const void *column, size_t first, size_t rows) {
    for (size_t row = first; row < first + rows; row += 64 / sizeof(word))
        __builtin_prefetch((const word *)column + row);
}

/* Scratch memory for sorting by cell. */
typedef struct cpu_sort {
    uint32_t critters_per_cell;
    const uint16_t *curve; /* the cells in the curve's order, as down << GRID_BITS_MAX | across */
    uint32_t *next_row;    /* one for each cell */
    uint32_t *spare;       /* two for each critter */
    uint16_t *cell_of;     /* one for each critter or tower */
} cpu_sort;

/* A tower's square is the one around its reach. */
typedef struct cpu_survey {
    grid fitted;        /* to the critters and the towers */
    float length[2];    /* of its axes */
    float edges, area;  /* a square's mean width plus height, and mean area, at most the grid's */
    float overlap;      /* how many squares hold a critter, on average */
    float cell_width;   /* one that is likely to suit a post */
    float cell_overlap; /* how many squares reach into such a cell around a critter */
    float shrinking;    /* the share of towers whose reach shrinks as they find targets */
    float busy;         /* how many towers have critters in their squares */
    float stacked;      /* the chance that two critters are on one spot */
    float radius_max;   /* of every critter in a full survey; otherwise only of the sample */
} cpu_survey;

typedef struct cpu_stream_plan {
    mesh post_cells, map_cells; /* the map's are the finer */
    size_t posts_max, steps_max;
    float radius_max; /* no critter's is greater */
} cpu_stream_plan;

typedef struct cpu_stream_memory {
    void *posts;    /* posts_max of them, aligned */
    void *hunts;    /* one for each tower */
    uint8_t *cells; /* one for each cell of the map, and CPU_BRUSH_CELLS more */
} cpu_stream_memory;

/* The room has towers and critters. `samples_max` is a multiple of 16, and CPU_SAMPLES_MAX for a
 * full survey. */
typedef cpu_survey cpu_surveyor(const parapet_room *room, size_t samples_max);

/* Answers the whole room; or gives up, once it needs more posts or steps than the plan allows. */
typedef bool cpu_stream(const parapet_room *room, const cpu_stream_plan *plan,
                        const cpu_stream_memory *memory);

typedef struct cpu_bands_plan {
    mesh cells;              /* at most GRID_CELLS_MAX */
    float radius_max;        /* no critter's is greater */
    float pair_ns, offer_ns; /* the prices of an estimate, and of the exact rule */
    float ns_max;            /* what the towers may spend on those */
} cpu_bands_plan;

typedef struct cpu_bands {
    cpu_bands_plan plan;
    crowd sorted;     /* with a leaf's worth of padding after the last */
    uint32_t *starts; /* each cell's first row, and then the count */
    double ns_spent;
} cpu_bands;

/* Fills in bands that have their plan and their memory. `cell_of` has room for each critter. */
typedef void cpu_sort_bands(cpu_bands *bands, const parapet_critters *from, uint16_t *cell_of);

/* Lists the rows of `points` in the order of their cells. */
typedef void cpu_order(const cpu_sort *sort, const grid *cells, const parapet_critters *points,
                       uint32_t *order);

/* Copies more than CPU_WHOLE_CRITTERS_MAX critters to `to`, district by district, and says where
 * each district ends. */
typedef void cpu_deal(const cpu_sort *sort, const parapet_critters *critters, const crowd *to,
                      uint32_t ends[CPU_DISTRICTS]);

/* Fills in a tree that has been laid out with a child for each lane. */
typedef void cpu_build(const tree *index, const parapet_critters *from, const cpu_sort *sort);

/* These two answer some of the room's towers. */
typedef void cpu_search(const parapet_room *room, const tree *index, const uint32_t *towers,
                        uint32_t count);
typedef void cpu_scan(const parapet_room *room, uint32_t first, uint32_t end);

/* Likewise, but stops once the plan's time is spent. Returns the first tower that it left. */
typedef uint32_t cpu_search_bands(const parapet_room *room, cpu_bands *bands, uint32_t first,
                                  uint32_t end);

typedef struct cpu_kernels {
    parapet_simd simd;
    cpu_surveyor *survey;
    cpu_stream *stream;
    cpu_order *order;
    cpu_build *build;
    cpu_search *search;
    cpu_sort_bands *sort_bands;
    cpu_search_bands *search_bands;
    cpu_scan *scan;
} cpu_kernels;

#define EACH_KERNEL(name) parapet_##name##_baseline, parapet_##name##_avx2, parapet_##name##_avx512
cpu_surveyor EACH_KERNEL(survey);
cpu_stream EACH_KERNEL(stream);
cpu_order EACH_KERNEL(order);
cpu_deal EACH_KERNEL(deal);
cpu_build EACH_KERNEL(build);
cpu_search EACH_KERNEL(search);
cpu_sort_bands EACH_KERNEL(sort_bands);
cpu_search_bands EACH_KERNEL(search_bands);
cpu_scan EACH_KERNEL(scan);

#if defined(KERNELS_AVX512)
#define KERNEL(name) parapet_##name##_avx512
#elif defined(KERNELS_AVX2)
#define KERNEL(name) parapet_##name##_avx2
#else
#define KERNEL(name) parapet_##name##_baseline
#endif

#endif
