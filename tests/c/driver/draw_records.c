/* Payloads and deadlines, and the records that carry them. */
#include "driver/operations.h"

#include <float.h>
#include <math.h>

static size_t draw_payload_size(driver *d) {
    /* Where a stored size needs another byte, or a block another class. */
    static const size_t edges[] = {0, 62, 126, 253, 253, 510, 1022, 4094, 16382};
    payload_shape shape = choose_one_in(&d->choices, 32) ? RAGGED_PAYLOADS : d->plan.payloads;
    if (shape == EVEN_PAYLOADS) return 16;
    if (shape == SHORT_PAYLOADS) return choose_below(&d->choices, 13);
    if (!choose_one_in(&d->choices, 8)) return choose_below(&d->choices, 300);
    size_t edge = CHOOSE_FROM(&d->choices, edges);
    return edge + choose_below(&d->choices, 5);
}

static const zset_member *keep_payload(driver *d, zset_member payload) {
    return memcpy(step_allocate(d, sizeof payload), &payload, sizeof payload);
}

const zset_member *draw_payload(driver *d) {
    size_t size = draw_payload_size(d);
    if (!size) return keep_payload(d, step_copy(d, "", 0));
    uint8_t *bytes = step_allocate(d, size), start = choose_byte(&d->choices);
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(start + i % 251);
    return keep_payload(d, (zset_member){bytes, size});
}

/* The entries that a write is likeliest to move: its own, and the one that a cap drops. */
static size_t draw_lender(driver *d, const model *m, zset_member member) {
    const item *own = model_find(m, member);
    if (own && choose_one_in(&d->choices, 2)) return model_rank(m, own, 0);
    return choose_one_in(&d->choices, 2) ? m->size - 1 : choose_below(&d->choices, m->size);
}

const zset_member *maybe_borrowed_payload(driver *d, const subject *s, zset_member member,
                                          const zset_member **payload) {
    const model *m = &s->model;
    if (!*payload || !m->options.payloads || !m->size || !choose_one_in(&d->choices, 4))
        return *payload;

    zset_member name, lent;
    size_t count = 0;
    zset_range one = {draw_lender(d, m, member), 1};
    zset_columns columns = {.members = &name, .payloads = &lent};
    REQUIRE(zset_read_columns(s->set, one, 0, &columns, 1, &count) == ZSET_OK && count == 1);
    if (!lent.data || choose_one_in(&d->choices, 4)) lent = name;
    if (lent.size && choose_one_in(&d->choices, 2)) {
        size_t skipped = choose_below(&d->choices, 2);
        lent = (zset_member){(const char *)lent.data + skipped, lent.size - 1};
    }
    *payload = keep_payload(d, step_copy(d, lent.data, lent.size));
    return keep_payload(d, lent);
}

double draw_deadline(driver *d, const model *m) {
    static const double extremes[] = {INFINITY, INFINITY, -INFINITY, DBL_MAX,
                                      -DBL_MAX, 0,        -0.0,      1e15};
    switch (choose_below(&d->choices, 16)) {
    case 15: return CHOOSE_FROM(&d->choices, extremes);
    case 14: return choose_one_in(&d->choices, 2) ? m->time : nextafter(m->time, INFINITY);
    case 13:
    case 12: {
        if (!m->size) return INFINITY;
        double held = model_at(m, choose_below(&d->choices, m->size), 0)->deadline;
        return choose_one_in(&d->choices, 2) ? held : nextafter(held, d->now);
    }
    case 11:
    case 10: return d->now - 1 + (double)choose_below(&d->choices, 16) / 2;
    default: return d->now + (double)choose_below(&d->choices, 16 * d->plan.ceiling) / 50;
    }
}

static const double *keep_deadline(driver *d, double deadline) {
    return memcpy(step_allocate(d, sizeof deadline), &deadline, sizeof deadline);
}

void draw_valid_extras(driver *d, const model *m, record *write) {
    if (m->options.payloads && !choose_one_in(&d->choices, 3)) write->payload = draw_payload(d);
    if (m->options.ttl && choose_one_in(&d->choices, 2))
        write->deadline = keep_deadline(d, draw_deadline(d, m));
}

void draw_extras(driver *d, const model *m, record *write) {
    draw_valid_extras(d, m, write);
    switch (choose_below(&d->choices, 128)) {
    case 127: write->payload = draw_payload(d); break;
    case 126: write->deadline = keep_deadline(d, draw_deadline(d, m)); break;
    case 125: write->deadline = keep_deadline(d, NAN); break;
    default: break;
    }
}

void expect_record(driver *d, const model *m, record *write) {
    const zset_options *options = &m->options;
    expect(d, model_validate_member(options, write->member));
    for (size_t i = 0; i < write->score.count && i < field_count(options); i++)
        expect(d, model_validate_field(options, i, &write->score.fields[i]));
    expect_if(d, write->payload && !options->payloads, ZSET_NO_PAYLOADS);
    expect_if(d, write->deadline && !options->ttl, ZSET_NO_EXPIRY);
    expect_if(d, write->deadline && isnan(*write->deadline), ZSET_BAD_TIME);
    bool needs_time = !write->deadline && options->ttl > 0 && isfinite(options->ttl);
    expect_if(d, needs_time && m->time == -INFINITY, ZSET_NO_TIME);
}

zset_record record_to_pass(driver *d, const record *write) {
    const tuple *score = &write->score;
    size_t size = score->count * sizeof(zset_score);
    const zset_score *fields = size ? memcpy(step_allocate(d, size), score->fields, size) : NULL;
    return (zset_record){write->member, fields, score->count, write->payload, write->deadline};
}

zset_record record_to_lend(driver *d, const subject *s, record *write) {
    zset_record given = record_to_pass(d, write);
    given.member = maybe_borrowed(d, s, write->member);
    given.payload = maybe_borrowed_payload(d, s, write->member, &write->payload);
    return given;
}
