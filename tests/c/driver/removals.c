#include "driver/operations.h"

#include <float.h>
#include <math.h>

void op_remove(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    const item *found = expect_present(d, &s->model, member);
    if (SUCCEEDED(d, zset_remove(s->set, maybe_borrowed(d, s, member))))
        model_remove(&s->model, found);
}

void op_remove_range(driver *d, subject *s) {
    zset_range range = draw_range(d, &s->model);
    size_t most = most_to_lose(d, s);
    if (model_clamp(&s->model, range).count > most && !may_lose_much(d, s)) range.count = most;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);

    size_t removed = SIZE_MAX, *wanted = choose_one_in(&d->choices, 8) ? NULL : &removed;
    if (!SUCCEEDED(d, zset_remove_range(s->set, range, flags, wanted))) return;
    range = model_clamp(&s->model, range);
    REQUIRE(!wanted || removed == range.count);
    while (range.count--) model_remove(&s->model, model_at(&s->model, range.first, flags));
}

void op_remove_every(driver *d, subject *s) {
    model *m = &s->model;
    zset_range range = draw_range(d, m);
    size_t step = draw_count(d, m), most = most_to_lose(d, s);
    if (step && model_clamp(m, range).count / step >= most && !may_lose_much(d, s))
        range.count = most * step;
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    expect_if(d, !step, ZSET_BAD_STEP);

    size_t removed = SIZE_MAX, expected = 0;
    if (!SUCCEEDED(d, zset_remove_every(s->set, range, step, flags, &removed)) || !step) return;
    range = model_clamp(m, range);
    for (size_t i = range.count; i--;) {
        if (i % step) continue;
        model_remove(m, model_at(m, range.first + i, flags));
        expected++;
    }
    REQUIRE(removed == expected);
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
    if (d->refusal) require_entry(&entry, expected);
    REQUIRE(entry.member.size == needed);
}

void op_clear(driver *d, subject *s) {
    if (!may_lose_much(d, s)) return;
    if (!d->disk_may_fail && d->steps % 2)
        zset_clear(s->set);
    else if (!SUCCEEDED(d, zset_remove_all(s->set)))
        return;
    model_clear(&s->model);
    s->cursor.size = s->mark.size = 0;
}

/* Mostly a little later, but sometimes earlier, or just at or short of a member's deadline. */
static double draw_time(driver *d, const subject *s) {
    static const double invalid[] = {NAN, INFINITY, -INFINITY};
    const model *m = &s->model;
    if (choose_one_in(&d->choices, 64)) {
        expect(d, ZSET_BAD_TIME);
        return CHOOSE_FROM(&d->choices, invalid);
    }
    if (choose_one_in(&d->choices, 16)) return d->now - 3;
    if (m->size && choose_one_in(&d->choices, 3)) {
        double deadline = model_at(m, choose_below(&d->choices, m->size), 0)->deadline;
        if (fabs(deadline - d->now) < (s == &d->subjects[0] ? 4 : 100))
            return choose_one_in(&d->choices, 2) ? deadline : nextafter(deadline, -DBL_MAX);
    }
    double pace = d->draining ? 1 + (double)d->plan.ceiling / 200 : 1;
    return d->now += pace * (double)choose_below(&d->choices, 4) / 2;
}

static size_t count_due(const model *m, double time) {
    size_t due = 0;
    for (size_t rank = 0; rank < m->size; rank++) due += model_at(m, rank, 0)->deadline <= time;
    return due;
}

void op_expire(driver *d, subject *s) {
    model *m = &s->model;
    double now = draw_time(d, s), time = fmax(now, m->time);
    size_t due = count_due(m, time);
    size_t limit = choose_one_in(&d->choices, 4) ? draw_count(d, m) : ZSET_ALL;
    size_t most = most_to_lose(d, s);
    if (due > most && limit > most && !may_lose_much(d, s)) limit = most;
    expect_if(d, !m->options.ttl, ZSET_NO_EXPIRY);

    size_t removed = SIZE_MAX, *wanted = choose_one_in(&d->choices, 8) ? NULL : &removed;
    if (!SUCCEEDED(d, zset_expire(s->set, now, limit, wanted))) {
        REQUIRE(removed == SIZE_MAX && zset_time(s->set) == m->time);
        return;
    }
    m->time = time;
    REQUIRE(zset_time(s->set) == time);
    size_t left = due < limit ? due : limit;
    REQUIRE(!wanted || removed == left);

    /* Under a limit, which of those that are due go first is the library's choice. */
    for (size_t rank = m->size; left && rank--;) {
        const item *candidate = model_at(m, rank, 0);
        zset_score score;
        if (candidate->deadline > time || zset_get(s->set, candidate->member, &score) == ZSET_OK)
            continue;
        model_expire(m, candidate);
        left--;
    }
    REQUIRE(left == 0);
}
