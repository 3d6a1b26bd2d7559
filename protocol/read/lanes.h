/* The matcher's vector work, in as many lanes as the instructions being compiled for have. */
#ifndef PARAPET_PROTOCOL_READ_LANES_H
#define PARAPET_PROTOCOL_READ_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512VBMI2__)
#define VECTOR_BYTES 64
#define X86(name, a, b) ((lanes)_mm512_##name((__m512i)(a), (__m512i)(b)))
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(name, a, b) ((lanes)_mm256_##name((__m256i)(a), (__m256i)(b)))
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define X86(name, a, b) ((lanes)_mm_##name((__m128i)(a), (__m128i)(b)))
#else
#define VECTOR_BYTES 16
#endif
#define LANES (VECTOR_BYTES / 8)

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef int8_t lanes_i8 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t lanes_u8 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t lanes_u16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lanes_u32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t lanes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int64_t lanes_i64 __attribute__((vector_size(VECTOR_BYTES)));
typedef double lanes_f64 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lanes_narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef float lanes_f32 __attribute__((vector_size(VECTOR_BYTES / 2)));

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static inline uint64_t load_word(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline bool any_lane(lanes vector) {
#if VECTOR_BYTES == 64
    return _mm512_test_epi64_mask((__m512i)vector, (__m512i)vector) != 0;
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)vector, (__m256i)vector);
#else
    uint64_t any = 0;
    for (int lane = 0; lane < LANES; lane++)
        any |= vector[lane];
    return any != 0;
#endif
}

/* Without the instruction, the builtin is a call that spills every vector. */
static inline uint32_t count_bits(uint64_t bits) {
#if defined(__POPCNT__) || !defined(__SSE2__)
    return (uint32_t)__builtin_popcountll(bits);
#else
    bits -= bits >> 1 & EACH_BYTE(0x55);
    bits = (bits & EACH_BYTE(0x33)) + (bits >> 2 & EACH_BYTE(0x33));
    return (uint32_t)(((bits + (bits >> 4)) & EACH_BYTE(0x0F)) * EACH_BYTE(1) >> 56);
#endif
}

/* For runs of 32 bytes, at any address. */
#define SHORT_VECTOR vector_size(VECTOR_BYTES < 32 ? 16 : 32), aligned(1), may_alias
typedef int8_t short_lanes __attribute__((SHORT_VECTOR));
typedef uint8_t short_bytes __attribute__((SHORT_VECTOR));

/* A bit for each lane, set where the comparison held. */
static inline uint32_t lane_bits(short_lanes held) {
#ifdef __AVX2__
    return (uint32_t)_mm256_movemask_epi8((__m256i)held);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)held);
#else
    lanes bits = ((lanes)held & EACH_BYTE(1)) * UINT64_C(0x0102040810204080) >> 56;
    return (uint32_t)(bits[0] | bits[1] << 8);
#endif
}

/* These two give a bit for each of 32 or 64 bytes, set where it is `byte`. */
static inline uint32_t short_byte_bits(const char *at, char byte) {
    uint32_t bits = 0;
    for (size_t i = 0; i < 32; i += sizeof(short_lanes))
        bits |= lane_bits(*(const short_lanes *)(at + i) == (int8_t)byte) << i;
    return bits;
}

static inline uint64_t byte_bits(const char *at, char byte) {
#if VECTOR_BYTES == 64
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(at), _mm512_set1_epi8(byte));
#else
    return short_byte_bits(at, byte) | (uint64_t)short_byte_bits(at + 32, byte) << 32;
#endif
}

#if VECTOR_BYTES == 64
static inline int32_t *store_places(int32_t *places, __m512i found, int32_t base) {
    lanes_narrow wide = (lanes_narrow)_mm256_cvtepu8_epi32(_mm512_castsi512_si128(found));
    _mm256_storeu_si256((__m256i *)places, (__m256i)(wide + (uint32_t)base));
    return places + 8;
}
#endif

/* Appends base plus the place of each set bit, and may write 8 entries past the last. Writing a
 * fixed number, whatever the count, leaves no branch to mispredict. */
static inline int32_t *append_places(int32_t *places, uint64_t bits, int32_t base) {
    int32_t *end = places + count_bits(bits);
#if VECTOR_BYTES == 64
    const lanes ramp = (lanes){0, 8, 16, 24, 32, 40, 48, 56} * EACH_BYTE(1) + 0x0706050403020100;
    __m512i found = _mm512_maskz_compress_epi8(bits, (__m512i)ramp);
    for (; __builtin_expect(store_places(places, found, base) < end, 0); places += 8)
        found = _mm512_alignr_epi64(found, found, 1);
#else
    do {
        for (int i = 0; i < 8; i++, bits &= bits - 1)
            places[i] = base + __builtin_ctzll(bits | UINT64_C(1) << 63);
    } while ((places += 8) < end);
#endif
    return end;
}

/* In each lane the value of eight digits, which are a byte each with the most significant first. */
static inline lanes digits_value(lanes digits) {
#ifdef __AVX2__
    lanes twos = X86(maddubs_epi16, digits, (lanes_u16){0} + (1 << 8 | 10));
#else
    lanes_u16 twos = (lanes_u16)digits * (10 << 8 | 1) >> 8;
#endif
#ifdef X86
    lanes fours = X86(madd_epi16, twos, (lanes_u32){0} + (1 << 16 | 100));
    return X86(mul_epu32, fours, (lanes){0} + 10000) + (fours >> 32);
#else
    lanes_u32 fours = (lanes_u32)twos * (100 << 16 | 1) >> 16;
    return ((lanes)(fours * 10000) & UINT32_MAX) + ((lanes)fours >> 32);
#endif
}

/* For lanes below 256, copies the value to each of the lane's bytes. */
static inline lanes in_each_byte(lanes values) {
#ifdef __AVX2__
    static const _Alignas(lanes)
        uint64_t sources[] = {0, EACH_BYTE(8), 0, EACH_BYTE(8), 0, EACH_BYTE(8), 0, EACH_BYTE(8)};
    return X86(shuffle_epi8, values, *(const lanes *)sources);
#else
    lanes_u16 pairs = (lanes_u16)(values | values << 8);
    return (lanes)(lanes_u16){pairs[0], pairs[0], pairs[0], pairs[0],
                              pairs[4], pairs[4], pairs[4], pairs[4]};
#endif
}

/* For values below 2^52, which are the low bits of a double of that size. */
static inline lanes_f64 to_doubles(lanes integers) {
    return (lanes_f64)(integers | UINT64_C(0x4330000000000000)) - 0x1p52;
}

static inline lanes inside_word(lanes sizes, int word) {
    const lanes places = (lanes){0} + (0x0706050403020100 + EACH_BYTE(8) * word);
    return (lanes)((lanes_i8)sizes > (lanes_i8)places);
}

static inline lanes bytes_equal(lanes bytes, uint8_t byte) {
    return (lanes)((lanes_u8)bytes == byte);
}

static inline lanes not_digits(lanes digits) {
    return (lanes)((lanes_u8)digits > 9);
}

/* The functions below take a number in each lane, eight characters to a word, and its length. They
 * set bits in `doubtful` for a lane that they cannot vouch for. Masks are of whole bytes. */

/* For integers of 1 to 8 digits, without a sign. */
static inline lanes convert_integers(lanes words, lanes sizes, lanes *doubtful) {
    lanes text = words ^ EACH_BYTE('0');
    lanes digits = text << (64 - 8 * sizes);
    *doubtful |= not_digits(digits) | (bytes_equal(text, 0) & (sizes - 1));
    return digits_value(digits);
}

/* For integers of up to 19 digits, given also their last word and the two before it. */
static inline lanes_i64 convert_long_integers(lanes first_word, const lanes *last_words,
                                              lanes sizes, lanes *doubtful) {
    lanes minus = bytes_equal(first_word, '-') & 1, count = sizes - minus;
    lanes first_digit = (bytes_equal(first_word, '0') >> 8 * minus) & 0xFF;
    lanes counts = in_each_byte(count & 0x1F), value = {0};
    for (int word = 2; word >= 0; word--) {
        const lanes places = (lanes){0} + (0x0001020304050607 + EACH_BYTE(8) * word);
        lanes digits =
            (last_words[word] ^ EACH_BYTE('0')) & (lanes)((lanes_i8)counts > (lanes_i8)places);
        *doubtful |= not_digits(digits);
        value = value * 100000000 + digits_value(digits);
    }
    *doubtful |= (first_digit & (count - 1)) | ((count - 1) | (19 - count) | value) >> 63;
    return (lanes_i64)((value ^ -minus) + minus);
}

/* A decimal's first word, as a fraction. */
typedef struct numerals {
    lanes digits; /* seven, without the point */
    lanes unit;   /* a 1 in the place of the last digit before the point, and the sign bit */
    lanes doubtful;
} numerals;

/* Powers of ten, of which one is 1, that an exponent moves the point by. */
typedef struct point_shift {
    lanes_f64 left, right;
} point_shift;

/* For small values. SSE2 cannot compare whole lanes. */
static inline lanes below(lanes values, uint64_t limit) {
#ifdef __AVX2__
    return (lanes)((lanes_i64)values < (int64_t)limit);
#else
    return -((values - limit) >> 63);
#endif
}

static inline lanes either(lanes mask, lanes if_set, lanes if_clear) {
    return (if_set & mask) | (if_clear & ~mask);
}

/* Given a number's last four characters, returns the size of an exponent of one or two digits, or
 * 0. One that is too large stays in the number, and is then doubted. */
static inline lanes split_exponents(lanes endings, point_shift *shift) {
    lanes ones = (endings >> 24) ^ '0', tens = (endings >> 16 & 0xFF) ^ '0';
    lanes has_tens = below(tens, 10);
    lanes before = either(has_tens, endings, endings >> 8) & 0xFFFF;
    lanes is_negative = below((before >> 8) ^ '-', 1);
    lanes has_sign = is_negative | below((before >> 8) ^ '+', 1);
    lanes letter = either(has_sign, before & 0xFF, before >> 8) | 0x20;
    lanes exponent = ones + (10 * tens & has_tens);
    lanes found = below(letter ^ 'e', 1) & below(ones, 10) & below(exponent, 16);

    static const double squares[] = {1e1, 1e2, 1e4, 1e8};
    const lanes_f64 one = (lanes_f64){0} + 1;
    lanes_f64 power = one;
    for (int bit = 0; bit < 4; bit++) {
        lanes is_clear = below(exponent & found & 1U << bit, 1);
        power *= (lanes_f64)either(is_clear, (lanes)one, (lanes)(one * squares[bit]));
    }
    shift->left = (lanes_f64)either(is_negative, (lanes)power, (lanes)one);
    shift->right = (lanes_f64)either(is_negative, (lanes)one, (lanes)power);
    return (2 - has_tens - has_sign) & found;
}

/* Checks JSON's grammar in the first word: a digit first, no leading zero, a digit after a point.
 * The whole part must end within the word. */
static inline numerals split_decimals(lanes words, lanes sizes) {
    lanes inside = inside_word(in_each_byte(sizes), 0);
    lanes has_next =
        (lanes)((lanes_i8)in_each_byte(sizes) > (lanes_i8)((lanes){0} + 0x0807060504030201));
    lanes text = (words ^ EACH_BYTE('0')) & inside;
    lanes stops = bytes_equal(words, '.') | ~inside;
    lanes minus = bytes_equal(words, '-') & 0xFF;
    lanes whole = (stops - 1) & ~stops;

    lanes point = stops & inside & (whole << 8 | 0xFF);
    lanes first_digit = (minus << 8 | 0xFF) ^ minus;
    lanes digits = text & ~(minus | point);
    return (numerals){.digits = (digits & whole) << 8 | (digits & ~whole),
                      .unit = (whole + 1) | minus << 63,
                      .doubtful = not_digits(digits) | (first_digit & ~whole) |
                                  (bytes_equal(digits, 0) & first_digit & whole >> 8) |
                                  (point & ~has_next) | whole >> 56};
}

/* The float32 of each decimal of up to 8 characters, or 24 if `later_words` has the other two
 * words. The first 15 digits make an exact double, as does the power of ten, so their quotient is
 * rounded as strtod would. Later digits are a doubt only if they could tip the float32. */
static inline lanes_f32 convert_decimals(const numerals *number, lanes sizes,
                                         const lanes *later_words, const point_shift *shift,
                                         lanes *doubtful) {
    lanes sign = number->unit & UINT64_C(1) << 63;
    lanes_f64 numerator = to_doubles(digits_value(number->digits));
    lanes_f64 scale = (lanes_f64)((lanes)to_doubles(digits_value(number->unit ^ sign)) | sign);
    if (shift) { /* the scale must stay exact, and leave at most seven whole digits */
        scale = scale * shift->left / shift->right;
        *doubtful |= (lanes)(scale * scale < 1) | (lanes)(scale * scale > 1e28);
    }
    if (!later_words)
        return __builtin_convertvector(numerator / scale, lanes_f32);

    lanes in_third = inside_word(in_each_byte(sizes), 2);
    lanes second = (later_words[0] ^ EACH_BYTE('0')) & inside_word(in_each_byte(sizes), 1);
    lanes third = (later_words[1] ^ EACH_BYTE('0')) & in_third;
    numerator = numerator * 1e8 + to_doubles(digits_value(second));
    scale *= 1e8;
    lanes_f32 least = __builtin_convertvector(numerator / scale, lanes_f32);
    lanes_f32 most =
        __builtin_convertvector((numerator + to_doubles(in_third & 1)) / scale, lanes_f32);
    *doubtful |= not_digits(second) | not_digits(third) | (24 - sizes) >> 63 |
                 (lanes) __builtin_convertvector(most - least, lanes_f64);
    return least;
}

#endif
