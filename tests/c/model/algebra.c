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

static bool accumulate(model *result, const item *term, zset_score weight,
                       zset_aggregate aggregate) {
    zset_score score = weight;
    if (aggregate != ZSET_COUNT && !multiply(term->score, weight, &score)) return false;

    const item *running = model_find(result, term->member);
    uint32_t flags = aggregate == ZSET_MIN ? ZSET_LT : aggregate == ZSET_MAX ? ZSET_GT : 0;
    if (running && !flags && !add(running->score, score, &score)) return false;
    model_add(result, term->member, score, flags);
    return true;
}

static size_t count_holders(const formula *terms, zset_member member) {
    size_t holders = 0;
    for (size_t i = 0; i < terms->count; i++)
        holders += model_find(terms->inputs[i], member) != NULL;
    return holders;
}

static zset_status combine(const formula *terms, size_t holders_needed, model *result) {
    *result = model_new(terms->inputs[0]->options);
    for (size_t i = 0; i < terms->count; i++) {
        zset_score weight = terms->weights ? terms->weights[i] : zset_integer(1);
        zset_status status = model_validate_score(&result->options, &weight);
        if (status != ZSET_OK) return status;

        for (size_t rank = 0; rank < terms->inputs[i]->size; rank++) {
            const item *term = model_at(terms->inputs[i], rank, 0);
            if (count_holders(terms, term->member) < holders_needed) continue;
            if (!accumulate(result, term, weight, terms->aggregate)) return ZSET_OVERFLOW;
        }
    }
    return ZSET_OK;
}

zset_status model_union(const formula *terms, model *result) {
    return combine(terms, 1, result);
}

zset_status model_intersection(const formula *terms, model *result) {
    return combine(terms, terms->count, result);
}

static model empty_like(const model *m) {
    model result = model_new(m->options);
    result.next_arrival = m->next_arrival;
    return result;
}

zset_status model_difference(const formula *terms, model *result) {
    const model *first = terms->inputs[0];
    *result = empty_like(first);
    for (size_t rank = 0; rank < first->size; rank++) {
        const item *term = model_at(first, rank, 0);
        if (count_holders(terms, term->member) == 1) model_insert(result, term);
    }
    return ZSET_OK;
}

model model_subset(const model *m, const zset_member *members, size_t count) {
    model result = empty_like(m);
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
            compare_scores(ours->score, theirs->score) != 0)
            return false;
    }
    return true;
}
