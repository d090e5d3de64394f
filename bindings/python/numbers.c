#include "numbers.h"

/* IEEE 754's binary16: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction. */
static double real_of_half(uint64_t bits) {
    unsigned exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
    double magnitude = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                       : exponent ? (double)((uint64_t)(0x400 + fraction) << exponent) * 0x1p-25
                                  : fraction * 0x1p-24;
    return bits >> 15 ? -magnitude : magnitude;
}

ALWAYS_INLINE double real_of_bits(uint64_t bits, size_t size) {
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double real;
    } wide = {bits};
    return size == 8 ? wide.real : size == 4 ? (double)narrow.real : real_of_half(bits);
}

/* `size` is the format's, as a constant, so that each load is one instruction. */
ALWAYS_INLINE bool widen_sized(size_t size, number_format format, const char *first,
                               Py_ssize_t stride, size_t count, void *to) {
    const uint64_t sign = format.kind == SIGNED ? (uint64_t)1 << (8 * size - 1) : 0;
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_bits(first + (Py_ssize_t)i * stride, size, format.is_swapped);
        seen |= bits;
        if (format.kind == FLOATING)
            ((double *)to)[i] = real_of_bits(bits, size);
        else /* a boolean is any byte but 0. The subtraction extends the sign */
            ((int64_t *)to)[i] =
                format.kind == BOOLEAN ? bits != 0 : (int64_t)((bits ^ sign) - sign);
    }
    return format.kind != UNSIGNED || seen <= INT64_MAX;
}

bool widen_numbers(number_format format, const void *first, Py_ssize_t stride, size_t count,
                   void *to) {
    switch (format.size) {
    case 1: return widen_sized(1, format, first, stride, count, to);
    case 2: return widen_sized(2, format, first, stride, count, to);
    case 4: return widen_sized(4, format, first, stride, count, to);
    default: return widen_sized(8, format, first, stride, count, to);
    }
}
