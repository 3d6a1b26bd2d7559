/* The vectors of one set of kernels. Arithmetic uses the compiler's vector operators; the rest is
 * here. The baseline is SSE2, or whatever SIMDe maps it to.
 *
 * The set alone decides LANES, even if -march allows more: the engine lays out a tree with
 * 4 << parapet_simd children a node. */
#ifndef PARAPET_HOST_SIMD_H
#define PARAPET_HOST_SIMD_H

#include "gpu/rule.h"

#if defined(KERNELS_AVX512)
#include <immintrin.h>
#define LANES 16
#define SIMD(operation) _mm512_##operation
typedef __m512i native_ints;
#elif defined(KERNELS_AVX2)
#include <immintrin.h>
#define LANES 8
#define SIMD(operation) _mm256_##operation
typedef __m256i native_ints;
#else
#include <simde/x86/sse4.1.h>
#define LANES 4
#define SIMD(operation) simde_mm_##operation
typedef simde__m128i native_ints;
#endif

typedef float floats __attribute__((vector_size(LANES * 4)));
typedef int32_t ints __attribute__((vector_size(LANES * 4)));
typedef uint32_t words __attribute__((vector_size(LANES * 4)));
typedef uint32_t lane_set; /* bit i stands for lane i */

ALWAYS_INLINE floats floats_at(const float *values) {
    return SIMD(loadu_ps)(values);
}

ALWAYS_INLINE ints ints_at(const void *values) {
    ints loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

ALWAYS_INLINE void ints_store(void *to, ints values) {
    memcpy(to, &values, sizeof values);
}

ALWAYS_INLINE floats floats_all(float value) {
    return SIMD(set1_ps)(value);
}

ALWAYS_INLINE ints ints_all(int32_t value) {
    return (ints){0} + value;
}

ALWAYS_INLINE ints lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ints_at(numbers);
}

ALWAYS_INLINE floats floats_min(floats a, floats b) {
    return SIMD(min_ps)(a, b);
}

/* Gives b if either is a NaN. */
ALWAYS_INLINE floats floats_max(floats a, floats b) {
    return SIMD(max_ps)(a, b);
}

ALWAYS_INLINE ints ints_min(ints a, ints b) {
    return (ints)SIMD(min_epi32)((native_ints)a, (native_ints)b);
}

/* a * a + sum. Fused or not, so it serves only estimates. */
ALWAYS_INLINE floats floats_add_square(floats sum, floats a) {
#if LANES > 4
    return SIMD(fmadd_ps)(a, a, sum);
#else
    return a * a + sum;
#endif
}

/* A lane_mask is what a comparison gives, in the processor's own form. It takes &, | and ~. */
#if LANES == 16
typedef __mmask16 lane_mask;

ALWAYS_INLINE lane_mask floats_at_most(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

ALWAYS_INLINE lane_mask ints_below(ints a, ints b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE lane_mask ints_equal(ints a, ints b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE ints ints_select(lane_mask mask, ints chosen, ints otherwise) {
    return (ints)_mm512_mask_mov_epi32((__m512i)otherwise, mask, (__m512i)chosen);
}

/* Left to widen a mask itself, gcc 12 may spill its 16 bits and read back more. */
ALWAYS_INLINE lane_set lanes_of(lane_mask mask) {
    lane_set lanes;
    __asm__("kmovw %1, %0" : "=r"(lanes) : "k"(mask));
    return lanes;
}

ALWAYS_INLINE lane_mask mask_of(lane_set lanes) {
    return lanes;
}
#else
typedef ints lane_mask;

ALWAYS_INLINE lane_mask floats_at_most(floats a, floats b) {
    return a <= b;
}

ALWAYS_INLINE lane_mask ints_below(ints a, ints b) {
    return a < b;
}

ALWAYS_INLINE lane_mask ints_equal(ints a, ints b) {
    return a == b;
}

ALWAYS_INLINE ints ints_select(lane_mask mask, ints chosen, ints otherwise) {
    return (chosen & mask) | (otherwise & ~mask);
}

ALWAYS_INLINE lane_set lanes_of(lane_mask mask) {
    return SIMD(movemask_ps)((floats)mask);
}

ALWAYS_INLINE lane_mask mask_of(lane_set lanes) {
    return ~ints_equal((1 << lane_numbers()) & (int32_t)lanes, ints_all(0));
}
#endif

/* Reads only `count` values, at most LANES. The other lanes are infinite. */
ALWAYS_INLINE floats floats_first(const float *values, size_t count) {
    floats loaded = floats_all(INFINITY);
#if LANES == 16
    return _mm512_mask_loadu_ps(loaded, (1U << count) - 1, values);
#elif LANES == 8
    ints wanted = lane_numbers() < (int32_t)count;
    return _mm256_blendv_ps(loaded, _mm256_maskload_ps(values, (__m256i)wanted), (floats)wanted);
#else
    for (size_t lane = 0; lane < count; lane++)
        loaded[lane] = values[lane];
    return loaded;
#endif
}

/* Adds 1 to the masked lanes. */
ALWAYS_INLINE ints ints_tally(ints counts, lane_mask mask) {
#if LANES == 16
    return ints_select(mask, counts + 1, counts);
#else
    return counts - mask;
#endif
}

/* Stores the masked lanes side by side, and counts them. There is room for a whole vector. */
ALWAYS_INLINE size_t ints_pack(void *to, lane_mask mask, ints values) {
#if LANES == 16
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32(mask, (__m512i)values));
    return __builtin_popcount(lanes_of(mask));
#else
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++) {
        ((int32_t *)to)[count] = values[lane];
        count += -mask[lane];
    }
    return count;
#endif
}

/* Folds a vector until every 128 bits of it are the same. */
#define HALVE(min, values, shuffle, order)                                                         \
    min(values, (__typeof__(values))shuffle((floats)(values), (floats)(values), order))
#if LANES == 16
#define FOLD_TO_128_BITS(min, values)                                                              \
    ((values) = HALVE(min, values, _mm512_shuffle_f32x4, 0x4E),                                    \
     (values) = HALVE(min, values, _mm512_shuffle_f32x4, 0xB1))
#elif LANES == 8
#define FOLD_TO_128_BITS(min, values) ((values) = HALVE(min, values, _mm256_permute2f128_ps, 1))
#else
#define FOLD_TO_128_BITS(min, values)
#endif

/* The least lane, in every lane. */
ALWAYS_INLINE ints ints_least(ints values) {
    FOLD_TO_128_BITS(ints_min, values);
    values = HALVE(ints_min, values, SIMD(shuffle_ps), 0x4E);
    return HALVE(ints_min, values, SIMD(shuffle_ps), 0xB1);
}

enum { DOUBLE_LANES = LANES / 2 };
typedef double doubles __attribute__((vector_size(LANES * 4)));

/* Fills two vectors. */
ALWAYS_INLINE void floats_widen(doubles *to, floats values) {
#if LANES == 16
    to[0] = _mm512_cvtps_pd(_mm512_castps512_ps256(values));
    to[1] = _mm512_cvtps_pd(_mm512_extractf32x8_ps(values, 1));
#elif LANES == 8
    to[0] = _mm256_cvtps_pd(_mm256_castps256_ps128(values));
    to[1] = _mm256_cvtps_pd(_mm256_extractf128_ps(values, 1));
#else
    to[0] = simde_mm_cvtps_pd(values);
    to[1] = simde_mm_cvtps_pd(simde_mm_movehl_ps(values, values));
#endif
}

/* Gives b if either is a NaN. */
ALWAYS_INLINE doubles doubles_min(doubles a, doubles b) {
    return SIMD(min_pd)(a, b);
}

ALWAYS_INLINE doubles doubles_least(doubles values) {
    FOLD_TO_128_BITS(doubles_min, values);
    return HALVE(doubles_min, values, SIMD(shuffle_ps), 0x4E);
}

ALWAYS_INLINE lane_set doubles_below(doubles a, doubles b) {
#if LANES == 16
    return lanes_of(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ));
#else
    return SIMD(movemask_pd)((doubles)(a < b));
#endif
}

#endif
