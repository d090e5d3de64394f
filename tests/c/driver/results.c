/* The calls that make a set. */
#include "driver/operations.h"
#include "model/format.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_INPUTS = 4 };

/* Makes `options` suit an input beside a set with `first`'s. */
static void conform(zset_options *options, const zset_options *first) {
    options->scores = first->scores;
    options->members = first->members;
    options->more_field_count = first->more_field_count;
    for (size_t i = 1; i < field_count(first); i++)
        options->more_fields[i - 1] = (zset_field){
            field_of(first, i).scores, options->descending ^ runs_against_first(first, i)};
    if (options->payloads && first->payloads) options->payloads = first->payloads;
    if (options->ttl && first->ttl) options->own_clock = first->own_clock;
}

void op_new(driver *d, subject *s) {
    zset_options options = draw_options(&d->choices, choose_below(&d->choices, KIND_COMBINATIONS));
    options.allocator = s->model.options.allocator;
    if (d->plan.features) {
        unsigned features = (unsigned)choose_below(&d->choices, FEATURE_COMBINATIONS);
        draw_record_options(&d->choices, features, d->plan.ceiling / 4 + 2, &options);
    }
    if (!choose_one_in(&d->choices, 8)) conform(&options, &d->plan.options);
    if (d->plan.features && choose_one_in(&d->choices, 8))
        options.more_fields[0].descending ^= options.more_field_count > 0;
    zset *set = NULL;
    if (SUCCEEDED(d, zset_new(&options, &set))) adopt(d, set, model_new(options), NULL);
}

/* Whatever comes of a copy or a snapshot has the same entries, and takes the same cursors. */
static void adopt_twin(driver *d, subject *s, zset_status status, zset *twin, double time) {
    if (!SUCCEEDED(d, status)) {
        REQUIRE(!twin);
        return;
    }
    model contents = model_copy(&s->model);
    contents.time = time;
    adopt(d, twin, contents, &s->cursor);
}

void op_copy(driver *d, subject *s) {
    zset *copy = NULL;
    zset_status status = zset_copy(s->set, &copy);
    adopt_twin(d, s, status, copy, s->model.time);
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
    REQUIRE(written == size && size <= zset_memory_usage(s->set) + 128);

    model documented;
    REQUIRE(format_read(snapshot, size, &documented) == ZSET_OK);
    documented.is_skiplist = s->model.is_skiplist;
    documented.time = s->model.time;
    require_match(s->set, &documented);
    model_free(&documented);

    zset *loaded = NULL;
    status = zset_deserialize(snapshot, size, s->model.options.allocator, &loaded);
    adopt_twin(d, s, status, loaded, -INFINITY);
}

/* The model's snapshot has its own arrival numbers, so the set's cursors do not suit it. */
void op_deserialize(driver *d, subject *s) {
    blob snapshot = format_write(&s->model);
    zset *loaded = NULL;
    if (SUCCEEDED(d, zset_deserialize(snapshot.bytes, snapshot.size, s->model.options.allocator,
                                      &loaded))) {
        model contents = model_copy(&s->model);
        contents.time = -INFINITY;
        adopt(d, loaded, contents, NULL);
    }
    free(snapshot.bytes);
}

void op_save(driver *d, subject *s) {
    if (!SUCCEEDED(d, zset_save(s->set, d->plan.file))) return;
    zset *loaded = NULL;
    zset_status status = zset_load(d->plan.file, s->model.options.allocator, &loaded);
    adopt_twin(d, s, status, loaded, -INFINITY);
}

typedef struct {
    const zset *sets[MAX_INPUTS];
    const model *models[MAX_INPUTS];
    zset_score weights[MAX_INPUTS];
    formula terms;
} inputs;

static bool kinds_agree(const zset_options *a, const zset_options *b) {
    if (a->members != b->members || field_count(a) != field_count(b)) return false;
    for (size_t i = 0; i < field_count(a); i++)
        if (field_of(a, i).scores != field_of(b, i).scores ||
            runs_against_first(a, i) != runs_against_first(b, i))
            return false;
    return true;
}

static void draw_inputs(driver *d, const subject *first, inputs *in) {
    size_t count = choose_one_in(&d->choices, 32) ? 0 : 1 + choose_below(&d->choices, MAX_INPUTS);
    in->terms = (formula){in->models, count, NULL, ZSET_SUM};
    expect_if(d, count == 0, ZSET_NO_INPUTS);
    for (size_t i = 0; i < count; i++) {
        const subject *s = i ? &d->subjects[choose_below(&d->choices, SUBJECT_COUNT)] : first;
        in->sets[i] = s->set;
        in->models[i] = &s->model;
        expect_if(d, !kinds_agree(&s->model.options, &first->model.options), ZSET_MIXED_KINDS);
    }
}

/* Only a union and an intersection take payloads and deadlines from more than one input. */
static void expect_mergeable(driver *d, const inputs *in) {
    for (size_t i = 0; i < in->terms.count; i++) {
        for (size_t j = 0; j < i; j++) {
            const zset_options *a = &in->models[i]->options, *b = &in->models[j]->options;
            expect_if(d, a->payloads && b->payloads && a->payloads != b->payloads,
                      ZSET_MIXED_PAYLOADS);
            expect_if(d, a->ttl && b->ttl && a->own_clock != b->own_clock, ZSET_MIXED_CLOCKS);
        }
    }
}

static void draw_weights(driver *d, const model *first, inputs *in) {
    in->terms.aggregate = (zset_aggregate)choose_below(&d->choices, ZSET_COUNT + 1);
    if (choose_one_in(&d->choices, 32)) {
        in->terms.aggregate = choose_one_in(&d->choices, 2) ? -1 : ZSET_COUNT + 1;
        expect(d, ZSET_BAD_AGGREGATE);
    }
    expect_if(d, in->terms.aggregate == ZSET_COUNT && first->options.more_field_count,
              ZSET_SEVERAL_FIELDS);
    if (choose_one_in(&d->choices, 3)) return;

    in->terms.weights = in->weights;
    for (size_t i = 0; i < in->terms.count; i++) {
        zset_score weight =
            choose_one_in(&d->choices, 4)
                ? draw_field(d, first, choose_below(&d->choices, field_count(&first->options)))
                : zset_integer((int64_t)choose_below(&d->choices, 4) - 1);
        in->weights[i] = weight;
        for (size_t field = 0; field < field_count(&first->options); field++) {
            zset_score converted = weight;
            expect(d, model_validate_field(&first->options, field, &converted));
        }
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
    expect_mergeable(d, &in);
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
