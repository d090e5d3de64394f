#include "driver/operations.h"

enum { BOUND_FLAGS = ZSET_EXCLUDE_MIN | ZSET_EXCLUDE_MAX | ZSET_REVERSE };

void require_range(zset_range found, zset_range expected) {
    if (found.count != expected.count || (found.count && found.first != expected.first))
        FAIL("%zu from %zu, not %zu from %zu", found.count, found.first, expected.count,
             expected.first);
}

static bool within(int order_to_min, int order_to_max, uint32_t flags) {
    return order_to_min >= (flags & ZSET_EXCLUDE_MIN ? 1 : 0) &&
           order_to_max <= (flags & ZSET_EXCLUDE_MAX ? -1 : 0);
}

typedef struct {
    const zset_options *options;
    tuple min, max;
    uint32_t flags;
} score_bounds;

static bool within_scores(const item *candidate, const void *context) {
    const score_bounds *bounds = context;
    const tuple *score = &candidate->score, *min = &bounds->min, *max = &bounds->max;
    return within(min->count ? compare_tuples(bounds->options, score, min) : 1,
                  max->count ? compare_tuples(bounds->options, score, max) : -1, bounds->flags);
}

static tuple draw_score_bound(driver *d, const model *m, bool plain) {
    tuple bound = draw_score(d, m);
    if (plain)
        bound.count = 1;
    else if (choose_one_in(&d->choices, 64) && bound.count < ZSET_MAX_FIELDS)
        bound.count++;
    else if (choose_one_in(&d->choices, 2))
        bound.count = choose_below(&d->choices, bound.count + 1);

    /* Between two integers, or past them all. */
    if (bound.count && choose_one_in(&d->choices, 8)) {
        zset_score *field = &bound.fields[choose_below(&d->choices, bound.count)];
        double shift = choose_one_in(&d->choices, 4) ? 1e19 : 0.5;
        *field = zset_real(field->real + (double)field->integer +
                           (choose_one_in(&d->choices, 2) ? shift : -shift));
    }
    expect_if(d, bound.count > field_count(&m->options), ZSET_WRONG_FIELD_COUNT);
    for (size_t i = 0; i < bound.count; i++) expect(d, model_validate_bound(bound.fields[i]));
    return bound;
}

void op_find_scores(driver *d, subject *s) {
    const model *m = &s->model;
    bool plain = choose_one_in(&d->choices, m->options.more_field_count ? 8 : 2);
    score_bounds bounds = {.options = &m->options};
    bounds.min = draw_score_bound(d, m, plain);
    bounds.max = choose_one_in(&d->choices, 8) ? bounds.min : draw_score_bound(d, m, plain);
    bounds.flags = draw_flags(d, BOUND_FLAGS);

    const zset_score *min = step_copy(d, bounds.min.fields, bounds.min.count * sizeof *min).data;
    const zset_score *max = step_copy(d, bounds.max.fields, bounds.max.count * sizeof *max).data;
    zset_range range;
    zset_status status = plain ? zset_find_scores(s->set, bounds.min.fields[0],
                                                  bounds.max.fields[0], bounds.flags, &range)
                               : zset_find_fields(s->set, min, bounds.min.count, max,
                                                  bounds.max.count, bounds.flags, &range);
    if (SUCCEEDED(d, status))
        require_range(range, model_select(m, within_scores, &bounds, bounds.flags));
}

typedef struct {
    const zset_member *min, *max;
    uint32_t flags;
} lex_bounds;

static bool within_members(const item *candidate, const void *context) {
    const lex_bounds *bounds = context;
    return within(bounds->min ? compare_members(candidate->member, *bounds->min) : 1,
                  bounds->max ? compare_members(candidate->member, *bounds->max) : -1,
                  bounds->flags);
}

static const zset_member *draw_lex_bound(driver *d, const model *m, zset_member *bound) {
    if (choose_one_in(&d->choices, 4)) return NULL;
    *bound = draw_member(d, m);
    return bound;
}

static void expect_lex_order(driver *d, const model *m) {
    expect_if(d, m->options.ties == ZSET_ARRIVAL_TIES, ZSET_LEX_ARRIVAL_TIES);
    if (m->size && compare_tuples(&m->options, &model_at(m, 0, 0)->score,
                                  &model_at(m, 0, ZSET_REVERSE)->score))
        expect(d, ZSET_LEX_UNEQUAL_SCORES);
}

void op_find_lex(driver *d, subject *s) {
    zset_member min, max;
    lex_bounds bounds;
    bounds.min = draw_lex_bound(d, &s->model, &min);
    bounds.max = draw_lex_bound(d, &s->model, &max);
    bounds.flags = draw_flags(d, BOUND_FLAGS);
    expect_lex_order(d, &s->model);
    zset_range range;
    zset_status status =
        choose_one_in(&d->choices, 2)
            ? zset_find_lex(s->set, bounds.min, bounds.max, bounds.flags, &range)
            : zset_find_members(s->set, bounds.min, bounds.max, NULL, bounds.flags, &range);
    if (SUCCEEDED(d, status))
        require_range(range, model_select(&s->model, within_members, &bounds, bounds.flags));
}

static bool has_prefix(const item *candidate, const void *prefix) {
    return starts_with(candidate->member, *(const zset_member *)prefix);
}

void op_find_prefix(driver *d, subject *s) {
    zset_member prefix = draw_member(d, &s->model);
    size_t longest_cut = choose_one_in(&d->choices, 4) || prefix.size < 4 ? prefix.size : 4;
    prefix.size -= choose_below(&d->choices, longest_cut + 1);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    expect_lex_order(d, &s->model);
    expect_if(d, s->model.options.members == ZSET_INTEGER_MEMBERS, ZSET_WRONG_MEMBER_KIND);
    zset_range range;
    zset_status status = choose_one_in(&d->choices, 2)
                             ? zset_find_prefix(s->set, prefix, flags, &range)
                             : zset_find_members(s->set, NULL, NULL, &prefix, flags, &range);
    if (SUCCEEDED(d, status))
        require_range(range, model_select(&s->model, has_prefix, &prefix, flags));
    REQUIRE(zset_find_members(s->set, &prefix, NULL, &prefix, 0, &range) == ZSET_CLASHING_BOUNDS);
    REQUIRE(zset_find_members(s->set, NULL, &prefix, &prefix, 0, &range) == ZSET_CLASHING_BOUNDS);
}

size_t extreme_rank(const model *m, bool highest) {
    if (highest == (bool)m->options.descending) return 0;
    const item *last = model_at(m, 0, ZSET_REVERSE);
    return model_rank(m, last, m->options.ties == ZSET_ARRIVAL_TIES ? ZSET_SHARED : 0);
}

void op_find_extreme(driver *d, subject *s) {
    bool highest = choose_one_in(&d->choices, 2);
    expect_if(d, s->model.size == 0, ZSET_NOT_FOUND);
    zset_range range;
    if (SUCCEEDED(d, (highest ? zset_find_max : zset_find_min)(s->set, &range)))
        require_range(range, (zset_range){extreme_rank(&s->model, highest), 1});
}

void op_find_around(driver *d, subject *s) {
    const model *m = &s->model;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    size_t each_side = draw_count(d, m);
    zset_member member = draw_member(d, m);
    const item *found = expect_present(d, m, member);
    zset_range range;
    if (!SUCCEEDED(d, zset_find_around(s->set, member, each_side, flags, &range))) return;

    /* Widen by two a turn: on both sides, or twice on the one that has room. */
    size_t first = model_rank(m, found, flags), end = first + 1;
    for (size_t turn = 0; turn < each_side && end - first < m->size; turn++) {
        if (first > 0)
            first--;
        else
            end++;
        if (end < m->size)
            end++;
        else if (first > 0)
            first--;
    }
    require_range(range, (zset_range){first, end - first});
}

void op_slice(driver *d, subject *s) {
    zset_range range = model_clamp(&s->model, draw_range(d, &s->model)), expected = range;
    size_t offset = draw_count(d, &s->model), limit = draw_count(d, &s->model);
    for (size_t i = 0; i < offset && expected.count; i++) expected.first++, expected.count--;
    if (expected.count > limit) expected.count = limit;
    require_range(zset_slice(range, offset, limit), expected);
}
