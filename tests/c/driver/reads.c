#include "driver/operations.h"

void op_get(driver *d, subject *s) {
    zset_member member = draw_member(d, &s->model);
    const item *found = expect_present(d, &s->model, member);
    zset_score score = {1, 1};
    bool got = SUCCEEDED(d, zset_get(s->set, maybe_borrowed(d, s, member), &score));
    REQUIRE(identical_scores(score, got ? found->score.fields[0] : (zset_score){1, 1}));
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
        REQUIRE(identical_scores(scores[i], expected ? expected->score.fields[0] : zset_real(0)));
    }
}

/* Any of the columns that the set has, and rarely one that it lacks. None starts as zeros. */
static void *draw_column(driver *d, size_t size, bool offered, zset_status error) {
    if (offered ? choose_one_in(&d->choices, 4) : !choose_one_in(&d->choices, 32)) return NULL;
    expect_if(d, !offered, error);
    return memset(step_allocate(d, size), 0x55, size);
}

static zset_columns draw_columns(driver *d, const zset_options *options, size_t rows) {
    zset_columns columns;
    columns.members = draw_column(d, rows * sizeof(zset_member), true, ZSET_OK);
    columns.scores =
        draw_column(d, rows * field_count(options) * sizeof(zset_score), true, ZSET_OK);
    columns.payloads =
        draw_column(d, rows * sizeof(zset_member), options->payloads, ZSET_NO_PAYLOADS);
    columns.deadlines = draw_column(d, rows * sizeof(double), options->ttl > 0, ZSET_NO_EXPIRY);
    return columns;
}

void op_get_columns(driver *d, subject *s) {
    const model *m = &s->model;
    size_t count = choose_below(&d->choices, 40);
    zset_member *members = step_allocate(d, count * sizeof *members);
    uint8_t *found = memset(step_allocate(d, count), 2, count);
    for (size_t i = 0; i < count; i++) members[i] = draw_member(d, m);
    zset_columns columns = draw_columns(d, &m->options, count);
    if (!SUCCEEDED(d, zset_get_columns(s->set, count ? members : NULL, count, &columns, found)))
        return;

    const item zeros = {.score.count = field_count(&m->options)};
    for (size_t i = 0; i < count; i++) {
        const item *expected = model_find(m, members[i]);
        REQUIRE(found[i] == (expected != NULL));
        require_row(&columns, i, expected ? expected : &zeros);
    }
}

uint32_t draw_rank_flags(driver *d, const model *m) {
    uint32_t flags = draw_flags(d, ZSET_REVERSE | ZSET_SHARED | ZSET_DENSE);
    expect_if(d, flags & ZSET_DENSE && !m->keeps_totals, ZSET_NO_TOTALS);
    return flags;
}

void op_rank(driver *d, subject *s) {
    uint32_t flags = draw_rank_flags(d, &s->model);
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

void op_read_columns(driver *d, subject *s) {
    reading asked = draw_reading(d, &s->model);
    uint32_t flags = draw_flags(d, ZSET_REVERSE);
    zset_columns columns = draw_columns(d, &s->model.options, asked.capacity);
    size_t count = SIZE_MAX;
    if (!SUCCEEDED(d,
                   zset_read_columns(s->set, asked.range, flags, &columns, asked.capacity, &count)))
        return;
    REQUIRE(count == asked.count);
    for (size_t i = 0; i < count; i++)
        require_row(&columns, i, model_at(&s->model, asked.range.first + i, flags));
}

void op_read_ranks(driver *d, subject *s) {
    reading asked = draw_reading(d, &s->model);
    uint32_t flags = draw_rank_flags(d, &s->model);
    size_t *ranks = step_allocate(d, asked.capacity * sizeof *ranks), count = SIZE_MAX;
    if (!SUCCEEDED(d, zset_read_ranks(s->set, asked.range, flags, ranks, asked.capacity, &count)))
        return;
    REQUIRE(count == asked.count);

    const item *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const item *current = model_at(&s->model, asked.range.first + i, flags);
        bool ties =
            previous && !compare_tuples(&s->model.options, &previous->score, &current->score);
        if (ties && flags & (ZSET_SHARED | ZSET_DENSE))
            REQUIRE(ranks[i] == ranks[i - 1]);
        else if (previous && flags & ZSET_DENSE)
            REQUIRE(ranks[i] == ranks[i - 1] + 1);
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
