/* The engine's vector primitives. All but the last two work on a whole row of ROW words without
 * a branch, so a row may hold anything past its live part.
 *
 * kernels.h writes each of them once; it is compiled here for every vector width, and a call
 * picks the widest that the processor has. ZSET_VECTOR_BITS caps the width; 0 is plain C. */
#ifndef ZSET_SIMD_H
#define ZSET_SIMD_H

#include "../util/bytes.h"

enum { ROW = 64, SCAN_OVERREAD = 64 };

#ifndef ZSET_VECTOR_BITS
#ifdef _WIN32
#define ZSET_VECTOR_BITS 128 /* MinGW cannot align wider vectors on the stack */
#else
#define ZSET_VECTOR_BITS 512
#endif
#endif

#if ZSET_VECTOR_BITS && defined(__x86_64__)
#include "x86.h"
#elif ZSET_VECTOR_BITS && defined(__AARCH64EL__)
#include "neon.h"
#else
#include "portable.h"
#endif

/* The index of the first word that is at least `value`, or ROW. */
INLINE unsigned row_first_at_least(const uint32_t *row, uint32_t value) {
    return WIDEST(first_at_least, row, value);
}

/* The index of the first word that equals `value`, or ROW. */
INLINE unsigned row_index_of(const uint32_t *row, uint32_t value) {
    return WIDEST(index_of, row, value);
}

/* Adds `change` to every word after `index`. */
INLINE void row_add_after(uint32_t *row, unsigned index, int32_t change) {
    WIDEST(add_after, row, index, (uint32_t)change);
}

/* Inserts a column at `index` of two rows, dropping their last. */
INLINE void rows_insert(uint32_t *upper, uint32_t *lower, unsigned index, uint32_t upper_value,
                        uint32_t lower_value) {
    WIDEST(insert_column, upper, lower, index, upper_value, lower_value);
}

INLINE void rows_delete(uint32_t *upper, uint32_t *lower, unsigned index) {
    WIDEST(delete_column, upper, lower, index);
}

/* The index of the first of `count` words from `low` to `low + mask`, or at least `count`. It may
 * read SCAN_OVERREAD bytes past them. */
INLINE uint32_t words_scan(const uint32_t *words, uint32_t count, uint32_t low, uint32_t mask) {
    return WIDEST(scan, words, count, low, mask);
}

/* One bit for each of 16 bytes, set where it equals `value`. */
INLINE unsigned bytes_matching(const void *bytes, uint8_t value) {
    return match_16_bytes(bytes, value);
}

#endif
