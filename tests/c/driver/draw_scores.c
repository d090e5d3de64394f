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

static bool is_whole(const model *m, size_t field) {
    return field_of(&m->options, field).scores == ZSET_INTEGER_SCORES;
}

static zset_score draw_any_bits(driver *d, bool whole) {
    uint64_t bits = choose_word(&d->choices);
    if (whole) return zset_integer((int64_t)bits);
    double real;
    memcpy(&real, &bits, sizeof real);
    return zset_real(real);
}

static const tuple *draw_held_score(driver *d, const model *m) {
    return &model_at(m, choose_below(&d->choices, m->size), 0)->score;
}

/* A score of the set, or the closest one on either side. */
static zset_score draw_neighbour(driver *d, const model *m, size_t field) {
    if (!m->size) return zset_real(1000);
    zset_score score = draw_held_score(d, m)->fields[field];
    int step = (int)choose_below(&d->choices, 3) - 1;
    if (is_whole(m, field))
        return zset_integer((int64_t)((uint64_t)score.integer + (uint64_t)step));
    return step ? zset_real(nextafter(score.real, step * (double)INFINITY)) : score;
}

/* Zero or small, or now and then large enough to swallow all of those in a running sum. */
static double draw_magnitude(driver *d, bool whole) {
    static const int float_exponents[] = {-1070, -60, 54, 70, 300, 900};
    static const int integer_exponents[] = {20, 40, 53, 58, 60};
    double small = (double)choose_below(&d->choices, 8);
    if (!choose_one_in(&d->choices, 8)) return whole ? small : small / 10;
    return ldexp(small, whole ? CHOOSE_FROM(&d->choices, integer_exponents)
                              : CHOOSE_FROM(&d->choices, float_exponents));
}

static zset_score draw_shaped(driver *d, const model *m, size_t field, score_shape shape) {
    bool whole = is_whole(m, field);
    switch (shape) {
    case FEW_SCORES: return zset_integer((int64_t)choose_below(&d->choices, 7) - 2);
    case DECIMAL_SCORES:
        return zset_real(((double)choose_below(&d->choices, 100) - 20) * (whole ? 10 : 0.1));
    case RANDOM_SCORES: return draw_any_bits(d, whole);
    case NEIGHBOURING_SCORES: return draw_neighbour(d, m, field);
    case RISING_SCORES: return zset_integer(1735689600 + (int64_t)d->serial++ / 2);
    case FALLING_SCORES: return zset_real(100 - (double)d->serial++);
    case EXTREME_SCORES: return CHOOSE_FROM(&d->choices, extremes);
    case PLACE_SCORES: return zset_real((double)geo_model_encode(draw_point(d)));
    case WEIGHT_SCORES: return zset_real(draw_magnitude(d, whole));
    case CANCELLING_SCORES: {
        double magnitude = draw_magnitude(d, whole);
        return zset_real(choose_one_in(&d->choices, 2) ? -magnitude : magnitude);
    }
    default: return zset_real(7);
    }
}

static score_shape planned_shape(const driver *d, size_t field) {
    return field ? d->plan.more_scores[field - 1] : d->plan.scores;
}

static bool is_strict(score_shape shape) {
    return shape == EQUAL_SCORES || shape == WEIGHT_SCORES;
}

static score_shape draw_shape(driver *d, size_t field, size_t odds_of_another) {
    if (!choose_one_in(&d->choices, odds_of_another)) return planned_shape(d, field);
    return (score_shape)choose_below(&d->choices, SCORE_SHAPES);
}

static zset_score draw_valid_field(driver *d, const model *m, size_t field) {
    score_shape shape = planned_shape(d, field);
    if (!is_strict(shape)) shape = draw_shape(d, field, 64);
    zset_score score = draw_shaped(d, m, field, shape), stored = score;
    return model_validate_field(&m->options, field, &stored) == ZSET_OK ? score : zset_real(0);
}

tuple draw_valid_score(driver *d, const model *m) {
    tuple score = {.count = field_count(&m->options)};
    for (size_t i = 0; i < score.count; i++) score.fields[i] = draw_valid_field(d, m, i);
    return score;
}

zset_score draw_field(driver *d, const model *m, size_t field) {
    switch (choose_below(&d->choices, 64)) {
    case 63: return zset_real(NAN);
    case 62: return (zset_score){1, 1};
    default:
        return draw_shaped(d, m, field,
                           choose_one_in(&d->choices, 4) ? NEIGHBOURING_SCORES
                                                         : draw_shape(d, field, 3));
    }
}

/* It ties with a score of the set up to one field, which is drawn freely. */
static tuple draw_variant(driver *d, const model *m, bool keeps_strict_shapes) {
    tuple score = draw_valid_score(d, m);
    size_t field = choose_below(&d->choices, score.count);
    if (m->size && field)
        memcpy(score.fields, draw_held_score(d, m)->fields, field * sizeof(zset_score));
    if (!keeps_strict_shapes || !is_strict(planned_shape(d, field)))
        score.fields[field] = draw_field(d, m, field);
    return score;
}

tuple draw_score(driver *d, const model *m) {
    if (m->size && choose_one_in(&d->choices, 8)) return *draw_held_score(d, m);
    return draw_variant(d, m, false);
}

tuple draw_new_score(driver *d, const model *m) {
    if (m->size && choose_one_in(&d->choices, 8)) return *draw_held_score(d, m);
    return draw_variant(d, m, true);
}

tuple draw_increment(driver *d, const model *m, zset_member member) {
    tuple by = draw_variant(d, m, true);
    bool is_small = choose_one_in(&d->choices, 2);
    for (size_t i = 0; i < by.count; i++) {
        score_shape shape = planned_shape(d, i);
        if (shape == EQUAL_SCORES && model_find_live(m, member))
            by.fields[i] = zset_real(0);
        else if (is_small && !is_strict(shape))
            by.fields[i] = zset_integer((int64_t)choose_below(&d->choices, 5) - 2);
    }
    return by;
}
