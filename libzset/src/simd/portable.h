/* simd.h in plain C. */
#define WIDEST(kernel, ...) kernel##_portable(__VA_ARGS__)

#define DEFINE_COMPARISON(name, type, relation)                                                    \
    INLINE uint64_t name(const type *values, type value) {                                         \
        uint64_t bits = 0;                                                                         \
        for (unsigned at = 0; at < 16; at++) bits |= (unsigned)(values[at] relation value) << at;  \
        return bits;                                                                               \
    }

DEFINE_COMPARISON(equal_16x8, uint8_t, ==)
DEFINE_COMPARISON(equal_16x16, uint16_t, ==)
DEFINE_COMPARISON(less_16x16, int16_t, <)
DEFINE_COMPARISON(less_16x32, int32_t, <)

INLINE void add_after_portable(int32_t *row, int32_t index, int32_t change) {
    while (++index < ROW) row[index] += change;
}

INLINE void open_column_portable(int16_t *rows, int16_t index) {
    for (int at = index; at < 2 * ROW; at += ROW)
        memmove(rows + at + 1, rows + at, (size_t)(ROW - 1 - index) * sizeof *rows);
}

INLINE void close_column_portable(int16_t *rows, int16_t index) {
    for (int at = index; at < 2 * ROW; at += ROW)
        memmove(rows + at, rows + at + 1, (size_t)(ROW - 1 - index) * sizeof *rows);
}
