#include "model/model.h"

#include <math.h>

/* 0 * inf and inf - inf count as 0, and so does -0. */
static zset_score normalized(double real) {
    return zset_real(isnan(real) || real == 0 ? 0 : real);
}

/* One field of every score is 0, so these two serve both kinds. They are false on overflow. */
static bool multiply(zset_score a, zset_score b, zset_score *product) {
    *product = normalized(a.real * b.real);
    return !__builtin_mul_overflow(a.integer, b.integer, &product->integer);
}

static bool add(zset_score a, zset_score b, zset_score *sum) {
    *sum = normalized(a.real + b.real);
    return !__builtin_add_overflow(a.integer, b.integer, &sum->integer);
}

static zset_status weigh(const zset_options *options, zset_score weight, zset_aggregate aggregate,
                         tuple *score) {
    for (size_t i = 0; i < score->count; i++) {
        zset_score factor = weight, *field = &score->fields[i];
        zset_status status = model_validate_field(options, i, &factor);
        if (status != ZSET_OK) return status;
        if (aggregate == ZSET_COUNT)
            *field = factor;
        else if (!multiply(*field, factor, field))
            return ZSET_OVERFLOW;
    }
    return ZSET_OK;
}

static bool aggregate_into(const zset_options *options, zset_aggregate aggregate, const tuple *term,
                           tuple *running) {
    if (aggregate == ZSET_MIN || aggregate == ZSET_MAX) {
        if (compare_tuples(options, term, running) == (aggregate == ZSET_MIN ? -1 : 1))
            *running = *term;
        return true;
    }
    for (size_t i = 0; i < term->count; i++)
        if (!add(running->fields[i], term->fields[i], &running->fields[i])) return false;
    return true;
}

typedef double (*deadline_rule)(double a, double b);

static bool accumulate(model *result, item term, zset_aggregate aggregate, deadline_rule pick) {
    term.arrival = result->next_arrival++;
    const item *running = model_find(result, term.member);
    if (!running) {
        model_insert(result, &term);
        return true;
    }
    item merged = *running;
    if (!aggregate_into(&result->options, aggregate, &term.score, &merged.score)) return false;
    if (compare_tuples(&result->options, &merged.score, &running->score))
        merged.arrival = term.arrival;
    if (!merged.payload.data) merged.payload = term.payload;
    merged.deadline = pick(merged.deadline, term.deadline);
    model_replace(result, running, &merged);
    return true;
}

static size_t count_holders(const formula *terms, zset_member member) {
    size_t holders = 0;
    for (size_t i = 0; i < terms->count; i++)
        holders += model_find(terms->inputs[i], member) != NULL;
    return holders;
}

static model empty_combination(const formula *terms) {
    model result = model_new(terms->inputs[0]->options);
    result.options.max_size = 0;
    for (size_t i = 0; i < terms->count; i++) {
        const model *input = terms->inputs[i];
        if (!result.options.payloads) result.options.payloads = input->options.payloads;
        if (!result.options.ttl && input->options.ttl) {
            result.options.ttl = INFINITY;
            result.options.own_clock = input->options.own_clock;
        }
        if (isinf(result.time))
            result.time = input->time;
        else if (!isinf(input->time))
            result.time = fmin(result.time, input->time);
    }
    return result;
}

static zset_status combine(const formula *terms, size_t holders_needed, deadline_rule pick,
                           model *result) {
    *result = empty_combination(terms);
    for (size_t i = 0; i < terms->count; i++) {
        zset_score weight = terms->weights ? terms->weights[i] : zset_integer(1);
        for (size_t rank = 0; rank < terms->inputs[i]->size; rank++) {
            item term = *model_at(terms->inputs[i], rank, 0);
            if (count_holders(terms, term.member) < holders_needed) continue;
            zset_status status = weigh(&result->options, weight, terms->aggregate, &term.score);
            if (status != ZSET_OK) return status;
            if (!accumulate(result, term, terms->aggregate, pick)) return ZSET_OVERFLOW;
        }
    }
    return ZSET_OK;
}

zset_status model_union(const formula *terms, model *result) {
    return combine(terms, 1, fmax, result);
}

zset_status model_intersection(const formula *terms, model *result) {
    return combine(terms, terms->count, fmin, result);
}

zset_status model_difference(const formula *terms, model *result) {
    const model *first = terms->inputs[0];
    *result = model_like(first);
    for (size_t rank = 0; rank < first->size; rank++) {
        const item *term = model_at(first, rank, 0);
        if (count_holders(terms, term->member) == 1) model_insert(result, term);
    }
    return ZSET_OK;
}

model model_subset(const model *m, const zset_member *members, size_t count) {
    model result = model_like(m);
    for (size_t i = 0; i < count; i++) {
        const item *found = model_find(m, members[i]);
        if (found && !model_find(&result, members[i])) model_insert(&result, found);
    }
    return result;
}

static bool has_integer_members(const model *m) {
    return m->options.members == ZSET_INTEGER_MEMBERS;
}

bool model_equal(const model *a, const model *b) {
    if (a->size != b->size) return false;
    for (size_t i = 0; i < a->size; i++) {
        const item *ours = a->by_member[i], *theirs = b->by_member[i];
        if (has_integer_members(a) != has_integer_members(b) ||
            compare_members(ours->member, theirs->member) != 0 ||
            ours->score.count != theirs->score.count ||
            compare_tuples(&a->options, &ours->score, &theirs->score) != 0)
            return false;
    }
    return true;
}
