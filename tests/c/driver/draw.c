/* Options, flags, counts and ranges. */
#include "driver/operations.h"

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

static bool flags_clash(uint32_t flags) {
    return (flags & ZSET_NX && flags & (ZSET_XX | ZSET_GT | ZSET_LT)) ||
           (flags & ZSET_GT && flags & ZSET_LT);
}

uint32_t draw_flags(driver *d, uint32_t taken) {
    uint32_t flags = (uint32_t)choose_below(&d->choices, 2 * ZSET_REPLACE) & taken;
    if (taken & ZSET_NX && !choose_one_in(&d->choices, 3)) flags = 0;
    if (choose_one_in(&d->choices, 64)) flags |= UINT32_C(1) << choose_below(&d->choices, 32);
    expect_if(d, flags & ~taken, ZSET_BAD_FLAGS);
    expect_if(d, flags_clash(flags), ZSET_CLASHING_FLAGS);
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
