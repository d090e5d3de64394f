/* The engine's vector primitives. Most work on a whole row of ROW columns without a branch, so what
 * they cost does not depend on how many of the columns are in use.
 *
 * Searches are inlined, and use the 128-bit vectors that every x86-64 and AArch64 processor has.
 * Writes to a row are calls, to the widest vectors that this processor has. ZSET_VECTOR_BITS caps
 * the width; 0 is plain C. */
#ifndef ZSET_SIMD_H
#define ZSET_SIMD_H

#include "../util/base.h"

enum { ROW = 64 };

#ifndef ZSET_VECTOR_BITS
#ifdef _WIN32
#define ZSET_VECTOR_BITS 128 /* MinGW cannot align wider vectors on the stack */
#else
#define ZSET_VECTOR_BITS 512
#endif
#endif

/* Each of these defines WIDEST, and comparisons of 16 values that return a bit for each. */
#if ZSET_VECTOR_BITS && defined(__x86_64__)
#include "x86.h"
#elif ZSET_VECTOR_BITS && defined(__AARCH64EL__)
#include "neon.h"
#else
#include "portable.h"
#endif

/* The index of the lowest bit that is set, or ROW. */
INLINE unsigned first_column(uint64_t bits) {
    return LIKELY(bits) ? (unsigned)__builtin_ctzll(bits) : ROW;
}

/* A bit for each column that equals `value`. */
INLINE uint64_t row16_equal(const uint16_t *row, uint16_t value) {
    return equal_16x16(row, value) | equal_16x16(row + 16, value) << 16 |
           equal_16x16(row + 32, value) << 32 | equal_16x16(row + 48, value) << 48;
}

/* The first column that is at least `value`, or ROW. */
INLINE unsigned row16_lower_bound(const int16_t *row, int16_t value) {
    return first_column(~(less_16x16(row, value) | less_16x16(row + 16, value) << 16 |
                          less_16x16(row + 32, value) << 32 | less_16x16(row + 48, value) << 48));
}

/* The same, for a row that ascends to its end. Three scalar compares pick a quarter. */
INLINE unsigned row32_lower_bound(const int32_t *row, int32_t value) {
    unsigned quarter = 16 * (unsigned)((row[15] < value) + (row[31] < value) + (row[47] < value));
    return quarter + (unsigned)__builtin_ctzll(~less_16x32(row + quarter, value));
}

/* Adds `change` to every column after `index`. */
INLINE void row32_add_after(int32_t *row, unsigned index, int32_t change) {
    WIDEST(add_after, row, (int32_t)index, change);
}

/* These two take two rows that lie end to end, and read one column before and after them. */

/* Shifts the columns from `index` up by one, dropping the last. */
INLINE void rows16_open_column(uint16_t *rows, unsigned index) {
    WIDEST(open_column, (int16_t *)rows, (int16_t)index);
}

/* Shifts the columns after `index` down by one, leaving the last undefined. */
INLINE void rows16_close_column(uint16_t *rows, unsigned index) {
    WIDEST(close_column, (int16_t *)rows, (int16_t)index);
}

#endif
