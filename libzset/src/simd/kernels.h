/* The writes of simd.h, for one vector width. The includer defines BITS and the TARGET attribute.
 */
#ifndef NAME
#define JOIN(name, bits) name##_##bits
#define WITH_BITS(name, bits) JOIN(name, bits)
#define NAME(name) WITH_BITS(name, BITS)

#define V16(columns) (*(NAME(vector16) *)(columns))
#define V32(columns) (*(NAME(vector32) *)(columns))
#define SELECT(mask, yes, no) (((mask) & (yes)) | (~(mask) & (no)))
#define UNROLLED _Pragma("GCC unroll 16")

#define COUNT_4(from) (from), (from) + 1, (from) + 2, (from) + 3
#define COUNT_16(from) COUNT_4(from), COUNT_4((from) + 4), COUNT_4((from) + 8), COUNT_4((from) + 12)
static const int16_t indexes16[ROW] = {COUNT_16(0), COUNT_16(16), COUNT_16(32), COUNT_16(48)};
static const int32_t indexes32[ROW] = {COUNT_16(0), COUNT_16(16), COUNT_16(32), COUNT_16(48)};
#endif

typedef int16_t NAME(vector16) __attribute__((vector_size(BITS / 8), aligned(2), may_alias));
typedef int32_t NAME(vector32) __attribute__((vector_size(BITS / 8), aligned(4), may_alias));

TARGET NOINLINE void NAME(add_after)(int32_t *row, int32_t index, int32_t change) {
    UNROLLED for (int at = 0; at < ROW; at += BITS / 32) {
        V32(row + at) += (V32(indexes32 + at) > index) & change;
    }
}

/* Both shifts go in the direction in which no load follows a store to the same columns. */
TARGET NOINLINE void NAME(open_column)(int16_t *rows, int16_t index) {
    UNROLLED for (int at = 2 * ROW - BITS / 16; at >= 0; at -= BITS / 16) {
        V16(rows + at) =
            SELECT(V16(indexes16 + at % ROW) > index, V16(rows + at - 1), V16(rows + at));
    }
}

TARGET NOINLINE void NAME(close_column)(int16_t *rows, int16_t index) {
    UNROLLED for (int at = 0; at < 2 * ROW; at += BITS / 16) {
        V16(rows + at) =
            SELECT(V16(indexes16 + at % ROW) < index, V16(rows + at), V16(rows + at + 1));
    }
}

#undef BITS
#undef TARGET
