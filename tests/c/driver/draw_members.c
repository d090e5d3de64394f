/* Members that are hard to tell apart. */
#include "driver/operations.h"

#include <stdio.h>

static const uint8_t boundary_bytes[] = {0x00, 0xff, 0x00, 0xff, 0x01, 'a', 0x7f, 0x80, 0xfe};

static zset_member draw_held_member(driver *d, const model *m) {
    zset_member held = model_at(m, choose_below(&d->choices, m->size), 0)->member;
    return step_copy(d, held.data, held.size);
}

/* Any prefix of one size starts every longer one. */
static size_t write_prefix(const driver *d, uint8_t *bytes, size_t size) {
    memset(bytes, boundary_bytes[d->plan.prefix_size % COUNT_OF(boundary_bytes)], size);
    return size;
}

static size_t write_boundary(driver *d, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = CHOOSE_FROM(&d->choices, boundary_bytes);
    return size;
}

/* A member of the set, cut short, drawn out or with one byte changed. */
static size_t write_relative(driver *d, const model *m, uint8_t *bytes) {
    zset_member held = draw_held_member(d, m);
    size_t size = held.size;
    if (size) memcpy(bytes, held.data, size);
    switch (size ? choose_below(&d->choices, 4) : 0) {
    case 3: return choose_below(&d->choices, size);
    case 2: return size - 1;
    case 1: write_boundary(d, bytes + choose_below(&d->choices, size), 1); return size;
    default: return size + write_boundary(d, bytes + size, size + 2 < MAX_DRAWN_MEMBER ? 2 : 0);
    }
}

static zset_member draw_string(driver *d, const model *m, member_shape shape) {
    uint8_t bytes[MAX_DRAWN_MEMBER];
    if (shape == RELATED_MEMBERS && m->size && !choose_one_in(&d->choices, 8))
        return step_copy(d, bytes, write_relative(d, m, bytes));

    size_t prefix_size = d->plan.prefix_size;
    if (shape == RAGGED_MEMBERS)
        prefix_size =
            choose_below(&d->choices, choose_one_in(&d->choices, 32) ? MAX_DRAWN_MEMBER - 32 : 301);
    size_t size = write_prefix(d, bytes, prefix_size);

    char *text = (char *)bytes + size;
    if (shape == NUMBERED_MEMBERS)
        size += (size_t)sprintf(text, "%zu", choose_below(&d->choices, 8 * d->plan.ceiling));
    else if (shape == RISING_MEMBERS)
        size += (size_t)sprintf(text, "%08zu", d->serial++);
    else
        size += write_boundary(d, bytes + size, choose_below(&d->choices, 13));
    return step_copy(d, bytes, size);
}

static int64_t draw_integer(driver *d, member_shape shape) {
    static const int64_t edges[] = {INT64_MIN, -4, INT64_MAX - 7, UINT32_MAX - 3, 252};
    size_t spread = 8 * d->plan.ceiling;
    switch (shape) {
    case NUMBERED_MEMBERS: return (int64_t)choose_below(&d->choices, spread) - (int64_t)spread / 2;
    case RISING_MEMBERS: return (int64_t)d->serial++;
    case RELATED_MEMBERS: {
        uint64_t bits = choose_below(&d->choices, spread);
        return (int64_t)(bits << choose_below(&d->choices, 64));
    }
    case RAGGED_MEMBERS:
        if (choose_one_in(&d->choices, 2)) {
            int64_t edge = CHOOSE_FROM(&d->choices, edges);
            return edge + (int64_t)choose_below(&d->choices, 8);
        }
        break;
    default: break;
    }
    return (int64_t)choose_word(&d->choices);
}

zset_member draw_fresh_member(driver *d, const model *m) {
    member_shape shape = d->plan.members;
    if (choose_one_in(&d->choices, 64))
        shape = (member_shape)choose_below(&d->choices, MEMBER_SHAPES);
    if (m->options.members != ZSET_INTEGER_MEMBERS) return draw_string(d, m, shape);

    int64_t value = draw_integer(d, shape);
    zset_member packed = zset_pack_integer(value, step_allocate(d, sizeof value));
    REQUIRE(zset_unpack_integer(packed) == value);
    return packed;
}

zset_member draw_member(driver *d, const model *m) {
    if (m->size && !choose_one_in(&d->choices, 4)) return draw_held_member(d, m);
    if (!choose_one_in(&d->choices, 8)) return draw_fresh_member(d, m);
    zset_member relative = draw_string(d, m, RELATED_MEMBERS);
    expect(d, model_validate_member(&m->options, relative));
    return relative;
}

zset_member maybe_borrowed(driver *d, const subject *s, zset_member member) {
    const item *holder = model_find_prefix(&s->model, member);
    if (!holder || !choose_one_in(&d->choices, 2)) return member;

    zset_entry entry;
    size_t count = 0;
    zset_range one = {model_rank(&s->model, holder, 0), 1};
    REQUIRE(zset_read(s->set, one, 0, &entry, 1, &count) == ZSET_OK && count == 1);
    return (zset_member){entry.member.data, member.size};
}

const item *expect_present(driver *d, const model *m, zset_member member) {
    const item *found = model_find(m, member);
    if (!found) expect_later(d, ZSET_NOT_FOUND);
    return found;
}
