/* simd.h in plain C. */
#define WIDEST(kernel, ...) kernel##_portable(__VA_ARGS__)

INLINE uint32_t scan_portable(const uint32_t *words, uint32_t count, uint32_t low, uint32_t mask) {
    uint32_t index = 0;
    while (index < count && words[index] - low > mask) index++;
    return index;
}

INLINE unsigned first_at_least_portable(const uint32_t *row, uint32_t value) {
    return scan_portable(row, ROW, value, UINT32_MAX - value);
}

INLINE unsigned index_of_portable(const uint32_t *row, uint32_t value) {
    return scan_portable(row, ROW, value, 0);
}

INLINE void add_after_portable(uint32_t *row, unsigned index, uint32_t change) {
    while (++index < ROW) row[index] += change;
}

INLINE void insert_column_portable(uint32_t *upper, uint32_t *lower, unsigned index,
                                   uint32_t upper_value, uint32_t lower_value) {
    memmove(upper + index + 1, upper + index, (ROW - 1 - index) * sizeof *upper);
    memmove(lower + index + 1, lower + index, (ROW - 1 - index) * sizeof *lower);
    upper[index] = upper_value;
    lower[index] = lower_value;
}

INLINE void delete_column_portable(uint32_t *upper, uint32_t *lower, unsigned index) {
    memmove(upper + index, upper + index + 1, (ROW - 1 - index) * sizeof *upper);
    memmove(lower + index, lower + index + 1, (ROW - 1 - index) * sizeof *lower);
}

INLINE unsigned match_16_bytes(const void *bytes, uint8_t value) {
    unsigned bits = 0;
    for (unsigned at = 0; at < 16; at++)
        bits |= (unsigned)(((const uint8_t *)bytes)[at] == value) << at;
    return bits;
}
