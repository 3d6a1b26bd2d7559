/* Vectors as wide as the instructions that this file is compiled for. Arithmetic uses the
 * compiler's vector operators; the rest is here. The baseline is SSE2, or whatever SIMDe maps it
 * to. */
#ifndef PARAPET_HOST_SIMD_H
#define PARAPET_HOST_SIMD_H

#include "gpu/rule.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define SIMD(operation) _mm512_##operation
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define SIMD(operation) _mm256_##operation
#else
#include <simde/x86/sse.h>
#define LANES 4
#define SIMD(operation) simde_mm_##operation
#endif

typedef float floats __attribute__((vector_size(LANES * 4)));
typedef int32_t ints __attribute__((vector_size(LANES * 4)));
typedef uint32_t lane_set; /* bit i stands for lane i */

ALWAYS_INLINE floats floats_at(const float *values) {
    return SIMD(loadu_ps)(values);
}

ALWAYS_INLINE ints ints_at(const void *values) {
    ints loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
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

ALWAYS_INLINE floats floats_max(floats a, floats b) {
    return SIMD(max_ps)(a, b);
}

/* a * a + sum. Fused or not, so it serves only estimates. */
ALWAYS_INLINE floats floats_add_square(floats sum, floats a) {
#if LANES > 4
    return SIMD(fmadd_ps)(a, a, sum);
#else
    return a * a + sum;
#endif
}

#if LANES == 16
ALWAYS_INLINE lane_set floats_at_most(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

ALWAYS_INLINE lane_set ints_below(ints a, ints b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE lane_set ints_equal(ints a, ints b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE floats floats_select(lane_set lanes, floats chosen, floats otherwise) {
    return _mm512_mask_mov_ps(otherwise, lanes, chosen);
}
#else
ALWAYS_INLINE lane_set floats_at_most(floats a, floats b) {
    return SIMD(movemask_ps)((floats)(a <= b));
}

ALWAYS_INLINE lane_set ints_below(ints a, ints b) {
    return SIMD(movemask_ps)((floats)(a < b));
}

ALWAYS_INLINE lane_set ints_equal(ints a, ints b) {
    return SIMD(movemask_ps)((floats)(a == b));
}

ALWAYS_INLINE floats floats_select(lane_set lanes, floats chosen, floats otherwise) {
    ints others = (ints_all((int32_t)lanes) & 1 << lane_numbers()) == 0;
    return (floats)(((ints)chosen & ~others) | ((ints)otherwise & others));
}
#endif

/* The least lane, in every lane. */
ALWAYS_INLINE floats floats_least(floats values) {
#if LANES == 16
    values = floats_min(values, _mm512_shuffle_f32x4(values, values, 0x4E));
    values = floats_min(values, _mm512_shuffle_f32x4(values, values, 0xB1));
#elif LANES == 8
    values = floats_min(values, _mm256_permute2f128_ps(values, values, 1));
#endif
    values = floats_min(values, SIMD(shuffle_ps)(values, values, 0x4E));
    return floats_min(values, SIMD(shuffle_ps)(values, values, 0xB1));
}

/* Those of the lanes that have the least value; never none, even among NaNs. */
ALWAYS_INLINE lane_set least_lanes(lane_set lanes, floats values) {
    floats least = floats_least(floats_select(lanes, values, floats_all(INFINITY)));
    lane_set found = lanes & floats_at_most(values, least);
    return found ? found : lanes;
}

#endif
