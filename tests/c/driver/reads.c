#include "driver/operations.h"

void op_get(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    const item *found = expect_present(d, &s->model, member);
    zset_score score = {1, 1};
    bool got = SUCCEEDED(d, zset_get(s->set, maybe_borrowed(d, s, member), &score));
    REQUIRE(identical_scores(score, got ? found->score : (zset_score){1, 1}));
}

void op_get_many(driver *d, subject *s) {
    size_t count = choose_below(&d->choices, 40);
    zset_member *members = step_allocate(d, count * sizeof *members);
    zset_score *scores = step_allocate(d, count * sizeof *scores);
    uint8_t *found = step_allocate(d, count);
    for (size_t i = 0; i < count; i++) {
        members[i] = draw_member(d, &s->model);
        scores[i] = (zset_score){1, 1};
        found[i] = 2;
    }
    if (!SUCCEEDED(d, zset_get_many(s->set, count ? members : NULL, count, scores, found))) return;
    for (size_t i = 0; i < count; i++) {
        const item *expected = model_find(&s->model, members[i]);
        REQUIRE(found[i] == (expected != NULL));
        REQUIRE(identical_scores(scores[i], expected ? expected->score : zset_real(0)));
    }
}

void op_rank(driver *d, subject *s) {
    uint32_t flags = draw_flags(d, ZSET_REVERSE | ZSET_SHARED);
    zset_member member = draw_member(d, &s->model);
    const item *found = expect_present(d, &s->model, member);
    size_t rank = SIZE_MAX;
    bool ranked = SUCCEEDED(d, zset_rank(s->set, member, flags, &rank));
    REQUIRE(rank == (ranked ? model_rank(&s->model, found, flags) : SIZE_MAX));
}

/* A range, the room for it, and so how many must be read. */
typedef struct {
    zset_range range;
    size_t capacity, count;
} reading;

static reading draw_reading(driver *d, const model *m) {
    zset_range range = draw_range(d, m);
    size_t count = model_clamp(m, range).count;
    size_t capacity = choose_one_in(&d->choices, 4) ? choose_below(&d->choices, count + 3) : count;
    return (reading){range, capacity, count < capacity ? count : capacity};
}

void op_read(driver *d, subject *s) {
    reading asked = draw_reading(d, &s->model);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    zset_entry *entries =
        asked.capacity ? step_allocate(d, asked.capacity * sizeof *entries) : NULL;
    size_t count = SIZE_MAX;
    if (!SUCCEEDED(d, zset_read(s->set, asked.range, flags, entries, asked.capacity, &count)))
        return;
    REQUIRE(count == asked.count);
    for (size_t i = 0; i < count; i++)
        require_entry(&entries[i], model_at(&s->model, asked.range.first + i, flags));
}

void op_read_ranks(driver *d, subject *s) {
    reading asked = draw_reading(d, &s->model);
    uint32_t flags = draw_flags(d, ZSET_REVERSE | ZSET_SHARED);
    size_t *ranks = step_allocate(d, asked.capacity * sizeof *ranks), count = SIZE_MAX;
    if (!SUCCEEDED(d, zset_read_ranks(s->set, asked.range, flags, ranks, asked.capacity, &count)))
        return;
    REQUIRE(count == asked.count);

    const item *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const item *current = model_at(&s->model, asked.range.first + i, flags);
        if (flags & ZSET_SHARED && previous && identical_scores(previous->score, current->score))
            REQUIRE(ranks[i] == ranks[i - 1]);
        else
            REQUIRE(ranks[i] == model_rank(&s->model, current, flags));
        previous = current;
    }
}

typedef struct {
    const model *model;
    uint32_t flags;
    size_t first, visited, last_wanted;
} walk;

enum { ENOUGH = STATUS_LIMIT - 1 };

static zset_status visit(void *context, const zset_entry *entry) {
    walk *w = context;
    require_entry(entry, model_at(w->model, w->first + w->visited, w->flags));
    return w->visited++ == w->last_wanted ? ENOUGH : ZSET_OK;
}

void op_each(driver *d, subject *s) {
    zset_range range = draw_range(d, &s->model);
    walk w = {.model = &s->model, .first = range.first};
    w.last_wanted = draw_count(d, &s->model);
    w.flags = draw_flags(d, ZSET_REVERSE);

    size_t count = expects_error(d) ? 0 : model_clamp(&s->model, range).count;
    expect_if(d, w.last_wanted < count, ENOUGH);
    bool finished = SUCCEEDED(d, zset_each(s->set, range, w.flags, visit, &w));
    REQUIRE(w.visited == (finished || !count ? count : w.last_wanted + 1));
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
        seen[rank] = true;
    }
}

void op_sample(driver *d, subject *s) {
    const model *m = &s->model;
    uint32_t flags = draw_flags(d, ZSET_REPLACE);
    size_t count = draw_count(d, m), expected = count < m->size ? count : m->size;
    if (flags & ZSET_REPLACE && m->size) expected = count %= m->size + 20;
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
