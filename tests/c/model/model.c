#include "model/model.h"

#include "support/require.h"

#include <math.h>
#include <stdlib.h>

typedef int (*ordering)(const model *m, const item *a, const item *b);

static int member_order(const model *m, const item *a, const item *b) {
    (void)m;
    return compare_members(a->member, b->member);
}

int model_order(const model *m, const item *a, const item *b) {
    int direction = m->options.descending ? -1 : 1;
    int by_score = compare_scores(a->score, b->score);
    if (by_score) return direction * by_score;
    if (m->options.ties == ZSET_MEMBER_TIES) return direction * member_order(m, a, b);
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static size_t count_before(const model *m, item *const *items, ordering order, const item *key) {
    size_t low = 0, high = m->size;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (order(m, items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

model model_new(zset_options options) {
    if (!options.listpack_entries) options.listpack_entries = 128;
    if (!options.listpack_value) options.listpack_value = 64;
    return (model){.options = options, .is_skiplist = options.listpack_entries == ZSET_LIMIT_ZERO};
}

model model_copy(const model *source) {
    model copy = model_new(source->options);
    for (size_t i = 0; i < source->size; i++) model_insert(&copy, source->by_rank[i]);
    copy.next_arrival = source->next_arrival;
    return copy;
}

void model_free(model *m) {
    for (size_t i = 0; i < m->size; i++) free(m->by_rank[i]);
    free(m->by_rank);
    free(m->by_member);
}

void model_clear(model *m) {
    uint64_t changes = m->changes + m->size;
    model_free(m);
    *m = model_new(m->options);
    m->changes = changes;
}

const item *model_find_prefix(const model *m, zset_member prefix) {
    size_t index = count_before(m, m->by_member, member_order, &(item){.member = prefix});
    if (index == m->size) return NULL;
    return starts_with(m->by_member[index]->member, prefix) ? m->by_member[index] : NULL;
}

const item *model_find(const model *m, zset_member member) {
    const item *found = model_find_prefix(m, member);
    return found && found->member.size == member.size ? found : NULL;
}

const item *model_at(const model *m, size_t rank, uint32_t flags) {
    REQUIRE(rank < m->size);
    return m->by_rank[flags & ZSET_REVERSE ? m->size - 1 - rank : rank];
}

size_t model_rank(const model *m, const item *present, uint32_t flags) {
    size_t rank = count_before(m, m->by_rank, model_order, present);
    if (flags & ZSET_REVERSE) rank = m->size - 1 - rank;
    if (flags & ZSET_SHARED)
        while (rank && identical_scores(model_at(m, rank - 1, flags)->score, present->score))
            rank--;
    return rank;
}

zset_range model_select(const model *m, item_test test, const void *context, uint32_t flags) {
    zset_range range = {0, 0};
    for (size_t rank = 0; rank < m->size; rank++) {
        if (!test(model_at(m, rank, flags), context)) continue;
        if (!range.count) range.first = rank;
        REQUIRE(rank == range.first + range.count);
        range.count++;
    }
    return range;
}

zset_range model_clamp(const model *m, zset_range range) {
    if (range.first > m->size) range.first = m->size;
    if (range.count > m->size - range.first) range.count = m->size - range.first;
    return range;
}

static void grow(item ***items, size_t capacity) {
    item **grown = realloc(*items, capacity * sizeof(item *));
    REQUIRE(grown);
    *items = grown;
}

static void link_item(const model *m, item **items, ordering order, item *added) {
    size_t index = count_before(m, items, order, added);
    memmove(items + index + 1, items + index, (m->size - index) * sizeof(item *));
    items[index] = added;
}

static item *unlink_item(const model *m, item **items, ordering order, const item *present) {
    size_t index = count_before(m, items, order, present);
    REQUIRE(index < m->size && items[index] == present);
    item *removed = items[index];
    memmove(items + index, items + index + 1, (m->size - index - 1) * sizeof(item *));
    return removed;
}

static bool exceeds(size_t value, int32_t limit) {
    return value > (limit == ZSET_LIMIT_ZERO ? 0 : (size_t)limit);
}

void model_insert(model *m, const item *absent) {
    if (m->size == m->capacity) {
        m->capacity = 2 * m->capacity + 8;
        grow(&m->by_rank, m->capacity);
        grow(&m->by_member, m->capacity);
    }
    size_t size = absent->member.size;
    item *added = must_allocate(sizeof *added + size);
    *added = (item){{added + 1, size}, absent->score, absent->arrival};
    if (size) memcpy(added + 1, absent->member.data, size);

    link_item(m, m->by_rank, model_order, added);
    link_item(m, m->by_member, member_order, added);
    m->size++;
    m->changes++;
    if (m->size > 1024 || exceeds(m->size, m->options.listpack_entries) ||
        exceeds(size, m->options.listpack_value))
        m->is_skiplist = true;
}

void model_remove(model *m, const item *present) {
    unlink_item(m, m->by_member, member_order, present);
    free(unlink_item(m, m->by_rank, model_order, present));
    m->size--;
    m->changes++;
}

static bool presence_stops(const item *old, uint32_t flags) {
    return flags & (old ? ZSET_NX : ZSET_XX);
}

static bool comparison_stops(const item *old, zset_score score, uint32_t flags) {
    if (!old) return false;
    int order = compare_scores(score, old->score);
    return (flags & ZSET_GT && order <= 0) || (flags & ZSET_LT && order >= 0);
}

zset_outcome model_add(model *m, zset_member member, zset_score score, uint32_t flags) {
    const item *old = model_find(m, member);
    if (presence_stops(old, flags) || comparison_stops(old, score, flags)) return ZSET_UNCHANGED;
    if (old && compare_scores(score, old->score) == 0) return ZSET_UNCHANGED;

    zset_outcome outcome = old ? ZSET_UPDATED : ZSET_ADDED;
    if (old) model_remove(m, old);
    model_insert(m, &(item){member, score, m->next_arrival++});
    return outcome;
}

/* Whether an integer increment would leave a whole score where not every integer can be held. */
static bool carries_past_exact(double score, int64_t by) {
    if (!by || score != floor(score) || fabs(score) > (double)MAX_EXACT_INTEGER) return false;
    return llabs((int64_t)score + by) > MAX_EXACT_INTEGER;
}

zset_status model_plan_incr(const model *m, zset_member member, zset_score by, uint32_t flags,
                            zset_score *result) {
    int64_t given_integer = by.integer;
    zset_status status = model_validate_score(&m->options, &by);
    if (status != ZSET_OK) return status;

    const item *old = model_find(m, member);
    if (presence_stops(old, flags)) return ZSET_SKIPPED;

    zset_score start = old ? old->score : zset_integer(0);
    *result = zset_real(start.real + by.real);
    if (__builtin_add_overflow(start.integer, by.integer, &result->integer)) return ZSET_OVERFLOW;
    if (isnan(result->real)) return ZSET_NAN;
    if (m->options.scores == ZSET_FLOAT_SCORES && carries_past_exact(start.real, given_integer))
        return ZSET_INEXACT;
    return comparison_stops(old, *result, flags) ? ZSET_SKIPPED : ZSET_OK;
}
