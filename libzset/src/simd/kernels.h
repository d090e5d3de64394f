/* The kernels behind simd.h, for one vector width. The includer defines BITS, the TARGET
 * attribute, and LANES_AT_LEAST and LANES_EQUAL, which compare two vectors into a bit a lane. */
#ifndef NAME
#define JOIN(name, bits) name##_##bits
#define WITH_BITS(name, bits) JOIN(name, bits)
#define NAME(name) WITH_BITS(name, BITS)

#define VECTOR NAME(vector)
#define LANES (BITS / 32)
#define ALL(value) ((VECTOR){0} + (value))
#define AT(words) (*(VECTOR *)(words))
#define SELECT(mask, yes, no) (((VECTOR)(mask) & (yes)) | (~(VECTOR)(mask) & (no)))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define EACH_VECTOR(at) _Pragma("GCC unroll 16") for (unsigned at = 0; (at) < ROW; (at) += LANES)

#define COUNT_128(from) (from), (from) + 1, (from) + 2, (from) + 3
#define COUNT_256(from) COUNT_128(from), COUNT_128((from) + 4)
#define COUNT_512(from) COUNT_256(from), COUNT_256((from) + 8)
#define INDEXES(from) ((VECTOR){NAME(COUNT)(from)})

/* The lanes of `a` and then `b`, starting at lane `from`. */
#ifdef __clang__
#define SLIDE(a, b, from) __builtin_shufflevector(a, b, NAME(COUNT)(from))
#else
#define SLIDE(a, b, from) __builtin_shuffle(a, b, INDEXES(from))
#endif
#endif

typedef uint32_t VECTOR __attribute__((vector_size(BITS / 8), aligned(4), may_alias));

TARGET NOINLINE unsigned NAME(first_at_least)(const uint32_t *row, uint32_t value) {
    uint64_t hits = 0;
    EACH_VECTOR(at) hits |= (uint64_t)LANES_AT_LEAST(AT(row + at), ALL(value)) << at;
    return hits ? (unsigned)__builtin_ctzll(hits) : ROW;
}

TARGET NOINLINE unsigned NAME(index_of)(const uint32_t *row, uint32_t value) {
    uint64_t hits = 0;
    EACH_VECTOR(at) hits |= (uint64_t)LANES_EQUAL(AT(row + at), ALL(value)) << at;
    return hits ? (unsigned)__builtin_ctzll(hits) : ROW;
}

TARGET NOINLINE void NAME(add_after)(uint32_t *row, unsigned index, uint32_t change) {
    EACH_VECTOR(at) AT(row + at) += (VECTOR)(INDEXES(at) > ALL(index)) & ALL(change);
}

TARGET INLINE void NAME(insert_word)(uint32_t *row, unsigned index, uint32_t value) {
    VECTOR before = {0};
    EACH_VECTOR(at) {
        VECTOR here = AT(row + at), moved = SLIDE(before, here, LANES - 1);
        moved = SELECT(INDEXES(at) == ALL(index), ALL(value), moved);
        AT(row + at) = SELECT(INDEXES(at) >= ALL(index), moved, here);
        before = here;
    }
}

TARGET NOINLINE void NAME(insert_column)(uint32_t *upper, uint32_t *lower, unsigned index,
                                         uint32_t upper_value, uint32_t lower_value) {
    NAME(insert_word)(upper, index, upper_value);
    NAME(insert_word)(lower, index, lower_value);
}

TARGET INLINE void NAME(delete_word)(uint32_t *row, unsigned index) {
    EACH_VECTOR(at) {
        VECTOR here = AT(row + at), after = AT(row + MIN(at + LANES, ROW - LANES));
        AT(row + at) = SELECT(INDEXES(at) >= ALL(index), SLIDE(here, after, 1), here);
    }
}

TARGET NOINLINE void NAME(delete_column)(uint32_t *upper, uint32_t *lower, unsigned index) {
    NAME(delete_word)(upper, index);
    NAME(delete_word)(lower, index);
}

/* Backwards and to the end: leaving at the first hit would be a branch that nothing predicts. */
TARGET NOINLINE uint32_t NAME(scan)(const uint32_t *words, uint32_t count, uint32_t low,
                                    uint32_t mask) {
    uint64_t first = (uint64_t)count << 32 | 1; /* a vector's index, and its hits */
    for (uint32_t at = (count + LANES - 1) / LANES * LANES; at > 0;) {
        at -= LANES;
        uint32_t hits = (uint32_t)LANES_AT_LEAST(ALL(mask), AT(words + at) - low);
        uint64_t here = (uint64_t)at << 32 | hits;
        first = hits ? here : first;
    }
    return (uint32_t)(first >> 32) + (uint32_t)__builtin_ctzll(first);
}

#undef BITS
#undef TARGET
#undef LANES_AT_LEAST
#undef LANES_EQUAL
