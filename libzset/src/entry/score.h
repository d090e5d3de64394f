/* Scores. Both kinds become a 64-bit key that orders as they do, so the engine knows neither.
 *
 * An integer's key is its value plus 2^63. A double's is its bits as a signed magnitude, plus
 * 2^63: that makes -0 and 0 one key, and keeps the trailing zeros of round numbers, which the
 * skiplist's hints rely on. */
#ifndef ZSET_SCORE_H
#define ZSET_SCORE_H

#include "../util/base.h"

#define KEY_OF_ZERO ((uint64_t)1 << 63)
#define EXACT_LIMIT ((int64_t)1 << 53) /* doubles hold every integer up to here */

INLINE uint64_t key_of_integer(int64_t value) {
    return (uint64_t)value ^ KEY_OF_ZERO;
}

INLINE int64_t integer_of_key(uint64_t key) {
    return (int64_t)(key ^ KEY_OF_ZERO);
}

/* A score's own 64 bits: two's complement, or IEEE 754. */
INLINE uint64_t bits_of_key(bool integers, uint64_t key) {
    return integers || key & KEY_OF_ZERO ? key ^ KEY_OF_ZERO : -key;
}

/* False for what no set holds: NaN and -0. */
INLINE bool key_of_bits(bool integers, uint64_t bits, uint64_t *key) {
    *key = integers || !(bits & KEY_OF_ZERO) ? bits ^ KEY_OF_ZERO : -bits;
    return integers || (bits != KEY_OF_ZERO && bits << 1 <= (uint64_t)0x7ff << 53);
}

INLINE uint64_t key_of_real(double value) {
    uint64_t bits, key;
    memcpy(&bits, &value, sizeof bits);
    key_of_bits(false, bits, &key);
    return key;
}

INLINE double real_of_key(uint64_t key) {
    uint64_t bits = bits_of_key(false, key);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE zset_score score_of_key(bool integers, uint64_t key) {
    return integers ? zset_integer(integer_of_key(key)) : zset_real(real_of_key(key));
}

/* For a score that was read from a set of this kind. */
INLINE uint64_t key_of_stored(bool integers, zset_score score) {
    return integers ? key_of_integer(score.integer) : key_of_real(score.real);
}

/* For a caller's score, which the kind must be able to hold exactly. */
ALWAYS_INLINE zset_status key_of_score(bool integers, zset_score score, uint64_t *key);

/* Adds `start` to `*key`, which key_of_score has made of the caller's increment `by`. */
ALWAYS_INLINE zset_status key_increment(bool integers, uint64_t start, uint64_t *key,
                                        zset_score by);

/* A bound cuts the keys in two: those before `key`, or all of them if `past_all`, and the rest. */
typedef struct {
    uint64_t key;
    bool past_all;
} key_cut;

INLINE key_cut cut_beside(uint64_t key, bool past) {
    return (key_cut){key + past, past && key == UINT64_MAX};
}

/* The cut just before the scores that equal `bound`, or just `past` them. */
ALWAYS_INLINE zset_status key_cut_at(bool integers, zset_score bound, bool past, key_cut *cut);

#endif
