/* What every file needs: linkage, compiler hints and small arithmetic. */
#ifndef ZSET_BASE_H
#define ZSET_BASE_H

#include <stdbool.h>
#include <zset.h>

#ifndef __GNUC__
#error "libzset needs GCC's extensions: compile zset.c with GCC, Clang or zig cc"
#endif

/* Those options drop the tests for NaN and infinity, or move the last bit of a geohash. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||             \
    defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST)
#error "libzset needs IEEE 754 arithmetic: compile zset.c with -fno-fast-math last (or /fp:precise)"
#endif

/* zset.c compiles the library as one unit, in which only the public calls are visible. A function
 * that other files call is INTERNAL, or ALWAYS_INLINE if it is on a hot path. Each file also
 * compiles alone, for the linter. */
#define INLINE static inline __attribute__((always_inline, unused))
#define NOINLINE static __attribute__((noinline, unused))
#ifdef ZSET_ONE_UNIT
#define INTERNAL NOINLINE
#define ALWAYS_INLINE INLINE
#else
#define INTERNAL
#define ALWAYS_INLINE
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Test builds define ZSET_ASSERTIONS. Otherwise the library never aborts. */
#ifdef ZSET_ASSERTIONS
#undef NDEBUG
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)sizeof !(condition))
#endif

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns from the caller with any status but ZSET_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        zset_status tried = (call);                                                                \
        if (UNLIKELY(tried != ZSET_OK)) return tried;                                              \
    } while (0)

/* ZSET_TINY shrinks every structure, so that a small test meets every split and merge. */
#ifdef ZSET_TINY
#define IF_TINY(tiny, normal) (tiny)
#else
#define IF_TINY(tiny, normal) (normal)
#endif

enum { CACHE_LINE = 64 };
INLINE void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile(""); /* or GCC drops a function that only prefetches, as having no effect */
}

INLINE void prefetch_lines(const void *address, size_t size) {
#pragma GCC unroll 16
    for (size_t at = 0; at < size; at += CACHE_LINE) prefetch((const char *)address + at);
}

INLINE unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* `bits` is below 64. */
INLINE uint64_t low_mask(unsigned bits) {
    return ((uint64_t)1 << bits) - 1;
}

/* `step` is a power of two. */
INLINE size_t round_up(size_t size, size_t step) {
    return (size + step - 1) & -step;
}

INLINE zset_status allow_flags(uint32_t flags, uint32_t allowed) {
    return flags & ~allowed ? ZSET_BAD_FLAGS : ZSET_OK;
}

#endif
