#include "driver/operations.h"

enum { ADD_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

/* Whether to make 1.0's call, which takes no more than a member and one field. */
static bool draw_plain_call(driver *d, const model *m) {
    if (m->options.more_field_count) return choose_one_in(&d->choices, 32);
    if (m->options.payloads || m->options.ttl) return choose_one_in(&d->choices, 4);
    return !choose_one_in(&d->choices, 4);
}

static void make_plain(record *write) {
    *write = (record){.member = write->member, .score = single(write->score.fields[0])};
}

static void rarely_miscount(driver *d, tuple *score) {
    if (choose_one_in(&d->choices, 64))
        score->count = choose_below(&d->choices, ZSET_MAX_FIELDS + 1);
}

static void expect_put(driver *d, const model *m, record *write) {
    expect_if(d, write->score.count != field_count(&m->options), ZSET_WRONG_FIELD_COUNT);
    expect_record(d, m, write);
}

static void add(driver *d, subject *s, record write, uint32_t flags) {
    bool plain = draw_plain_call(d, &s->model);
    if (plain) make_plain(&write);
    zset_record given = record_to_lend(d, s, &write);
    expect_put(d, &s->model, &write);
    zset_outcome outcome = -1, *wanted = choose_one_in(&d->choices, 8) ? NULL : &outcome;

    if (!SUCCEEDED(d, plain ? zset_add(s->set, given.member, given.score[0], flags, wanted)
                            : zset_put(s->set, &given, flags, wanted))) {
        REQUIRE(outcome == -1);
        return;
    }
    zset_outcome expected = model_put(&s->model, &write, flags);
    REQUIRE(!wanted || outcome == expected);
}

void op_add_fresh(driver *d, subject *s) {
    record write = {.member = draw_fresh_member(d, &s->model)};
    write.score = draw_valid_score(d, &s->model);
    draw_valid_extras(d, &s->model, &write);
    add(d, s, write, 0);
}

void op_add(driver *d, subject *s) {
    record write = {.member = draw_member(d, &s->model)};
    const item *old = model_find(&s->model, write.member);
    write.score = old && choose_one_in(&d->choices, 6) ? old->score : draw_new_score(d, &s->model);
    rarely_miscount(d, &write.score);
    draw_extras(d, &s->model, &write);
    add(d, s, write, draw_flags(d, ADD_FLAGS));
}

/* One batch, as the model takes it and in the form that the library is given. */
typedef struct {
    size_t count;
    record *writes;
    bool plain;
    zset_entry *entries;
    zset_record *records;
} batch;

/* A batch has a choice stream of its own, so that a fuzzer gets a large one for a few bytes. */
static record *draw_writes(driver *d, const model *m, size_t count) {
    record *writes = step_allocate(d, count * sizeof *writes);
    size_t first_unchecked = choose_below(&d->choices, count),
           seed = choose_below(&d->choices, 1 << 24);
    choice_stream outer = d->choices;
    d->choices = choices_of_seed(seed);
    for (size_t i = 0; i < count; i++) {
        if (i && choose_one_in(&d->choices, 10))
            writes[i].member = writes[choose_below(&d->choices, i)].member;
        else
            writes[i].member =
                (i >= first_unchecked && i < first_unchecked + 4 ? draw_member
                                                                 : draw_fresh_member)(d, m);
        writes[i].score = (i == first_unchecked ? draw_new_score : draw_valid_score)(d, m);
        (i == first_unchecked ? draw_extras : draw_valid_extras)(d, m, &writes[i]);
        if (i == first_unchecked) rarely_miscount(d, &writes[i].score);
    }
    d->choices = outer;
    return writes;
}

static batch draw_batch(driver *d, const model *m, size_t count) {
    batch rows = {.count = count, .writes = draw_writes(d, m, count)};
    rows.plain = draw_plain_call(d, m) && (count || !m->options.more_field_count);
    if (!count) return rows;
    rows.entries = step_allocate(d, count * sizeof *rows.entries);
    rows.records = step_allocate(d, count * sizeof *rows.records);
    for (size_t i = 0; i < count; i++) {
        record *write = &rows.writes[i];
        if (rows.plain) make_plain(write);
        rows.entries[i] = (zset_entry){write->member, write->score.fields[0]};
        if (!rows.plain) rows.records[i] = record_to_pass(d, write);
    }
    return rows;
}

static void require_first_invalid(driver *d, const subject *s, const batch *rows) {
    size_t expected = SIZE_MAX, index = SIZE_MAX;
    forget_errors(d);
    for (size_t i = 0; i < rows->count && expected == SIZE_MAX; i++) {
        record write = rows->writes[i];
        expect_put(d, &s->model, &write);
        if (expects_error(d)) expected = i;
    }
    SUCCEEDED(d, rows->plain ? zset_validate_entries(s->set, rows->entries, rows->count, &index)
                             : zset_validate_records(s->set, rows->records, rows->count, &index));
    REQUIRE(index == expected);
}

static zset_status apply(zset *set, const batch *rows, uint32_t flags, size_t *added,
                         size_t *updated, size_t *done) {
    if (!rows->plain)
        return zset_put_many(set, rows->records, rows->count, flags, added, updated, done);
    if (!done) return zset_add_many(set, rows->entries, rows->count, flags, added, updated);
    return zset_add_batch(set, rows->entries, rows->count, flags, added, updated, done);
}

void op_add_many(driver *d, subject *s) {
    model *m = &s->model;
    size_t most = m->size == 0 ? d->plan.ceiling / 2 : d->plan.ceiling / 256 + 20;
    if (m->size == 0 && m->options.max_size) most *= 2;
    size_t count = m->size > d->plan.ceiling ? 0 : choose_below(&d->choices, most);
    batch rows = draw_batch(d, m, count);
    require_first_invalid(d, s, &rows);

    for (size_t i = 0; i < count; i++) expect_put(d, m, &rows.writes[i]);
    uint32_t flags = draw_flags(d, ADD_FLAGS);
    bool uncounted = d->heap.failure == FAIL_NEVER && choose_one_in(&d->choices, 8);
    size_t added = 0, updated = 0, done = count;
    zset_status status = uncounted ? apply(s->set, &rows, flags, NULL, NULL, NULL)
                                   : apply(s->set, &rows, flags, &added, &updated, &done);
    bool whole = SUCCEEDED(d, status);
    if (!whole && status != ZSET_NO_MEMORY) {
        /* A sync fails after the batch has been applied. */
        bool applied = d->refusal && zset_revision(s->set) != s->revision;
        REQUIRE(uncounted || done == (applied ? count : 0));
        return;
    }
    REQUIRE(whole ? done == count : done < count);

    size_t tally[3] = {0};
    for (size_t i = 0; i < done; i++) tally[model_put(m, &rows.writes[i], flags)]++;
    REQUIRE(uncounted || (added == tally[ZSET_ADDED] && updated == tally[ZSET_UPDATED]));
}

/* Room for a result, which a failed call must leave as it is. */
static zset_score *blank_result(driver *d, size_t count) {
    zset_score *result = step_allocate(d, count * sizeof *result);
    for (size_t i = 0; i < count; i++) result[i] = (zset_score){1, 1};
    return result;
}

static void require_result(const zset_score *result, zset_status status, const tuple *expected,
                           size_t count) {
    for (size_t i = 0; result && i < count; i++)
        REQUIRE(identical_scores(result[i],
                                 status == ZSET_OK ? expected->fields[i] : (zset_score){1, 1}));
}

void op_incr(driver *d, subject *s) {
    model *m = &s->model;
    size_t fields = field_count(&m->options);
    record write = {.member = draw_member(d, m)};
    write.score = draw_increment(d, m, write.member);
    if (choose_one_in(&d->choices, 4)) write.score.count = 1;
    rarely_miscount(d, &write.score);
    draw_extras(d, m, &write);
    bool plain = draw_plain_call(d, m);
    if (plain) make_plain(&write);

    zset_record given = record_to_lend(d, s, &write);
    uint32_t flags = draw_flags(d, ADD_FLAGS);
    record converted = write;
    expect_record(d, m, &converted);
    expect_if(d, write.score.count != 1 && write.score.count != fields, ZSET_WRONG_FIELD_COUNT);
    if (!expects_error(d)) expect(d, model_plan_incr(m, &write, flags));

    size_t count = plain ? 1 : fields;
    zset_score *preview = blank_result(d, count);
    zset_score *result = choose_one_in(&d->choices, 8) ? NULL : blank_result(d, count);
    zset_status previewed =
        plain ? zset_incr_preview(s->set, given.member, given.score[0], flags, preview)
              : zset_put_incr_preview(s->set, &given, flags, preview);
    zset_status status = plain ? zset_incr(s->set, given.member, given.score[0], flags, result)
                               : zset_put_incr(s->set, &given, flags, result);
    if (SUCCEEDED(d, status)) model_put(m, &write, 0);
    REQUIRE(d->refusal || previewed == (status == ZSET_NO_MEMORY ? ZSET_OK : status));
    require_result(preview, previewed, &write.score, count);
    require_result(result, status, &write.score, count);
}
