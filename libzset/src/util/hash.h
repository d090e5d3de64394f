/* The members' hash: two folded multiplications for up to 16 bytes, and one for each 16 more.
 * Every factor is masked by a secret, so no input is known to zero a product or to swap two
 * factors, which is how seeded hashes with public constants are made to collide. */
#ifndef ZSET_HASH_H
#define ZSET_HASH_H

#include "bytes.h"

typedef struct {
    uint64_t words[4];
} hash_secret;

/* For a table that is too small for collisions to matter: the digits of pi. */
#define PUBLIC_SECRET                                                                              \
    {{0x243f6a8885a308d3, 0x93198a2e03707345, 0xa4093822299f31d1, 0x882efa98ec4e6c89}}

INLINE word_pair multiply_wide(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (word_pair){(uint64_t)(product >> 64), (uint64_t)product};
#else
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), crossed = a0 * b1 + (uint32_t)middle;
    return (word_pair){a1 * b1 + (middle >> 32) + (crossed >> 32), a * b};
#endif
}

INLINE uint64_t multiply_fold(uint64_t a, uint64_t b) {
    word_pair product = multiply_wide(a, b);
    return product.front ^ product.back;
}

/* Depends on every byte, but is not yet well mixed. */
INLINE uint64_t hash_bytes(const hash_secret *secret, zset_member member) {
    const uint8_t *bytes = member.data;
    uint64_t state = secret->words[0];
    size_t left = member.size;
    if (UNLIKELY(left > 16)) {
        for (; left > 16; bytes += 16, left -= 16)
            state += multiply_fold(load64(bytes) ^ secret->words[1], load64(bytes + 8) ^ state);
        bytes -= 16 - left;
        left = 16;
    }
    word_pair last = load_short(bytes, left);
    return multiply_fold(last.front ^ secret->words[1], last.back ^ state);
}

INLINE uint64_t hash_member(const hash_secret *secret, zset_member member) {
    return multiply_fold(hash_bytes(secret, member) ^ secret->words[2],
                         member.size ^ secret->words[3]);
}

#endif
