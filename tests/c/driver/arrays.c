/* Batches from arrays, which must act as single calls in order. */
#include "driver/operations.h"
#include "model/geo.h"

#include <math.h>

typedef struct {
    size_t count;
    record *writes;
    zset_member_array members;
    zset_score_array scores;
    const double *deadline;
} columns;

/* Some may be repeated. One in `held_odds` may be the set's, or not valid. */
static columns draw_members(driver *d, const model *m, size_t count, size_t held_odds) {
    columns rows = {count, step_allocate(d, count * sizeof(record)), .members = {.count = count}};
    zset_member *members = step_allocate(d, count * sizeof *members);
    bool repeats = choose_one_in(&d->choices, 2);
    for (size_t i = 0; i < count; i++) {
        if (i && repeats && choose_one_in(&d->choices, 5))
            members[i] = members[choose_below(&d->choices, i)];
        else
            members[i] =
                (choose_one_in(&d->choices, held_odds) ? draw_member : draw_fresh_member)(d, m);
        rows.writes[i].member = members[i];
    }
    if (m->options.members != ZSET_INTEGER_MEMBERS || expects_error(d) ||
        choose_one_in(&d->choices, 3)) {
        rows.members.members = members;
        return rows;
    }
    int64_t *integers = step_allocate(d, count * sizeof *integers);
    for (size_t i = 0; i < count; i++) integers[i] = zset_unpack_integer(members[i]);
    rows.members.integers = integers;
    return rows;
}

/* As plain doubles or integers, if the scores all allow that. */
static zset_score_array pack_scores(driver *d, const record *writes, size_t count, size_t fields) {
    size_t total = count * fields;
    zset_score *scores = step_allocate(d, total * sizeof *scores);
    double *reals = step_allocate(d, total * sizeof *reals);
    int64_t *integers = step_allocate(d, total * sizeof *integers);
    bool all_real = true, all_integer = true;
    for (size_t i = 0; i < total; i++) {
        scores[i] = writes[i / fields].score.fields[i % fields];
        all_integer &= (reals[i] = scores[i].real) == 0;
        all_real &= (integers[i] = scores[i].integer) == 0;
    }
    if (all_real) return (zset_score_array){count, fields, .reals = reals};
    if (all_integer) return (zset_score_array){count, fields, .integers = integers};
    return (zset_score_array){count, fields, .scores = scores};
}

/* The members and the deadline of a write. An empty set gets many, to be filled in bulk. */
static columns draw_rows(driver *d, const model *m) {
    size_t most = m->size == 0 ? d->plan.ceiling / 2 : d->plan.ceiling / 256 + 12;
    size_t count = m->size > d->plan.ceiling ? 0 : choose_below(&d->choices, most);
    columns rows = draw_members(d, m, count, m->size ? 2 : 64);
    if (m->options.ttl && choose_one_in(&d->choices, 2)) {
        double *deadline = step_allocate(d, sizeof *deadline);
        *deadline = draw_deadline(d, m);
        rows.deadline = deadline;
    }
    for (size_t i = 0; i < count; i++) rows.writes[i].deadline = rows.deadline;
    return rows;
}

static columns draw_columns(driver *d, const model *m, bool increments) {
    columns rows = draw_rows(d, m);
    size_t count = rows.count, unchecked = choose_below(&d->choices, 2 * count);
    size_t fields = increments && choose_one_in(&d->choices, 4) ? 1 : field_count(&m->options);
    bool one_for_all = count && choose_one_in(&d->choices, 4);
    for (record *write = rows.writes; write < rows.writes + count; write++) {
        if (one_for_all && write > rows.writes)
            write->score = rows.writes[0].score;
        else if (increments)
            write->score = draw_increment(d, m, write->member);
        else
            write->score =
                (write == rows.writes + unchecked ? draw_new_score : draw_valid_score)(d, m);
        write->score.count = fields;
    }
    rows.scores = pack_scores(d, rows.writes, one_for_all ? 1 : count, fields);
    return rows;
}

/* Expects the errors of the first row that has any, and returns its index or ZSET_ALL. */
static size_t expect_rows(driver *d, const model *m, const columns *rows) {
    forget_errors(d);
    for (size_t i = 0; i < rows->count; i++) {
        record converted = rows->writes[i];
        expect_record(d, m, &converted);
        if (expects_error(d)) return i;
    }
    return ZSET_ALL;
}

/* Checks the outcome of a call that adds the rows, and adds as many to the model. */
static void require_added(driver *d, model *m, const columns *rows, uint32_t flags,
                          zset_status status, const zset_batch_result *result) {
    if (!SUCCEEDED(d, status) && status != ZSET_NO_MEMORY) {
        REQUIRE(d->refusal || result->added + result->updated + result->done == 0);
        return;
    }
    REQUIRE(result->invalid == ZSET_ALL && (status != ZSET_OK || result->done == rows->count));
    size_t tally[3] = {0};
    for (size_t i = 0; i < result->done; i++) {
        expect_record(d, m, &rows->writes[i]); /* which converts it */
        tally[model_put(m, &rows->writes[i], flags)]++;
    }
    REQUIRE(result->added == tally[ZSET_ADDED] && result->updated == tally[ZSET_UPDATED]);
}

void op_add_arrays(driver *d, subject *s) {
    columns rows = draw_columns(d, &s->model, false);
    size_t invalid = expect_rows(d, &s->model, &rows);
    uint32_t flags = draw_flags(d, ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT);
    zset_batch_result result;
    zset_status status =
        zset_add_arrays(s->set, &rows.members, &rows.scores, rows.deadline, flags, &result);
    REQUIRE(result.invalid == invalid || status == ZSET_BAD_FLAGS || status == ZSET_CLASHING_FLAGS);
    require_added(d, &s->model, &rows, flags, status, &result);
}

void op_geo_add_many(driver *d, subject *s) {
    if (d->plan.scores == EQUAL_SCORES) return;
    model *m = &s->model;
    columns rows = draw_rows(d, m);
    double *lons = step_allocate(d, rows.count * sizeof *lons);
    double *lats = step_allocate(d, rows.count * sizeof *lats);
    for (size_t i = 0; i < rows.count; i++) {
        zset_point point = draw_point(d);
        lons[i] = point.lon;
        lats[i] = point.lat;
        rows.writes[i].score = single(zset_real((double)geo_model_encode(point)));
    }
    expect_rows(d, m, &rows);
    expect_if(d, m->options.more_field_count, ZSET_SEVERAL_FIELDS);
    uint32_t flags = draw_flags(d, ZSET_NX | ZSET_XX);
    zset_batch_result result;
    zset_status status =
        zset_geo_add_many(s->set, &rows.members, lons, lats, rows.deadline, flags, &result);
    require_added(d, m, &rows, flags, status, &result);
}

/* It stops at the first error, and sets `failed` to its index. The cap's refusal is none. */
static zset_status increment_each(model *m, const columns *rows, size_t *failed) {
    for (size_t i = 0; i < rows->count; i++) {
        record write = rows->writes[i];
        zset_status status = model_plan_incr(m, &write, 0);
        if (status == ZSET_OK) model_put(m, &write, 0);
        if (status == ZSET_OK || status == ZSET_SKIPPED) continue;
        *failed = i;
        return status;
    }
    return ZSET_OK;
}

void op_incr_many(driver *d, subject *s) {
    if (d->plan.scores == EQUAL_SCORES) return;
    model *m = &s->model;
    columns rows = draw_columns(d, m, true);
    size_t failed = expect_rows(d, m, &rows), invalid = 0;
    model trial = model_copy(m);
    if (failed == ZSET_ALL) expect(d, increment_each(&trial, &rows, &failed));
    bool changes = fingerprint_of(&trial) != fingerprint_of(m);
    model_free(&trial);

    zset_status status =
        zset_incr_many(s->set, &rows.members, &rows.scores, rows.deadline, &invalid);
    if (SUCCEEDED(d, status)) {
        increment_each(m, &rows, &failed);
        REQUIRE(!changes || zset_revision(s->set) != s->revision);
        take_encoding(m, s->set); /* as only the net effect need reach the set */
    }
    if (d->refusal) return;
    REQUIRE(invalid == (status == ZSET_NO_MEMORY ? ZSET_ALL : failed));
    if (status == ZSET_OK || status == ZSET_NO_MEMORY) record_state(d, s);
}

void op_remove_many(driver *d, subject *s) {
    model *m = &s->model;
    columns rows = draw_members(d, m, choose_below(&d->choices, most_to_lose(d, s) + 1), 1);
    size_t removed = SIZE_MAX, size = m->size;
    if (!SUCCEEDED(d, zset_remove_many(s->set, &rows.members, &removed))) return;
    for (size_t i = 0; i < rows.count; i++) {
        const item *found = model_find(m, rows.writes[i].member);
        if (found) model_remove(m, found);
    }
    REQUIRE(removed == size - m->size);
}

void op_rank_many(driver *d, subject *s) {
    const model *m = &s->model;
    columns rows = draw_members(d, m, choose_below(&d->choices, 24), 1);
    uint32_t flags = draw_rank_flags(d, m);
    int64_t *ranks = step_allocate(d, rows.count * sizeof *ranks);
    if (!SUCCEEDED(d, zset_rank_many(s->set, &rows.members, flags, ranks))) return;
    for (size_t i = 0; i < rows.count; i++) {
        const item *found = model_find(m, rows.writes[i].member);
        REQUIRE(ranks[i] == (found ? (int64_t)model_rank(m, found, flags) : -1));
    }
}

static double real_of_item(const item *found) {
    return found ? found->score.fields[0].real + (double)found->score.fields[0].integer : NAN;
}

void op_get_reals(driver *d, subject *s) {
    const model *m = &s->model;
    columns rows = draw_members(d, m, choose_below(&d->choices, 24), 1);
    expect_if(d, m->options.more_field_count, ZSET_WRONG_FIELD_COUNT);
    size_t inexact = SIZE_MAX, invalid = SIZE_MAX;
    for (size_t i = rows.count; !expects_error(d) && i--;) {
        const item *found = model_find(m, rows.writes[i].member);
        if (found && compare_scores(found->score.fields[0], zset_real(real_of_item(found))))
            inexact = i;
    }
    expect_if(d, inexact != SIZE_MAX, ZSET_INEXACT);

    double *reals = step_allocate(d, rows.count * sizeof *reals);
    bool read = SUCCEEDED(d, zset_get_reals(s->set, &rows.members, reals, &invalid));
    REQUIRE(invalid == inexact);
    for (size_t i = 0; read && i < rows.count; i++) {
        double expected = real_of_item(model_find(m, rows.writes[i].member));
        REQUIRE(isnan(expected) ? isnan(reals[i]) : reals[i] == expected);
    }
}
