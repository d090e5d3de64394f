/* Scores that tie, nearly tie, or lie at the edge of what a set can hold. */
#include "driver/operations.h"
#include "model/geo.h"

#include <float.h>
#include <math.h>

static const zset_score extremes[] = {
    {0, 0},
    {-0.0, 0},
    {0, 1},
    {0, -1},
    {INFINITY, 0},
    {-INFINITY, 0},
    {DBL_MAX, 0},
    {-DBL_MAX, 0},
    {DBL_TRUE_MIN, 0},
    {-DBL_TRUE_MIN, 0},
    {0.5, 0},
    {-0.5, 0},
    {0x1p53, 0},
    {0x1p53 + 2, 0},
    {0x1p54, 0},
    {0x1p63, 0},
    {0x1p63 - 1024, 0},
    {-0x1p63, 0},
    {-0x1p63 - 2048, 0},
    {0, MAX_EXACT_INTEGER - 1},
    {0, MAX_EXACT_INTEGER},
    {0, MAX_EXACT_INTEGER + 1},
    {0, -MAX_EXACT_INTEGER},
    {0, -MAX_EXACT_INTEGER - 1},
    {0, 2 * MAX_EXACT_INTEGER - 1},
    {0, INT64_MAX},
    {0, INT64_MAX - 1},
    {0, INT64_MIN},
    {0, INT64_MIN + 1},
};

static double draw_degrees(driver *d, double limit) {
    double fraction = (double)choose_below(&d->choices, 1 << 24) / (1 << 23) - 1;
    switch (choose_below(&d->choices, 8)) {
    case 7: return copysign(limit, fraction);
    case 6: return copysign(limit, fraction) - fraction;
    case 5: return fraction / 1000;
    case 4:
    case 3: return 45 + fraction / 10;
    default: return fraction * limit;
    }
}

/* Places cluster at the limits, and where the largest cells meet. */
zset_point draw_point(driver *d) {
    double lon = draw_degrees(d, MAX_LONGITUDE);
    return (zset_point){lon, draw_degrees(d, MAX_LATITUDE)};
}

static zset_score draw_any_bits(driver *d, const model *m) {
    uint64_t bits = choose_word(&d->choices);
    if (m->options.scores == ZSET_INTEGER_SCORES) return zset_integer((int64_t)bits);
    double real;
    memcpy(&real, &bits, sizeof real);
    return zset_real(real);
}

/* A score of the set, or the closest one on either side. */
static zset_score draw_neighbour(driver *d, const model *m) {
    if (!m->size) return zset_real(1000);
    zset_score score = model_at(m, choose_below(&d->choices, m->size), 0)->score;
    int step = (int)choose_below(&d->choices, 3) - 1;
    if (m->options.scores == ZSET_INTEGER_SCORES)
        return zset_integer((int64_t)((uint64_t)score.integer + (uint64_t)step));
    return step ? zset_real(nextafter(score.real, step * (double)INFINITY)) : score;
}

static zset_score draw_shaped(driver *d, const model *m, score_shape shape) {
    bool whole = m->options.scores == ZSET_INTEGER_SCORES;
    switch (shape) {
    case FEW_SCORES: return zset_integer((int64_t)choose_below(&d->choices, 7) - 2);
    case DECIMAL_SCORES:
        return zset_real(((double)choose_below(&d->choices, 100) - 20) * (whole ? 10 : 0.1));
    case RANDOM_SCORES: return draw_any_bits(d, m);
    case NEIGHBOURING_SCORES: return draw_neighbour(d, m);
    case RISING_SCORES: return zset_integer(1735689600 + (int64_t)d->serial++ / 2);
    case FALLING_SCORES: return zset_real(100 - (double)d->serial++);
    case EXTREME_SCORES: return CHOOSE_FROM(&d->choices, extremes);
    case PLACE_SCORES: return zset_real((double)geo_model_encode(draw_point(d)));
    default: return zset_real(7);
    }
}

static score_shape draw_shape(driver *d, size_t odds_of_another) {
    if (!choose_one_in(&d->choices, odds_of_another)) return d->plan.scores;
    return (score_shape)choose_below(&d->choices, SCORE_SHAPES);
}

zset_score draw_valid_score(driver *d, const model *m) {
    score_shape shape = d->plan.scores == EQUAL_SCORES ? EQUAL_SCORES : draw_shape(d, 64);
    zset_score score = draw_shaped(d, m, shape), stored = score;
    return model_validate_score(&m->options, &stored) == ZSET_OK ? score : zset_real(0);
}

zset_score draw_score(driver *d, const model *m) {
    switch (choose_below(&d->choices, 64)) {
    case 63: return zset_real(NAN);
    case 62: return (zset_score){1, 1};
    default:
        return draw_shaped(d, m,
                           choose_one_in(&d->choices, 4) ? NEIGHBOURING_SCORES : draw_shape(d, 3));
    }
}
