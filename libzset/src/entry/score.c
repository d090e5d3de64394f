#include "score.h"

#include <math.h>

INLINE zset_status score_check(zset_score score) {
    if (UNLIKELY(isnan(score.real))) return ZSET_NAN;
    return UNLIKELY(score.integer && score.real != 0) ? ZSET_BAD_SCORE : ZSET_OK;
}

INLINE bool is_exact(int64_t value) {
    return value >= -EXACT_LIMIT && value <= EXACT_LIMIT;
}

INLINE bool in_integer_range(double value) {
    return value >= -0x1p63 && value < 0x1p63;
}

ALWAYS_INLINE zset_status key_of_score(bool integers, zset_score score, uint64_t *key) {
    TRY(score_check(score));
    if (!integers) {
        if (UNLIKELY(!is_exact(score.integer))) return ZSET_INEXACT;
        *key = key_of_real(score.integer ? (double)score.integer : score.real);
    } else if (score.real == 0) {
        *key = key_of_integer(score.integer);
    } else {
        if (!in_integer_range(score.real))
            return isinf(score.real) ? ZSET_NOT_WHOLE : ZSET_OVERFLOW;
        int64_t whole = (int64_t)score.real;
        if ((double)whole != score.real) return ZSET_NOT_WHOLE;
        *key = key_of_integer(whole);
    }
    return ZSET_OK;
}

/* Whether counting on from `from` leaves the integers that a double holds. A score that is already
 * past them was given as a float, and rounds like one. */
NOINLINE bool counts_past_exact(double from, int64_t by) {
    return fabs(from) <= 0x1p53 && from == floor(from) && !is_exact((int64_t)from + by);
}

ALWAYS_INLINE zset_status key_increment(bool integers, uint64_t start, uint64_t *key,
                                        zset_score by) {
    if (integers) {
        int64_t sum;
        if (__builtin_add_overflow(integer_of_key(start), integer_of_key(*key), &sum))
            return ZSET_OVERFLOW;
        *key = key_of_integer(sum);
        return ZSET_OK;
    }
    double from = real_of_key(start), sum = from + real_of_key(*key);
    if (UNLIKELY(!(fabs(sum) < 0x1p53))) {
        if (isnan(sum)) return ZSET_NAN;
        if (by.integer && counts_past_exact(from, by.integer)) return ZSET_INEXACT;
    }
    *key = key_of_real(sum);
    return ZSET_OK;
}

/* A bound of the other kind may lie between two keys. Then the cut is beside the nearer one, on
 * the bound's side of it. */
NOINLINE key_cut cut_integers_at_real(double bound, bool past) {
    if (!in_integer_range(bound)) return (key_cut){0, bound > 0};
    int64_t whole = (int64_t)bound;
    return cut_beside(key_of_integer(whole), (double)whole == bound ? past : (double)whole < bound);
}

NOINLINE key_cut cut_reals_at_integer(int64_t bound, bool past) {
    double rounded = (double)bound;
    if (!in_integer_range(rounded)) return cut_beside(key_of_real(rounded), false);
    int64_t whole = (int64_t)rounded;
    return cut_beside(key_of_real(rounded), whole == bound ? past : whole < bound);
}

ALWAYS_INLINE zset_status key_cut_at(bool integers, zset_score bound, bool past, key_cut *cut) {
    TRY(score_check(bound));
    if (integers && bound.real != 0) {
        *cut = cut_integers_at_real(bound.real, past);
    } else if (!integers && bound.integer) {
        *cut = cut_reals_at_integer(bound.integer, past);
    } else {
        *cut = cut_beside(key_of_stored(integers, bound), past);
        cut->past_all |= past && bound.real == INFINITY;
    }
    return ZSET_OK;
}
