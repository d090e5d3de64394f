/* The calls that make a set. */
#include "driver/operations.h"
#include "model/format.h"

enum { MAX_INPUTS = 4 };

void op_new(driver *d, subject *s) {
    zset_options options = draw_options(&d->choices, choose_below(&d->choices, KIND_COMBINATIONS));
    options.allocator = s->model.options.allocator;
    if (!choose_one_in(&d->choices, 8)) {
        options.scores = d->plan.options.scores;
        options.members = d->plan.options.members;
    }
    zset *set = NULL;
    if (SUCCEEDED(d, zset_new(&options, &set))) adopt(d, set, model_new(options), NULL);
}

/* Whatever comes of a copy or a snapshot has the same entries, and takes the same cursors. */
static void adopt_twin(driver *d, subject *s, zset_status status, zset *twin) {
    if (SUCCEEDED(d, status))
        adopt(d, twin, model_copy(&s->model), &s->cursor);
    else
        REQUIRE(!twin);
}

void op_copy(driver *d, subject *s) {
    zset *copy = NULL;
    zset_status status = zset_copy(s->set, &copy);
    adopt_twin(d, s, status, copy);
}

void op_serialize(driver *d, subject *s) {
    size_t size = 0, written = 0;
    expect(d, ZSET_SHORT_BUFFER);
    zset_status status = zset_serialize(s->set, NULL, 0, &size);
    SUCCEEDED(d, status);
    if (status != ZSET_SHORT_BUFFER) return;

    size_t capacity = choose_one_in(&d->choices, 8) ? choose_below(&d->choices, size + 9) : size;
    uint8_t *snapshot = step_allocate(d, capacity);
    expect_if(d, capacity < size, ZSET_SHORT_BUFFER);
    if (!SUCCEEDED(d, zset_serialize(s->set, snapshot, capacity, &written))) return;
    REQUIRE(written == size);

    model documented;
    REQUIRE(format_read(snapshot, size, &documented) == ZSET_OK);
    documented.is_skiplist = s->model.is_skiplist;
    require_match(s->set, &documented);
    model_free(&documented);

    zset *loaded = NULL;
    status = zset_deserialize(snapshot, size, s->model.options.allocator, &loaded);
    adopt_twin(d, s, status, loaded);
}

void op_save(driver *d, subject *s) {
    if (!SUCCEEDED(d, zset_save(s->set, d->plan.file))) return;
    zset *loaded = NULL;
    zset_status status = zset_load(d->plan.file, s->model.options.allocator, &loaded);
    adopt_twin(d, s, status, loaded);
}

typedef struct {
    const zset *sets[MAX_INPUTS];
    const model *models[MAX_INPUTS];
    zset_score weights[MAX_INPUTS];
    formula terms;
} inputs;

static void draw_inputs(driver *d, const subject *first, inputs *in) {
    size_t count = choose_one_in(&d->choices, 32) ? 0 : 1 + choose_below(&d->choices, MAX_INPUTS);
    in->terms = (formula){in->models, count, NULL, ZSET_SUM};
    expect_if(d, count == 0, ZSET_NO_INPUTS);
    for (size_t i = 0; i < count; i++) {
        const subject *s = i ? &d->subjects[choose_below(&d->choices, SUBJECT_COUNT)] : first;
        in->sets[i] = s->set;
        in->models[i] = &s->model;
        expect_if(d,
                  s->model.options.scores != first->model.options.scores ||
                      s->model.options.members != first->model.options.members,
                  ZSET_MIXED_KINDS);
    }
}

static void draw_weights(driver *d, const model *first, inputs *in) {
    in->terms.aggregate = (zset_aggregate)choose_below(&d->choices, ZSET_COUNT + 1);
    if (choose_one_in(&d->choices, 32)) {
        in->terms.aggregate = choose_one_in(&d->choices, 2) ? -1 : ZSET_COUNT + 1;
        expect(d, ZSET_BAD_AGGREGATE);
    }
    if (choose_one_in(&d->choices, 3)) return;

    in->terms.weights = in->weights;
    for (size_t i = 0; i < in->terms.count; i++) {
        zset_score weight = choose_one_in(&d->choices, 4)
                                ? draw_score(d, first)
                                : zset_integer((int64_t)choose_below(&d->choices, 4) - 1);
        in->weights[i] = weight;
        expect(d, model_validate_score(&first->options, &weight));
    }
}

typedef zset_status (*model_algebra)(const formula *terms, model *result);

static model work_out(driver *d, model_algebra algebra, const inputs *in) {
    model expected = {0};
    if (!expects_error(d)) expect(d, algebra(&in->terms, &expected));
    return expected;
}

static void adopt_result(driver *d, zset_status status, zset *result, model expected) {
    if (SUCCEEDED(d, status)) {
        adopt(d, result, expected, NULL);
        return;
    }
    REQUIRE(!result);
    model_free(&expected);
}

static void combine(driver *d, subject *s, bool intersecting) {
    inputs in;
    draw_inputs(d, s, &in);
    draw_weights(d, &s->model, &in);
    model expected = work_out(d, intersecting ? model_intersection : model_union, &in);
    zset *result = NULL;
    zset_status status = (intersecting ? zset_intersection : zset_union)(
        in.sets, in.terms.count, in.terms.weights, in.terms.aggregate, &result);
    adopt_result(d, status, result, expected);
}

void op_union(driver *d, subject *s) {
    combine(d, s, false);
}

void op_intersection(driver *d, subject *s) {
    combine(d, s, true);
}

void op_intersection_size(driver *d, subject *s) {
    inputs in;
    draw_inputs(d, s, &in);
    in.terms.aggregate = ZSET_COUNT;
    model common = work_out(d, model_intersection, &in);
    size_t limit = choose_one_in(&d->choices, 2) ? ZSET_ALL : draw_count(d, &s->model),
           size = SIZE_MAX;
    if (SUCCEEDED(d, zset_intersection_size(in.sets, in.terms.count, limit, &size)))
        REQUIRE(size == (common.size < limit ? common.size : limit));
    model_free(&common);
}

void op_difference(driver *d, subject *s) {
    inputs in;
    draw_inputs(d, s, &in);
    model expected = work_out(d, model_difference, &in);
    zset *result = NULL;
    zset_status status = zset_difference(in.sets, in.terms.count, &result);
    adopt_result(d, status, result, expected);
}

void op_subset(driver *d, subject *s) {
    size_t count = choose_below(&d->choices, choose_one_in(&d->choices, 8) ? 256 : 16);
    zset_member *members = step_allocate(d, count * sizeof *members);
    for (size_t i = 0; i < count; i++) members[i] = draw_member(d, &s->model);
    zset *result = NULL;
    zset_status status = zset_subset(s->set, count ? members : NULL, count, &result);
    adopt_result(d, status, result, model_subset(&s->model, members, count));
}

void op_equal(driver *d, subject *s) {
    for (size_t i = 0; i < SUBJECT_COUNT; i++) {
        const subject *other = &d->subjects[i];
        REQUIRE(zset_equal(s->set, other->set) == model_equal(&s->model, &other->model));
    }
}
