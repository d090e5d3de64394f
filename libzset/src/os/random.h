/* Entropy from the system, and a quick generator (SplitMix64) for coin flips and samples. */
#ifndef ZSET_RANDOM_H
#define ZSET_RANDOM_H

#include "../util/hash.h"

/* Fills up to 256 bytes, or returns ZSET_SYSTEM. */
INTERNAL zset_status random_from_system(void *buffer, size_t size);

INLINE uint64_t random_next(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
}

/* Uniform to within bound / 2^64. */
INLINE uint64_t random_below(uint64_t *state, uint64_t bound) {
    return multiply_wide(random_next(state), bound).front;
}

#endif
