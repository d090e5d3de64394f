/* Writes that change no score: of a payload, a deadline or an option. */
#include "driver/operations.h"

#include <math.h>

static const item *expect_live(driver *d, const model *m, zset_member member) {
    const item *found = model_find_live(m, member);
    if (!found) expect_later(d, ZSET_NOT_FOUND);
    return found;
}

void op_set_payload(driver *d, subject *s) {
    model *m = &s->model;
    zset_member member = draw_member(d, m);
    const zset_member *payload = choose_one_in(&d->choices, 5) ? NULL : draw_payload(d);
    const zset_member *given = maybe_borrowed_payload(d, s, member, &payload);
    expect_if(d, !m->options.payloads, ZSET_NO_PAYLOADS);
    const item *found = expect_live(d, m, member);
    if (SUCCEEDED(d, zset_set_payload(s->set, maybe_borrowed(d, s, member), given)))
        model_set_payload(m, found, payload);
}

void op_set_deadline(driver *d, subject *s) {
    model *m = &s->model;
    zset_member member = draw_member(d, m);
    double deadline = choose_one_in(&d->choices, 64) ? NAN : draw_deadline(d, m);
    expect_if(d, isnan(deadline), ZSET_BAD_TIME);
    expect_if(d, !m->options.ttl, ZSET_NO_EXPIRY);
    const item *found = expect_live(d, m, member);
    if (SUCCEEDED(d, zset_set_deadline(s->set, maybe_borrowed(d, s, member), deadline)))
        model_set_deadline(m, found, deadline);
}

void op_cast_members(driver *d, subject *s) {
    int32_t from = s->model.options.members, to = (int32_t)choose_below(&d->choices, 3);
    expect_if(d, (from == ZSET_INTEGER_MEMBERS) != (to == ZSET_INTEGER_MEMBERS),
              ZSET_WRONG_MEMBER_KIND);
    expect_if(d, zset_path(s->set) && to != from, ZSET_DURABLE);
    if (!SUCCEEDED(d, zset_cast_members(s->set, to))) return;
    s->model.options.members = to;
    require_match(s->set, &s->model);

    /* Back again, or the set would be no input beside the others. */
    REQUIRE(zset_cast_members(s->set, from) == ZSET_OK);
    s->model.options.members = from;
}

void op_cast_payloads(driver *d, subject *s) {
    int32_t from = s->model.options.payloads, to = 1 + (int32_t)choose_below(&d->choices, 2);
    expect_if(d, !from, ZSET_NO_PAYLOADS);
    expect_if(d, zset_path(s->set) && to != from, ZSET_DURABLE);
    if (!SUCCEEDED(d, zset_cast_payloads(s->set, to))) return;
    s->model.options.payloads = to;
    require_match(s->set, &s->model);

    REQUIRE(zset_cast_payloads(s->set, from) == ZSET_OK);
    s->model.options.payloads = from;
}

void op_set_own_clock(driver *d, subject *s) {
    int32_t from = s->model.options.own_clock, to = choose_one_in(&d->choices, 2);
    zset_set_own_clock(s->set, to);
    if (!zset_path(s->set)) s->model.options.own_clock = to && s->model.options.ttl;
    require_match(s->set, &s->model);

    zset_set_own_clock(s->set, from);
    s->model.options.own_clock = from;
}
