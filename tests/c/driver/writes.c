#include "driver/operations.h"

enum { ADD_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

/* Any other score would put an end to a run's lex ranges. */
static zset_score draw_new_score(driver *d, const model *m) {
    return d->plan.scores == EQUAL_SCORES ? draw_valid_score(d, m) : draw_score(d, m);
}

static void add(driver *d, subject *s, zset_member member, zset_score score, uint32_t flags) {
    zset_score stored = score;
    expect(d, model_validate_score(&s->model.options, &stored));
    zset_outcome outcome = -1, *wanted = choose_one_in(&d->choices, 8) ? NULL : &outcome;

    if (!SUCCEEDED(d, zset_add(s->set, maybe_borrowed(d, s, member), score, flags, wanted))) {
        REQUIRE(outcome == -1);
        return;
    }
    zset_outcome expected = model_add(&s->model, member, stored, flags);
    REQUIRE(!wanted || outcome == expected);
}

void op_add_fresh(driver *d, subject *s) {
    zset_member member = draw_fresh_member(d, &s->model);
    add(d, s, member, draw_valid_score(d, &s->model), 0);
}

void op_add(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    zset_score score = draw_new_score(d, &s->model);
    add(d, s, member, score, draw_flags(d, ADD_FLAGS));
}

/* A batch has a choice stream of its own, so that a fuzzer gets a large one for a few bytes. */
static zset_entry *draw_batch(driver *d, const model *m, size_t count) {
    zset_entry *entries = step_allocate(d, count * sizeof *entries);
    size_t first_unchecked = choose_below(&d->choices, count),
           seed = choose_below(&d->choices, 1 << 24);
    choice_stream outer = d->choices;
    d->choices = choices_of_seed(seed);
    for (size_t i = 0; i < count; i++) {
        if (i && choose_one_in(&d->choices, 10))
            entries[i].member = entries[choose_below(&d->choices, i)].member;
        else
            entries[i].member =
                (i >= first_unchecked && i < first_unchecked + 4 ? draw_member
                                                                 : draw_fresh_member)(d, m);
        entries[i].score = i == first_unchecked ? draw_new_score(d, m) : draw_valid_score(d, m);

        zset_score stored = entries[i].score;
        expect(d, model_validate_score(&m->options, &stored));
    }
    d->choices = outer;
    return count ? entries : NULL;
}

static void require_first_invalid(const subject *s, const zset_entry *entries, size_t count) {
    size_t index = SIZE_MAX;
    zset_status status = zset_validate_entries(s->set, entries, count, &index);
    for (size_t i = 0; i < count; i++) {
        zset_score stored = entries[i].score;
        zset_status expected = model_validate_member(&s->model.options, entries[i].member);
        if (expected == ZSET_OK) expected = model_validate_score(&s->model.options, &stored);
        if (expected == ZSET_OK) continue;
        REQUIRE(status == expected && index == i);
        return;
    }
    REQUIRE(status == ZSET_OK && index == SIZE_MAX);
}

void op_add_many(driver *d, subject *s) {
    model *m = &s->model;
    size_t most = m->size == 0 ? d->plan.ceiling / 2 : d->plan.ceiling / 256 + 20;
    size_t count = m->size > d->plan.ceiling ? 0 : choose_below(&d->choices, most);
    const zset_entry *entries = draw_batch(d, m, count);
    uint32_t flags = draw_flags(d, ADD_FLAGS);
    bool uncounted = d->heap.failure == FAIL_NEVER && choose_one_in(&d->choices, 8);

    require_first_invalid(s, entries, count);

    size_t added = 0, updated = 0, done = count;
    zset_status status =
        uncounted ? zset_add_many(s->set, entries, count, flags, NULL, NULL)
                  : zset_add_batch(s->set, entries, count, flags, &added, &updated, &done);
    bool whole = SUCCEEDED(d, status);
    if (!whole && status != ZSET_NO_MEMORY) {
        REQUIRE(uncounted || done == 0);
        return;
    }
    REQUIRE(whole ? done == count : done < count);

    size_t tally[3] = {0};
    for (size_t i = 0; i < done; i++) {
        zset_score stored = entries[i].score;
        REQUIRE(model_validate_score(&m->options, &stored) == ZSET_OK);
        tally[model_add(m, entries[i].member, stored, flags)]++;
    }
    REQUIRE(uncounted || (added == tally[ZSET_ADDED] && updated == tally[ZSET_UPDATED]));
}

static zset_score draw_increment(driver *d, const model *m, zset_member member) {
    if (d->plan.scores == EQUAL_SCORES)
        return model_find(m, member) ? zset_real(0) : draw_valid_score(d, m);
    if (choose_one_in(&d->choices, 2)) return draw_score(d, m);
    return zset_integer((int64_t)choose_below(&d->choices, 5) - 2);
}

void op_incr(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    zset_score by = draw_increment(d, &s->model, member), stored = by, expected = {0, 0};
    uint32_t flags = draw_flags(d, ADD_FLAGS);
    expect(d, model_validate_score(&s->model.options, &stored));
    expect_later(d, model_plan_incr(&s->model, member, by, flags, &expected));

    zset_score result = {1, 1}, *wanted = choose_one_in(&d->choices, 8) ? NULL : &result;
    zset_score preview = {1, 1};
    zset_status previewed = zset_incr_preview(s->set, member, by, flags, &preview);
    REQUIRE(identical_scores(preview, previewed == ZSET_OK ? expected : (zset_score){1, 1}));
    zset_status status = zset_incr(s->set, maybe_borrowed(d, s, member), by, flags, wanted);
    REQUIRE(previewed == (status == ZSET_NO_MEMORY ? ZSET_OK : status));
    bool done = SUCCEEDED(d, status);
    REQUIRE(identical_scores(result, done && wanted ? expected : (zset_score){1, 1}));
    if (done) model_add(&s->model, member, expected, 0);
}

void op_remove(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    const item *found = expect_present(d, &s->model, member);
    if (SUCCEEDED(d, zset_remove(s->set, maybe_borrowed(d, s, member))))
        model_remove(&s->model, found);
}

/* The first set must last long enough to reach its ceiling, and then to drain step by step. */
static bool may_lose_much(driver *d, const subject *s) {
    if (s != &d->subjects[0]) return true;
    return d->draining && s->model.size < 1000 && choose_one_in(&d->choices, 4);
}

void op_remove_range(driver *d, subject *s) {
    zset_range range = draw_range(d, &s->model);
    size_t most = d->draining ? s->model.size / 32 + 8 : 4;
    if (model_clamp(&s->model, range).count > most && !may_lose_much(d, s)) range.count = most;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);

    size_t removed = SIZE_MAX, *wanted = choose_one_in(&d->choices, 8) ? NULL : &removed;
    if (!SUCCEEDED(d, zset_remove_range(s->set, range, flags, wanted))) return;
    range = model_clamp(&s->model, range);
    REQUIRE(!wanted || removed == range.count);
    while (range.count--) model_remove(&s->model, model_at(&s->model, range.first, flags));
}

void op_pop(driver *d, subject *s) {
    bool highest = choose_one_in(&d->choices, 2);
    model *m = &s->model;
    const item *expected = m->size ? model_at(m, extreme_rank(m, highest), 0) : NULL;
    size_t needed = expected ? expected->member.size : 0;
    size_t capacity =
        choose_one_in(&d->choices, 8) ? choose_below(&d->choices, needed + 8) : needed;
    expect_if(d, !expected, ZSET_NOT_FOUND);
    expect_if(d, capacity < needed, ZSET_SHORT_BUFFER);

    void *buffer = capacity ? step_allocate(d, capacity) : NULL;
    zset_entry entry = {{NULL, 0}, {0, 0}};
    if (SUCCEEDED(d, (highest ? zset_pop_max : zset_pop_min)(s->set, buffer, capacity, &entry))) {
        REQUIRE(entry.member.data == buffer);
        require_entry(&entry, expected);
        model_remove(m, expected);
    }
    REQUIRE(entry.member.size == needed);
}

void op_clear(driver *d, subject *s) {
    if (!may_lose_much(d, s)) return;
    zset_clear(s->set);
    model_clear(&s->model);
    s->cursor.text[0] = '\0';
}

void op_cast_members(driver *d, subject *s) {
    int32_t from = s->model.options.members, to = (int32_t)choose_below(&d->choices, 3);
    expect_if(d, (from == ZSET_INTEGER_MEMBERS) != (to == ZSET_INTEGER_MEMBERS),
              ZSET_WRONG_MEMBER_KIND);
    if (!SUCCEEDED(d, zset_cast_members(s->set, to))) return;
    s->model.options.members = to;
    require_match(s->set, &s->model);

    /* Back again, or the set would be no input beside the others. */
    REQUIRE(zset_cast_members(s->set, from) == ZSET_OK);
    s->model.options.members = from;
}
