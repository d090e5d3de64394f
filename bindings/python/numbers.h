/* Numbers as arrays store them, widened to libzset's int64_t and double. */
#ifndef ZSET_PYTHON_NUMBERS_H
#define ZSET_PYTHON_NUMBERS_H

#include "column.h"

typedef enum { SIGNED, UNSIGNED, FLOATING, BOOLEAN } number_kind;

typedef struct {
    number_kind kind;
    size_t size; /* 1, 2, 4 or 8 bytes */
    bool is_swapped;
} number_format;

static inline column_type widened_type(number_format format) {
    return format.kind == FLOATING ? OF_REALS : OF_INTEGERS;
}

/* Whether numbers that lie `stride` bytes apart can be used as they are. */
static inline bool is_native(number_format format, const void *first, Py_ssize_t stride) {
    return (format.kind == SIGNED || format.kind == FLOATING) && format.size == 8 && stride == 8 &&
           !format.is_swapped && (uintptr_t)first % 8 == 0;
}

/* The bits of an item of `size` bytes, at any alignment. */
ALWAYS_INLINE uint64_t load_bits(const void *item, size_t size, bool is_swapped) {
    const unsigned char *bytes = item;
    uint64_t bits = 0;
    if (!is_swapped && PY_LITTLE_ENDIAN) {
        memcpy(&bits, bytes, size);
        return bits;
    }
    bool is_big_endian = is_swapped == PY_LITTLE_ENDIAN;
    for (size_t i = 0; i < size; i++) bits = bits << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return bits;
}

/* Fills `to` with `count` values of widened_type. Returns false, without raising, if an unsigned
 * one does not fit. */
bool widen_numbers(number_format format, const void *first, Py_ssize_t stride, size_t count,
                   void *to);

#endif
