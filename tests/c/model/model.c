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
    int by_score = compare_tuples(&m->options, &a->score, &b->score);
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
    return (model){.options = options,
                   .time = -INFINITY,
                   .is_skiplist = options.listpack_entries == ZSET_LIMIT_ZERO};
}

model model_like(const model *source) {
    model empty = model_new(source->options);
    empty.next_arrival = source->next_arrival;
    empty.time = source->time;
    empty.is_queue = source->is_queue;
    return empty;
}

model model_copy(const model *source) {
    model copy = model_like(source);
    for (size_t i = 0; i < source->size; i++) model_insert(&copy, source->by_rank[i]);
    return copy;
}

void model_free(model *m) {
    for (size_t i = 0; i < m->size; i++) free(m->by_rank[i]);
    free(m->by_rank);
    free(m->by_member);
}

void model_clear(model *m) {
    model empty = model_like(m);
    empty.changes = m->changes + m->size;
    empty.reorderings = m->reorderings + m->size;
    empty.keeps_totals = m->keeps_totals;
    model_free(m);
    *m = empty;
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

size_t model_count_before(const model *m, const item *key) {
    return count_before(m, m->by_rank, model_order, key);
}

static bool ties_with_previous(const model *m, size_t rank, uint32_t flags) {
    const item *previous = model_at(m, rank - 1, flags), *current = model_at(m, rank, flags);
    return compare_tuples(&m->options, &previous->score, &current->score) == 0;
}

size_t model_rank(const model *m, const item *present, uint32_t flags) {
    size_t rank = model_count_before(m, present);
    if (flags & ZSET_REVERSE) rank = m->size - 1 - rank;
    if (flags & ZSET_SHARED)
        while (rank && ties_with_previous(m, rank, flags)) rank--;
    if (!(flags & ZSET_DENSE)) return rank;

    size_t distinct = 0;
    for (; rank; rank--) distinct += !ties_with_previous(m, rank, flags);
    return distinct;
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

/* One block holds the item, its member and its payload. */
static item *copy_item(const item *source) {
    zset_member member = source->member, payload = source->payload;
    item *copy = must_allocate(sizeof *copy + member.size + payload.size);
    uint8_t *bytes = (uint8_t *)(copy + 1);
    *copy = *source;
    copy->member.data = member.size ? memcpy(bytes, member.data, member.size) : bytes;
    if (payload.data) copy->payload.data = memcpy(bytes + member.size, payload.data, payload.size);
    return copy;
}

void model_insert(model *m, const item *absent) {
    if (m->size == m->capacity) {
        m->capacity = 2 * m->capacity + 8;
        grow(&m->by_rank, m->capacity);
        grow(&m->by_member, m->capacity);
    }
    size_t size = absent->member.size;
    item *added = copy_item(absent);

    link_item(m, m->by_rank, model_order, added);
    link_item(m, m->by_member, member_order, added);
    m->size++;
    m->changes++;
    m->reorderings++;
    if (m->size > 1024 || exceeds(m->size, m->options.listpack_entries) ||
        exceeds(size, m->options.listpack_value))
        m->is_skiplist = true;
}

void model_remove(model *m, const item *present) {
    unlink_item(m, m->by_member, member_order, present);
    free(unlink_item(m, m->by_rank, model_order, present));
    m->size--;
    m->changes++;
    m->reorderings++;
}

void model_replace(model *m, const item *present, const item *successor) {
    item *kept = copy_item(successor); /* its bytes may be those of `present` */
    model_remove(m, present);
    model_insert(m, kept);
    free(kept);
}

void model_amend(model *m, const item *present, zset_member payload, double deadline) {
    if (identical_scores(zset_real(deadline), zset_real(present->deadline)) &&
        !payload.data == !present->payload.data && compare_members(payload, present->payload) == 0)
        return;
    item amended = *present;
    amended.payload = payload;
    amended.deadline = deadline;

    uint64_t reorderings = m->reorderings;
    model_replace(m, present, &amended);
    m->reorderings = reorderings;
}

void model_expire(model *m, const item *present) {
    model_remove(m, present);
    m->reorderings--;
}

void model_expire_until(model *m, double time) {
    for (size_t rank = m->size; rank--;)
        if (m->by_rank[rank]->deadline <= time) model_expire(m, m->by_rank[rank]);
}
