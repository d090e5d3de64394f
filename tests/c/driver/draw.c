/* Options, flags, counts and ranges. */
#include "driver/operations.h"

#include <math.h>

zset_options options_of_combination(size_t combination) {
    return (zset_options){.size = sizeof(zset_options),
                          .ties = (int32_t)(combination % 2),
                          .descending = (int32_t)(combination / 2 % 2),
                          .scores = (int32_t)(combination / 4 % 2),
                          .members = (int32_t)(combination / 8 % 3)};
}

zset_options draw_options(choice_stream *input, size_t combination) {
    static const int32_t entry_limits[] = {ZSET_LIMIT_ZERO, 0, 0, 1, 8, 40, 300, INT32_MAX};
    static const int32_t value_limits[] = {0, 0, 0, ZSET_LIMIT_ZERO, 8, 300, INT32_MAX, INT32_MAX};
    zset_options options = options_of_combination(combination);
    options.listpack_entries = CHOOSE_FROM(input, entry_limits);
    options.listpack_value = CHOOSE_FROM(input, value_limits);
    return options;
}

plan draw_plan(choice_stream *input, size_t combination, size_t ceiling) {
    static const size_t prefix_sizes[] = {0, 0, 0, 1, 3, 7, 8, 9, 16, 56, 63, 120, 250, 255, 256};
    plan run = {.ceiling = ceiling, .audit_interval = 1};
    run.options = draw_options(input, combination);
    run.scores = (score_shape)choose_below(input, SCORE_SHAPES);
    run.members = (member_shape)choose_below(input, MEMBER_SHAPES);
    run.prefix_size =
        choose_one_in(input, 4) ? choose_below(input, 301) : CHOOSE_FROM(input, prefix_sizes);
    return run;
}

void draw_record_options(choice_stream *input, unsigned features, size_t ceiling,
                         zset_options *options) {
    static const int64_t more_field_counts[] = {1, 1, 1, 2, 2, 3, 5, ZSET_MAX_FIELDS - 1};
    if (features & WITH_FIELDS) options->more_field_count = CHOOSE_FROM(input, more_field_counts);
    for (int64_t i = 0; i < options->more_field_count; i++) {
        size_t kind = choose_below(input, 4);
        options->more_fields[i] = (zset_field){(int32_t)(kind % 2), (int32_t)(kind / 2)};
    }
    if (features & WITH_PAYLOADS) options->payloads = 1 + (int32_t)choose_below(input, 2);
    if (features & WITH_EXPIRY) {
        const double ttls[] = {INFINITY, 1 + (double)ceiling / 4, 1 + (double)ceiling / 16, 2.5};
        options->ttl = CHOOSE_FROM(input, ttls);
        options->own_clock = choose_one_in(input, 2);
    }
    if (features & WITH_CAP) {
        const size_t caps[] = {1, 8, ceiling / 2, ceiling / 2, ceiling * 3 / 4, ceiling * 7 / 8};
        size_t least = ceiling > 300 ? 2 : 0;
        options->max_size = (int64_t)caps[least + choose_below(input, COUNT_OF(caps) - least)];
    }
}

void draw_features(choice_stream *input, unsigned features, plan *run) {
    static const double start_times[] = {0, -20, 1735689600.125, 1735689600123};
    run->features = features;
    draw_record_options(input, features, run->ceiling, &run->options);
    run->payloads = (payload_shape)choose_below(input, PAYLOAD_SHAPES);
    run->start_time = CHOOSE_FROM(input, start_times);
    run->totals_size = choose_one_in(input, 2) ? choose_below(input, run->ceiling / 2) : 0;
    if (features & WITH_TOTALS && choose_one_in(input, 3)) run->scores = WEIGHT_SCORES;
    if (!(features & WITH_FIELDS)) return;

    /* A later field matters only where those before it tie. */
    if (choose_one_in(input, 3)) run->scores = choose_one_in(input, 3) ? EQUAL_SCORES : FEW_SCORES;
    if (run->scores == EQUAL_SCORES && choose_one_in(input, 2)) return;
    for (size_t i = 0; i < COUNT_OF(run->more_scores); i++)
        run->more_scores[i] = (score_shape)choose_below(
            input, choose_one_in(input, 2) ? FEW_SCORES + 1 : SCORE_SHAPES);
}

plan draw_plan_with(choice_stream *input, unsigned features, size_t ceiling) {
    plan run = draw_plan(input, choose_below(input, KIND_COMBINATIONS), ceiling);
    draw_features(input, features, &run);
    return run;
}

static bool flags_clash(uint32_t flags) {
    return (flags & ZSET_NX && flags & (ZSET_XX | ZSET_GT | ZSET_LT)) ||
           (flags & ZSET_GT && flags & ZSET_LT);
}

uint32_t draw_flags(driver *d, uint32_t taken) {
    uint32_t flags = (uint32_t)choose_below(&d->choices, 2 * ZSET_WEIGHTED) & taken;
    bool has_totals = d->plan.features & WITH_TOTALS;
    if (!has_totals && !choose_one_in(&d->choices, 8))
        flags &= ~(uint32_t)(ZSET_DENSE | ZSET_WEIGHTED);
    if (flags & ZSET_DENSE && !choose_one_in(&d->choices, 8)) flags &= ~(uint32_t)ZSET_SHARED;
    if (taken & ZSET_NX && !choose_one_in(&d->choices, 3)) flags = 0;
    if (choose_one_in(&d->choices, 64)) flags |= UINT32_C(1) << choose_below(&d->choices, 32);
    expect_if(d, flags & ~taken, ZSET_BAD_FLAGS);
    expect_if(d, flags_clash(flags), ZSET_CLASHING_FLAGS);
    expect_if(d, flags & ZSET_DENSE && flags & ZSET_SHARED, ZSET_CLASHING_RANKS);
    return flags;
}

size_t draw_count(driver *d, const model *m) {
    static const size_t huge[] = {ZSET_ALL, SIZE_MAX - 1, SIZE_MAX / 2, SIZE_MAX / 2 + 1,
                                  UINT32_MAX};
    switch (choose_below(&d->choices, 16)) {
    case 15: return CHOOSE_FROM(&d->choices, huge);
    case 14: return m->size - choose_below(&d->choices, 3) + 1;
    case 13: return choose_below(&d->choices, m->size + 1);
    case 12: return choose_below(&d->choices, 200);
    default: return choose_below(&d->choices, 12);
    }
}

zset_range draw_range(driver *d, const model *m) {
    size_t first =
        choose_one_in(&d->choices, 3) ? draw_count(d, m) : choose_below(&d->choices, m->size);
    return (zset_range){first, draw_count(d, m)};
}
