/* Members as bytes. Most are short, and for those a few overlapping words beat a call to libc. */
#ifndef ZSET_BYTES_H
#define ZSET_BYTES_H

#include "base.h"

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define LITTLE(bits, word) (word)
#else
#define LITTLE(bits, word) __builtin_bswap##bits(word)
#endif

/* Words at any alignment, little-endian unless named otherwise. */
INLINE uint32_t load32(const void *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return LITTLE(32, word);
}

INLINE uint64_t load64(const void *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return LITTLE(64, word);
}

INLINE uint64_t load64_big(const void *from) {
    return __builtin_bswap64(load64(from));
}

INLINE void store32(void *to, uint32_t word) {
    word = LITTLE(32, word);
    memcpy(to, &word, sizeof word);
}

INLINE void store64(void *to, uint64_t word) {
    word = LITTLE(64, word);
    memcpy(to, &word, sizeof word);
}

INLINE void store64_big(void *to, uint64_t word) {
    store64(to, __builtin_bswap64(word));
}

INLINE double load_double(const void *from) {
    uint64_t bits = load64(from);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE void store_double(void *to, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    store64(to, bits);
}

typedef struct {
    uint64_t front, back;
} word_pair;

/* Two words that between them hold every one of `size` bytes, 16 at most. */
INLINE word_pair load_short(const uint8_t *bytes, size_t size) {
    if (LIKELY(size >= 8)) return (word_pair){load64(bytes), load64(bytes + size - 8)};
    if (size >= 4) return (word_pair){load32(bytes), load32(bytes + size - 4)};
    if (size == 0) return (word_pair){0, 0};
    return (word_pair){bytes[0], (uint64_t)bytes[size / 2] << 8 | bytes[size - 1]};
}

INLINE bool bytes_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    if (UNLIKELY(size > 16)) return memcmp(a, b, size) == 0;
    word_pair x = load_short(a, size), y = load_short(b, size);
    return ((x.front ^ y.front) | (x.back ^ y.back)) == 0;
}

INLINE bool member_equal(zset_member a, zset_member b) {
    return a.size == b.size && bytes_equal(a.data, b.data, b.size);
}

INLINE int member_compare(zset_member a, zset_member b) {
    size_t shared = MIN(a.size, b.size);
    uint64_t x = a.size, y = b.size;
    if (shared >= 8 && shared <= 16) {
        size_t at = load64(a.data) == load64(b.data) ? shared - 8 : 0;
        uint64_t a_word = load64_big((const uint8_t *)a.data + at);
        uint64_t b_word = load64_big((const uint8_t *)b.data + at);
        if (LIKELY(a_word != b_word)) x = a_word, y = b_word;
    } else if (shared) {
        int order = memcmp(a.data, b.data, shared);
        if (order) return order;
    }
    return (x > y) - (x < y);
}

INLINE void member_copy(uint8_t *to, zset_member member) {
    const uint8_t *from = member.data;
    if (member.size >= 8 && member.size <= 16) {
        store64(to, load64(from));
        store64(to + member.size - 8, load64(from + member.size - 8));
    } else if (member.size > 16 && member.size <= 32) {
        memcpy(to, from, 16);
        memcpy(to + member.size - 16, from + member.size - 16, 16);
    } else if (member.size) {
        memcpy(to, from, member.size);
    }
}

/* The 8 bytes from `offset` as a number that orders as they do. Bytes past the end read as 0. */
INLINE uint64_t member_window(zset_member member, size_t offset) {
    const uint8_t *bytes = member.data;
    if (UNLIKELY(offset >= member.size)) return 0;
    if (LIKELY(member.size >= 8)) {
        size_t start = MIN(offset, member.size - 8);
        return load64_big(bytes + start) << 8 * (offset - start);
    }
    uint64_t window = 0;
    for (size_t at = member.size; at-- > offset;) window = window >> 8 | (uint64_t)bytes[at] << 56;
    return window;
}

#endif
