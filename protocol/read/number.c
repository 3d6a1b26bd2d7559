/* JSON's number grammar as a state machine, and the conversions. */
#include "protocol/read/number.h"

#include "protocol/print.h"

#include <math.h>
#include <stdlib.h>

enum state {
    FIRST_DIGIT,
    AFTER_ZERO,
    WHOLE_DIGITS,
    FIRST_FRACTION_DIGIT,
    FRACTION_DIGITS,
    EXPONENT_SIGN,
    FIRST_EXPONENT_DIGIT,
    EXPONENT_DIGITS,
};

#define HEAD_FULL UINT64_C(1000000000000000000)

/* More than the digits of any message could make up for, and far from overflow. */
#define EXPONENT_MAX INT64_C(100000000000000000)

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

void parapet_number_begin(parapet_number *number, bool negative) {
    memset(number, 0, offsetof(parapet_number, tail));
    number->negative = negative;
}

static inline const char *take_digits(parapet_number *number, const char *at, const char *end,
                                      bool fraction) {
    const char *start = at;
    uint64_t head = number->head;
    for (; at < end && is_digit(*at) && head < HEAD_FULL; at++)
        head = 10 * head + (uint64_t)(*at - '0');
    number->head = head;
    number->shift -= fraction ? at - start : 0;

    for (; at < end && is_digit(*at); at++) {
        number->shift += !fraction;
        number->tail_is_nonzero |= *at != '0';
        if (number->tail_count < PARAPET_NUMBER_TAIL_DIGITS)
            number->tail[number->tail_count++] = *at;
        else
            number->rest_is_nonzero |= *at != '0';
    }
    return at;
}

static parapet_scan scan_exponent(parapet_number *number, parapet_cursor *cursor) {
    for (; cursor->at < cursor->end; cursor->at++) {
        char byte = *cursor->at;
        if (number->state == EXPONENT_SIGN && (byte == '+' || byte == '-')) {
            number->negative_exponent = byte == '-';
            number->state = FIRST_EXPONENT_DIGIT;
            continue;
        }
        if (!is_digit(byte))
            return number->state == EXPONENT_DIGITS ? PARAPET_SCAN_DONE : PARAPET_SCAN_INVALID;
        number->state = EXPONENT_DIGITS;
        if (number->exponent < EXPONENT_MAX)
            number->exponent = 10 * number->exponent + (byte - '0');
    }
    return PARAPET_SCAN_MORE;
}

parapet_scan parapet_number_scan(parapet_number *number, parapet_cursor *cursor) {
    while (cursor->at < cursor->end && number->state < EXPONENT_SIGN) {
        bool fraction = number->state >= FIRST_FRACTION_DIGIT;
        if (number->state == FIRST_DIGIT || number->state == FIRST_FRACTION_DIGIT) {
            if (!is_digit(*cursor->at))
                return PARAPET_SCAN_INVALID;
            bool lone_zero = !fraction && *cursor->at == '0';
            cursor->at += lone_zero;
            number->state = fraction ? FRACTION_DIGITS : lone_zero ? AFTER_ZERO : WHOLE_DIGITS;
        }
        if (number->state != AFTER_ZERO)
            cursor->at = take_digits(number, cursor->at, cursor->end, fraction);
        if (cursor->at == cursor->end)
            return PARAPET_SCAN_MORE;

        if (*cursor->at == '.' && !fraction)
            number->state = FIRST_FRACTION_DIGIT;
        else if ((*cursor->at | 0x20) == 'e')
            number->state = EXPONENT_SIGN;
        else
            return PARAPET_SCAN_DONE;
        cursor->at++;
    }
    return scan_exponent(number, cursor);
}

static int64_t head_exponent(const parapet_number *number) {
    return number->shift + (number->negative_exponent ? -number->exponent : number->exponent);
}

/* The text given to strtod has no decimal point, so no locale can change its meaning. */
static double exact_magnitude(const parapet_number *number) {
    char text[PARAPET_NUMBER_TAIL_DIGITS + 2 * PARAPET_PRINT_NUMBER_BYTES];
    char *at = parapet_print_integer(text, (int64_t)(number->head / 10));
    *at++ = (char)('0' + number->head % 10);
    at = mempcpy(at, number->tail, number->tail_count);
    *at++ = number->rest_is_nonzero ? '1' : '0';
    *at++ = 'e';
    *parapet_print_integer(at, head_exponent(number) - number->tail_count - 1) = '\0';
    return strtod(text, NULL);
}

static float magnitude(const parapet_number *number) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (number->is_nan || number->is_infinite)
        return number->is_nan ? NAN : INFINITY;
    int64_t exponent = head_exponent(number);
    if (exponent >= -22 && exponent <= 22) {
        /* The estimate is within 2^-51 of the truth, so both lie between these bounds. */
        double head = (double)number->head;
        double estimate = exponent < 0 ? head / powers[-exponent] : head * powers[exponent];
        float low = (float)(estimate * (1 - 0x1p-50)), high = (float)(estimate * (1 + 0x1p-50));
        if (low == high)
            return low;
    }
    return (float)exact_magnitude(number);
}

float parapet_number_to_float(const parapet_number *number) {
    float value = magnitude(number);
    return number->negative ? -value : value;
}

bool parapet_number_to_integer(const parapet_number *number, int64_t *integer) {
    if (number->is_nan || number->is_infinite || number->tail_is_nonzero)
        return false;
    uint64_t value = number->head;
    uint64_t most = number->state > WHOLE_DIGITS ? (uint64_t)PARAPET_EXACT_INTEGER_MAX
                                                 : (uint64_t)INT64_MAX + number->negative;
    int64_t exponent = value ? head_exponent(number) : 0;
    for (; exponent < 0 && value % 10 == 0; exponent++)
        value /= 10;
    for (; exponent > 0 && value <= most / 10; exponent--)
        value *= 10;
    if (exponent != 0 || value > most)
        return false;
    *integer = (int64_t)(number->negative ? -value : value);
    return true;
}
