/* What a write does: its flags, the cap, its payload and its deadline. */
#include "model/model.h"

#include <math.h>
#include <stdlib.h>

static zset_member stored_payload(const zset_member *given) {
    if (!given) return (zset_member){NULL, 0};
    return given->size ? *given : zset_text("");
}

static double deadline_of(const model *m, const record *write, const item *old) {
    if (write->deadline) return *write->deadline;
    if (m->options.ttl > 0 && isfinite(m->options.ttl))
        return fmax(m->time + m->options.ttl, nextafter(m->time, INFINITY));
    return old ? old->deadline : INFINITY;
}

static item item_of(const model *m, const record *write, const item *old) {
    return (item){.member = write->member,
                  .payload = old && !write->payload ? old->payload : stored_payload(write->payload),
                  .arrival = m->next_arrival,
                  .deadline = deadline_of(m, write, old),
                  .score = write->score};
}

static bool is_full(const model *m) {
    return m->options.max_size && m->size == (uint64_t)m->options.max_size;
}

const item *model_find_live(const model *m, zset_member member) {
    const item *found = model_find(m, member);
    return found && found->deadline > m->time ? found : NULL;
}

/* What a full set drops for a new member: the lowest that is overdue, or else the last. */
static const item *next_to_drop(const model *m) {
    for (size_t rank = 0; m->options.ttl && rank < m->size; rank++) {
        const item *candidate = model_at(m, rank, m->options.descending ? ZSET_REVERSE : 0);
        if (candidate->deadline <= m->time) return candidate;
    }
    return model_at(m, 0, ZSET_REVERSE);
}

static bool cap_stops(const model *m, const item *written) {
    return is_full(m) && written->deadline > m->time &&
           model_order(m, written, model_at(m, 0, ZSET_REVERSE)) > 0 &&
           next_to_drop(m)->deadline > m->time;
}

static bool presence_stops(const item *old, uint32_t flags) {
    return flags & (old ? ZSET_NX : ZSET_XX);
}

static bool order_stops(const model *m, const item *old, const item *written, uint32_t flags) {
    if (!old) return cap_stops(m, written);
    int order = compare_tuples(&m->options, &written->score, &old->score);
    return (flags & ZSET_GT && order <= 0) || (flags & ZSET_LT && order >= 0);
}

zset_outcome model_put(model *m, const record *write, uint32_t flags) {
    const item *old = model_find_live(m, write->member);
    item written = item_of(m, write, old);
    if (presence_stops(old, flags) || order_stops(m, old, &written, flags)) return ZSET_UNCHANGED;

    zset_outcome outcome = !old ? ZSET_ADDED
                           : compare_tuples(&m->options, &written.score, &old->score)
                               ? ZSET_UPDATED
                               : ZSET_UNCHANGED;
    m->next_arrival++;
    const item *stored = model_find(m, write->member);
    if (stored && !old) model_expire(m, stored);
    if (written.deadline <= m->time) {
        if (old) model_expire(m, old);
    } else if (outcome == ZSET_UNCHANGED) {
        model_amend(m, old, written.payload, written.deadline);
    } else if (old) {
        model_replace(m, old, &written);
    } else {
        if (is_full(m)) model_remove(m, next_to_drop(m));
        model_insert(m, &written);
    }
    return outcome;
}

zset_outcome model_add(model *m, zset_member member, zset_score score, uint32_t flags) {
    return model_put(m, &(record){.member = member, .score = single(score)}, flags);
}

void model_set_payload(model *m, const item *present, const zset_member *payload) {
    model_amend(m, present, stored_payload(payload), present->deadline);
}

void model_set_deadline(model *m, const item *present, double deadline) {
    if (deadline <= m->time)
        model_expire(m, present);
    else
        model_amend(m, present, present->payload, deadline);
}

/* Whether an integer increment would leave a whole score where not every integer can be held. */
static bool carries_past_exact(double score, int64_t by) {
    if (!by || score != floor(score) || fabs(score) > (double)MAX_EXACT_INTEGER) return false;
    return llabs((int64_t)score + by) > MAX_EXACT_INTEGER;
}

static zset_status increment(const zset_options *options, size_t field, zset_score by,
                             zset_score *score) {
    int64_t given_integer = by.integer;
    zset_status status = model_validate_field(options, field, &by);
    if (status != ZSET_OK) return status;

    zset_score start = *score;
    score->real += by.real;
    if (__builtin_add_overflow(start.integer, by.integer, &score->integer)) return ZSET_OVERFLOW;
    if (isnan(score->real)) return ZSET_NAN;
    bool is_float = field_of(options, field).scores == ZSET_FLOAT_SCORES;
    return is_float && carries_past_exact(start.real, given_integer) ? ZSET_INEXACT : ZSET_OK;
}

zset_status model_plan_incr(const model *m, record *write, uint32_t flags) {
    const item *old = model_find_live(m, write->member);
    if (presence_stops(old, flags)) return ZSET_SKIPPED;

    tuple score = old ? old->score : (tuple){.count = field_count(&m->options)};
    for (size_t i = 0; i < write->score.count; i++) {
        zset_status status = increment(&m->options, i, write->score.fields[i], &score.fields[i]);
        if (status != ZSET_OK) return status;
    }
    write->score = score;
    item written = item_of(m, write, old);
    return order_stops(m, old, &written, flags) ? ZSET_SKIPPED : ZSET_OK;
}
