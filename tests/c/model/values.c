#include "model/model.h"

#include <math.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int compare_members(zset_member a, zset_member b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? COMPARE(order, 0) : COMPARE(a.size, b.size);
}

bool starts_with(zset_member member, zset_member prefix) {
    return member.size >= prefix.size &&
           compare_members((zset_member){member.data, prefix.size}, prefix) == 0;
}

static bool fits_integer(double real) {
    return real >= -0x1p63 && real < 0x1p63;
}

static int compare_real_to_integer(double real, int64_t integer) {
    if (!fits_integer(real)) return COMPARE(real, 0);
    int64_t whole = (int64_t)floor(real);
    return whole != integer ? COMPARE(whole, integer) : real > floor(real);
}

int compare_scores(zset_score a, zset_score b) {
    if (a.integer && b.integer) return COMPARE(a.integer, b.integer);
    if (a.integer) return -compare_real_to_integer(b.real, a.integer);
    if (b.integer) return compare_real_to_integer(a.real, b.integer);
    return COMPARE(a.real, b.real);
}

bool identical_scores(zset_score a, zset_score b) {
    return a.integer == b.integer && a.real == b.real && !signbit(a.real) == !signbit(b.real);
}

tuple single(zset_score score) {
    return (tuple){1, {score}};
}

size_t field_count(const zset_options *options) {
    return 1 + (size_t)options->more_field_count;
}

zset_field field_of(const zset_options *options, size_t index) {
    if (index) return options->more_fields[index - 1];
    return (zset_field){options->scores, options->descending};
}

bool runs_against_first(const zset_options *options, size_t index) {
    return field_of(options, index).descending != options->descending;
}

int compare_tuples(const zset_options *options, const tuple *a, const tuple *b) {
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        int order = compare_scores(a->fields[i], b->fields[i]);
        if (order) return runs_against_first(options, i) ? -order : order;
    }
    return 0;
}

zset_status model_validate_bound(zset_score bound) {
    if (bound.real != 0 && bound.integer != 0) return ZSET_BAD_SCORE;
    return isnan(bound.real) ? ZSET_NAN : ZSET_OK;
}

zset_status model_validate_member(const zset_options *options, zset_member member) {
    bool wrong = options->members == ZSET_INTEGER_MEMBERS && member.size != sizeof(int64_t);
    return wrong ? ZSET_WRONG_MEMBER_KIND : ZSET_OK;
}

zset_status model_validate_field(const zset_options *options, size_t index, zset_score *score) {
    zset_status status = model_validate_bound(*score);
    if (status != ZSET_OK) return status;

    if (field_of(options, index).scores == ZSET_FLOAT_SCORES) {
        if (score->integer > MAX_EXACT_INTEGER || score->integer < -MAX_EXACT_INTEGER)
            return ZSET_INEXACT;
        *score = zset_real(score->real != 0 ? score->real : (double)score->integer);
        return ZSET_OK;
    }
    if (isinf(score->real) || score->real != floor(score->real)) return ZSET_NOT_WHOLE;
    if (!fits_integer(score->real)) return ZSET_OVERFLOW;
    *score = zset_integer(score->integer + (int64_t)score->real);
    return ZSET_OK;
}
