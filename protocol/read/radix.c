/* Numbers are sorted by as many leading bits as should tell them apart, and then again wherever
 * those did not. */
#include "protocol/read/radix.h"

#include <string.h>
#include <sys/param.h>

/* With this many more bits than their count has, few numbers are left for a second round. */
enum { SPARE_BITS = 5, DIGIT_BITS_MAX = 11, FEW = 16 };

/* More numbers than this are first split by one short digit, into parts that fit the cache. */
enum { CACHED_MAX = 1 << 17, SPLIT_BITS = 8 };

/* Counting the lesser numbers takes no branch that could be mispredicted. */
static bool sort_few(uint64_t *numbers, size_t count, int low, uint64_t *spare) {
    for (size_t i = 0; i < count; i++)
        spare[i] = numbers[i];
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        for (size_t other = 0; other < count; other++)
            place += spare[other] < spare[i];
        numbers[place] = spare[i];
    }
    return parapet_next_tie(numbers, count, low, &(parapet_tie){0});
}

/* Keeps the order of numbers that have the same digit, and notes where each digit's run ends. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int low, int bits,
                          uint32_t *ends) {
    uint32_t mask = (1U << bits) - 1;
    memset(ends, 0, (mask + 1) * sizeof *ends);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        ends[from[i] >> low & mask]++;
#pragma GCC unroll 4
    for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
        uint32_t size = ends[digit];
        ends[digit] = start;
        start += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        to[ends[from[i] >> low & mask]++] = from[i];
}

/* One pass will do if the numbers are many for their bits. Not inlined, so that the counts are off
 * the stack during the recursion. */
__attribute__((noinline)) static void sort_by_bits(uint64_t *numbers, size_t count, int low,
                                                   int bits, uint64_t *spare) {
    uint32_t ends[1 << DIGIT_BITS_MAX];
    if (bits <= DIGIT_BITS_MAX && 4 * count >> bits > 0) {
        sort_by_digit(memcpy(spare, numbers, count * sizeof *spare), numbers, count, low, bits,
                      ends);
        return;
    }
    sort_by_digit(numbers, spare, count, low, bits / 2, ends);
    sort_by_digit(spare, numbers, count, low + bits / 2, bits - bits / 2, ends);
}

/* In these two, the numbers agree from bit `high` up. */
static bool sort_cached(uint64_t *numbers, size_t count, int low, int high, uint64_t *spare) {
    int bits = MIN(MIN(parapet_bit_width(count) + SPARE_BITS, 2 * DIGIT_BITS_MAX), high - low);
    sort_by_bits(numbers, count, high - bits, bits, spare);
    if (high - bits == low)
        return parapet_next_tie(numbers, count, low, &(parapet_tie){0});
    bool any_tie = false;
    for (parapet_tie tie = {0}; parapet_next_tie(numbers, count, high - bits, &tie);)
        any_tie |= parapet_radix_sort(numbers + tie.start, tie.count, low, spare);
    return any_tie;
}

/* The parts come back from the spare in order, so its start is always free for their sorts. */
static bool sort_in_parts(uint64_t *numbers, size_t count, int low, int high, uint64_t *spare) {
    uint32_t ends[1 << SPLIT_BITS];
    int bits = MIN(SPLIT_BITS, high - low);
    sort_by_digit(numbers, spare, count, high - bits, bits, ends);
    bool any_tie = false;
    for (uint32_t digit = 0, start = 0; digit < 1U << bits; start = ends[digit++]) {
        size_t size = ends[digit] - start;
        memcpy(numbers + start, spare + start, size * sizeof *spare);
        any_tie |= parapet_radix_sort(numbers + start, size, low, spare);
    }
    return any_tie;
}

bool parapet_radix_sort(uint64_t *numbers, size_t count, int low, uint64_t *spare) {
    if (count <= FEW)
        return sort_few(numbers, count, low, spare);
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= numbers[i] ^ numbers[0];
    int high = parapet_bit_width(varying);
    if (high <= low)
        return true;
    return count <= CACHED_MAX ? sort_cached(numbers, count, low, high, spare)
                               : sort_in_parts(numbers, count, low, high, spare);
}
