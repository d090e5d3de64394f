/* Sums and samples. Dense ranks are read with the other ranks. */
#include "driver/operations.h"

#include <float.h>
#include <math.h>

void op_keep_totals(driver *d, subject *s) {
    if (!(d->plan.features & WITH_TOTALS)) return;
    if (s == &d->subjects[0] && !d->draining && s->model.size < d->plan.totals_size) return;
    if (SUCCEEDED(d, zset_keep_totals(s->set))) s->model.keeps_totals = true;
}

static void require_total(zset_score sum, field_sum expected) {
    REQUIRE(sum.integer == expected.value.integer);
    REQUIRE(!isnan(sum.real) && !(sum.real == 0 && signbit(sum.real)));
    if (sum.real == expected.value.real || (expected.may_overflow && isinf(sum.real))) return;
    if (expected.may_overflow && isinf(expected.value.real))
        expected.value.real = copysign(DBL_MAX, expected.value.real);
    if (!(fabs(sum.real - expected.value.real) <= expected.tolerance))
        FAIL("the sum is %.17g, not %.17g", sum.real, expected.value.real);
}

void op_sum(driver *d, subject *s) {
    const model *m = &s->model;
    zset_range range = draw_range(d, m);
    if (choose_one_in(&d->choices, 3)) range.count = choose_below(&d->choices, m->size + 1);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    expect_if(d, !m->keeps_totals, ZSET_NO_TOTALS);

    size_t fields = field_count(&m->options);
    field_sum expected[ZSET_MAX_FIELDS];
    zset_score *sums = step_allocate(d, fields * sizeof *sums);
    for (size_t i = 0; i < fields; i++) {
        expected[i] = model_sum(m, range, flags, i);
        if (expected[i].overflows) expect_later(d, ZSET_OVERFLOW);
        sums[i] = (zset_score){1, 1};
    }
    bool summed = SUCCEEDED(d, zset_sum(s->set, range, flags, sums));
    for (size_t i = 0; i < fields; i++)
        require_total(sums[i], summed ? expected[i] : (field_sum){.value = {1, 1}});
}

static int sign_of_weight(const item *entry) {
    return compare_scores(entry->score.fields[0], zset_real(0));
}

/* Returns how many members can be drawn. */
static size_t expect_weights(driver *d, const model *m) {
    expect_if(d, !m->keeps_totals, ZSET_NO_TOTALS);
    size_t positive = 0;
    for (size_t rank = 0; rank < m->size; rank++) {
        const item *entry = model_at(m, rank, 0);
        int sign = sign_of_weight(entry);
        if (sign < 0 || isinf(entry->score.fields[0].real)) expect_later(d, ZSET_BAD_WEIGHT);
        positive += sign > 0;
    }
    return positive;
}

static void require_drawn_from(driver *d, const model *m, const zset_entry *entries, size_t count,
                               uint32_t flags) {
    bool *seen = step_allocate(d, m->size);
    for (size_t i = 0; i < count; i++) {
        const item *found = model_find(m, entries[i].member);
        REQUIRE(found);
        require_entry(&entries[i], found);
        size_t rank = model_rank(m, found, 0);
        REQUIRE(flags & ZSET_REPLACE || !seen[rank]);
        REQUIRE(!(flags & ZSET_WEIGHTED) || sign_of_weight(found) > 0);
        seen[rank] = true;
    }
}

void op_sample(driver *d, subject *s) {
    const model *m = &s->model;
    uint32_t flags = draw_flags(d, ZSET_REPLACE | ZSET_WEIGHTED);
    size_t eligible = flags & ZSET_WEIGHTED ? expect_weights(d, m) : m->size;
    size_t count = draw_count(d, m), expected = count < eligible ? count : eligible;
    if (flags & ZSET_REPLACE && eligible) expected = count %= m->size + 20;
    uint64_t seed = choose_byte(&d->choices);

    zset_entry *first = step_allocate(d, expected * sizeof *first);
    size_t drawn = SIZE_MAX;
    if (!SUCCEEDED(d, zset_sample(s->set, count, flags, seed % 4 ? &seed : NULL, first, &drawn)))
        return;
    REQUIRE(drawn == expected);
    require_drawn_from(d, m, first, drawn, flags);

    zset_entry *again = step_allocate(d, expected * sizeof *again);
    if (seed % 4 && SUCCEEDED(d, zset_sample(s->set, count, flags, &seed, again, &drawn)))
        for (size_t i = 0; i < expected; i++)
            REQUIRE(compare_members(first[i].member, again[i].member) == 0);
}
