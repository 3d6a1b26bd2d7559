/* The features here are the flags in meson.build. */
#include "protocol/read/dispatch.h"

parapet_quick_ways parapet_choose_quick_ways(parapet_simd simd_max) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                  __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("vpclmulqdq");
    if (avx512 && simd_max >= PARAPET_SIMD_AVX512)
        return (parapet_quick_ways){parapet_match_avx512, parapet_skim_avx512};
    if (avx2 && simd_max >= PARAPET_SIMD_AVX2)
        return (parapet_quick_ways){parapet_match_avx2, parapet_skim_avx2};
#endif
    (void)simd_max;
    return (parapet_quick_ways){parapet_match_baseline, parapet_skim_baseline};
}
