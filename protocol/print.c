/* Numbers are printed eight digits at a time, with no branch on how many digits they have. */
#include "protocol/print.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

#define ASCII_ZEROS 0x3030303030303030U
#define E8 100000000U

/* The eight digits of a value below 10^8, one to a byte, the most significant first. */
static inline uint64_t spread_digits(uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return (twos - 10 * tens) << 8 | tens;
}

static inline void put_digits(char *out, uint64_t digits) {
    digits |= ASCII_ZEROS;
    memcpy(out, &digits, sizeof digits);
}

static inline char *print_below_e8(char *out, uint32_t value) {
    uint64_t digits = spread_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    put_digits(out, digits >> 8 * zeros);
    return out + 8 - zeros;
}

static char *print_unsigned(char *out, uint64_t value) {
    if (value < E8)
        return print_below_e8(out, (uint32_t)value);
    out = print_unsigned(out, value / E8);
    put_digits(out, spread_digits((uint32_t)(value % E8)));
    return out + 8;
}

char *parapet_print_integer(char *out, int64_t value) {
    if ((uint64_t)value < E8)
        return print_below_e8(out, (uint32_t)value);
    *out = '-';
    return print_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static inline double power_of_ten(int exponent) {
    static const double powers[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0, 1e1,  1e2,  1e3, 1e4,
                                    1e5,  1e6,  1e7,  1e8,  1e9, 1e10, 1e11, 1e12};
    return exponent >= -4 && exponent <= 12 ? powers[exponent + 4] : pow(10, exponent);
}

/* The multiple of `step` nearest to `scaled` if it is within `slack`, or else `otherwise`. */
static inline uint32_t round_within(double scaled, uint32_t step, double slack,
                                    uint32_t otherwise) {
    uint32_t rounded = (uint32_t)(scaled * (1.0 / step) + 0.5) * step;
    uint32_t close = -(uint32_t)(fabs(rounded - scaled) < slack);
    return (rounded & close) | (otherwise & ~close);
}

/* Nine digits that identify a positive value, ending in zeros if seven or eight are enough. The
 * first digit stands for 10^exponent. */
static inline uint32_t significant_digits(float value, int *exponent) {
    double wide = value;
    int64_t wide_bits;
    memcpy(&wide_bits, &wide, sizeof wide_bits);
    *exponent = ((int)(wide_bits >> 52) - 1023) * 1233 >> 12; /* 1233 / 4096 is log10(2) */
    *exponent += wide >= power_of_ten(*exponent + 1);

    uint32_t bits;
    float previous;
    memcpy(&bits, &value, sizeof bits);
    bits--;
    memcpy(&previous, &bits, sizeof previous);

    double scale = power_of_ten(8 - *exponent), scaled = wide * scale;
    double slack = (wide - previous) * scale * 0.499;
    uint32_t digits = round_within(scaled, 10, slack, (uint32_t)(scaled + 0.5));
    digits = round_within(scaled, 100, slack, digits);
    if (digits < 10 * E8)
        return digits;
    ++*exponent;
    return digits / 10;
}

char *parapet_print_distance(char *out, float value) {
    if (!(value > 0))
        return PARAPET_PRINT_LITERAL(out, "0");
    int exponent;
    uint32_t digits = significant_digits(value, &exponent);
    char first = (char)('0' + digits / E8);
    uint64_t rest = spread_digits(digits % E8);
    int rest_count = rest ? 8 - __builtin_clzll(rest) / 8 : 0;

    if (exponent < 0 && exponent >= -4) {
        put_digits(out, 0);
        out[1] = '.';
        out += 1 - exponent;
        *out++ = first;
        put_digits(out, rest);
        return out + rest_count;
    }
    int whole = exponent >= 0 && exponent < 8 ? exponent : 0; /* of the rest, before the point */
    *out++ = first;
    put_digits(out, rest);
    out[whole] = '.';
    put_digits(out + whole + 1, rest >> 8 * whole);
    out += rest_count > whole ? rest_count + 1 : whole;
    if (whole == exponent)
        return out;
    return parapet_print_integer(PARAPET_PRINT_LITERAL(out, "e"), exponent);
}

char *parapet_print_string(char *out, const char *text, size_t size) {
    *out++ = '"';
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || byte == 0x7F) {
            out = PARAPET_PRINT_LITERAL(out, "\\u00");
            *out++ = (char)('0' + byte / 16);
            *out++ = "0123456789abcdef"[byte % 16];
            continue;
        }
        if (byte == '"' || byte == '\\')
            *out++ = '\\';
        *out++ = (char)byte;
    }
    *out++ = '"';
    return out;
}

size_t parapet_whole_characters(const char *text, size_t size, size_t size_max) {
    if (size <= size_max)
        return size;
    while (size_max > 0 && (text[size_max] & 0xC0) == 0x80)
        size_max--;
    return size_max;
}
