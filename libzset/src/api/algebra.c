/* New sets from old: union, intersection, difference, subset and copy. Each walks one input at a
 * time, looks its members up in the others, and fills its result in bulk. */
#include <math.h>

#include "../set/walk.h"

typedef struct {
    const zset *const *sets;
    size_t count;
    const zset_score *weights;
    zset_aggregate aggregate;
} operands;

static zset_status weight_of(const operands *inputs, size_t input, uint64_t *weight) {
    zset_score given = inputs->weights ? inputs->weights[input] : zset_integer(1);
    return key_of_score(inputs->sets[0]->integers, given, weight);
}

static zset_status check_operands(const operands *inputs) {
    if (!inputs->count) return ZSET_NO_INPUTS;
    if (inputs->aggregate < ZSET_SUM || inputs->aggregate > ZSET_COUNT) return ZSET_BAD_AGGREGATE;
    for (size_t i = 0; i < inputs->count; i++) {
        const zset *first = inputs->sets[0], *set = inputs->sets[i];
        uint64_t weight;
        if (set->members != first->members || set->integers != first->integers)
            return ZSET_MIXED_KINDS;
        TRY(weight_of(inputs, i, &weight));
    }
    return ZSET_OK;
}

/* ---- Scores ---- */

INLINE uint64_t key_or_zero(double value) {
    return isnan(value) ? KEY_OF_ZERO : key_of_real(value);
}

/* Weighs one input's key for a member, and folds it into the `total` so far, if there is one. */
INLINE zset_status fold(const operands *inputs, uint64_t weight, const uint64_t *total,
                        uint64_t *key) {
    bool integers = inputs->sets[0]->integers;
    int64_t exact;
    if (inputs->aggregate == ZSET_COUNT)
        *key = weight;
    else if (!integers)
        *key = key_or_zero(real_of_key(*key) * real_of_key(weight));
    else if (__builtin_mul_overflow(integer_of_key(*key), integer_of_key(weight), &exact))
        return ZSET_OVERFLOW;
    else
        *key = key_of_integer(exact);

    if (!total) return ZSET_OK;
    if (inputs->aggregate == ZSET_MIN)
        *key = MIN(*key, *total);
    else if (inputs->aggregate == ZSET_MAX)
        *key = MAX(*key, *total);
    else if (integers)
        return key_increment(true, *total, key, zset_integer(0));
    else
        *key = key_or_zero(real_of_key(*total) + real_of_key(*key));
    return ZSET_OK;
}

/* A result's arrival numbers go input by input, and within one by rank. */
static uint64_t arrival_from(size_t input, size_t rank) {
    return (uint64_t)input << 31 | rank;
}

/* ---- Union ---- */

static zset_status unite_input(zset *result, const operands *inputs, size_t input) {
    uint64_t weight;
    TRY(weight_of(inputs, input, &weight));
    chunk some;
    size_t rank = 0;
    for (walk over = walk_range(inputs->sets[input], EVERYTHING, 0); walk_next(&over, &some);) {
        set_prefetch_writes(result, some.members, some.keys, some.count);
        for (size_t i = 0; i < some.count; i++, rank++) {
            item entry = chunk_item(&some, i);
            lookup found = set_find(result, entry.member);
            TRY(fold(inputs, weight, found.present ? &found.key : NULL, &entry.key));
            entry.stamp = stamp_of_arrival(result, arrival_from(input, rank));
            if (!found.present || found.key != entry.key) TRY(set_place(result, &found, &entry));
        }
    }
    return ZSET_OK;
}

static zset_status fill_union(zset *result, const void *source) {
    const operands *inputs = source;
    result->arrivals = result->arrival ? arrival_from(inputs->count, 0) : 0;
    for (size_t input = 0; input < inputs->count; input++) TRY(unite_input(result, inputs, input));
    return ZSET_OK;
}

zset_status zset_union(const zset *const *sets, size_t count, const zset_score *weights,
                       zset_aggregate aggregate, zset **result) {
    operands inputs = {sets, count, weights, aggregate};
    TRY(check_operands(&inputs));
    size_t largest = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        largest = MAX(largest, set_size(sets[i]));
        total = MIN(total + set_size(sets[i]), ZSET_MAX_MEMBERS);
    }
    return build_like(sets[0], largest, total, fill_union, &inputs, result);
}

/* ---- Intersection and difference ---- */

/* Keeps the members that every input but the one walked holds, or that none does. */
static void sift(chunk *some, const operands *inputs, size_t walked, bool held) {
    for (size_t input = 0; input < inputs->count && some->count; input++) {
        if (input == walked) continue;
        lookup found[CHUNK];
        set_find_many(inputs->sets[input], some->members, some->count, found);
        size_t kept = 0;
        for (size_t i = 0; i < some->count; i++) {
            chunk_put(some, kept, chunk_item(some, i));
            kept += found[i].present == held;
        }
        some->count = kept;
    }
}

static size_t smallest_input(const operands *inputs) {
    size_t smallest = 0;
    for (size_t i = 1; i < inputs->count; i++)
        if (set_size(inputs->sets[i]) < set_size(inputs->sets[smallest])) smallest = i;
    return smallest;
}

/* Folds one input into a chunk of members that it holds. */
static zset_status intersect_input(const zset *result, const operands *inputs, size_t input,
                                   chunk *some) {
    const zset *set = inputs->sets[input];
    uint64_t weight;
    lookup found[CHUNK];
    TRY(weight_of(inputs, input, &weight));
    set_find_many(set, some->members, some->count, found);
    for (size_t i = 0; i < some->count; i++) {
        uint64_t key = found[i].key;
        TRY(fold(inputs, weight, input ? &some->keys[i] : NULL, &key));
        if (result->arrival && (!input || key != some->keys[i])) {
            size_t rank = set_mirror(set, set->descending, set_index_of(set, &found[i]), 1);
            some->stamps[i] = stamp_of_arrival(result, arrival_from(input, rank));
        }
        some->keys[i] = key;
    }
    return ZSET_OK;
}

static zset_status fill_intersection(zset *result, const void *source) {
    const operands *inputs = source;
    size_t walked = smallest_input(inputs);
    result->arrivals = result->arrival ? arrival_from(inputs->count, 0) : 0;
    chunk some;
    for (walk over = walk_upward(inputs->sets[walked]); walk_next(&over, &some);) {
        sift(&some, inputs, walked, true);
        for (size_t input = 0; input < inputs->count && some.count; input++)
            TRY(intersect_input(result, inputs, input, &some));
        TRY(set_add_chunk(result, &some, false));
    }
    return ZSET_OK;
}

zset_status zset_intersection(const zset *const *sets, size_t count, const zset_score *weights,
                              zset_aggregate aggregate, zset **result) {
    operands inputs = {sets, count, weights, aggregate};
    TRY(check_operands(&inputs));
    size_t most = set_size(sets[smallest_input(&inputs)]);
    return build_like(sets[0], 0, most, fill_intersection, &inputs, result);
}

zset_status zset_intersection_size(const zset *const *sets, size_t count, size_t limit,
                                   size_t *size) {
    operands inputs = {.sets = sets, .count = count};
    TRY(check_operands(&inputs));
    size_t walked = smallest_input(&inputs), total = 0;
    chunk some;
    for (walk over = walk_upward(sets[walked]); total < limit && walk_next(&over, &some);) {
        sift(&some, &inputs, walked, true);
        total += some.count;
    }
    *size = MIN(total, limit);
    return ZSET_OK;
}

static zset_status fill_difference(zset *result, const void *source) {
    const operands *inputs = source;
    chunk some;
    for (walk over = walk_upward(inputs->sets[0]); walk_next(&over, &some);) {
        sift(&some, inputs, 0, false);
        TRY(set_add_chunk(result, &some, true));
    }
    return ZSET_OK;
}

zset_status zset_difference(const zset *const *sets, size_t count, zset **result) {
    operands inputs = {.sets = sets, .count = count};
    TRY(check_operands(&inputs));
    size_t most = set_size(sets[0]), least = most;
    for (size_t i = 1; i < count; i++) least -= MIN(least, set_size(sets[i]));
    return build_like(sets[0], least, most, fill_difference, &inputs, result);
}

zset_status zset_copy(const zset *set, zset **copy) {
    return zset_difference(&set, 1, copy);
}

/* ---- Subset and equality ---- */

typedef struct {
    const zset *set;
    const zset_member *members;
    size_t count;
} selection;

static zset_status fill_subset(zset *result, const void *source) {
    const selection *wanted = source;
    for (size_t done = 0; done < wanted->count;) {
        lookup found[CHUNK];
        chunk some;
        size_t size = MIN(wanted->count - done, CHUNK);
        set_find_many(wanted->set, wanted->members + done, size, found);
        some.count = 0;
        for (size_t i = 0; i < size; i++, done++) {
            if (!found[i].present) continue;
            item entry = {found[i].key, set_stamp(wanted->set, &found[i]), wanted->members[done]};
            chunk_put(&some, some.count++, entry);
        }
        TRY(set_add_chunk(result, &some, false));
    }
    return ZSET_OK;
}

zset_status zset_subset(const zset *set, const zset_member *members, size_t count, zset **result) {
    for (size_t i = 0; i < count; i++) TRY(set_check_member(set, members[i]));
    selection wanted = {set, members, count};
    return build_like(set, 0, MIN(count, set_size(set)), fill_subset, &wanted, result);
}

int32_t zset_equal(const zset *a, const zset *b) {
    /* An integer set takes exactly the doubles that equal an integer; the reverse is narrower. */
    if (a->integers && !b->integers) return zset_equal(b, a);
    if (set_size(a) != set_size(b)) return false;
    if ((a->members == ZSET_INTEGER_MEMBERS) != (b->members == ZSET_INTEGER_MEMBERS))
        return set_size(a) == 0;

    chunk some;
    for (walk over = walk_upward(a); walk_next(&over, &some);) {
        lookup found[CHUNK];
        set_find_many(b, some.members, some.count, found);
        for (size_t i = 0; i < some.count; i++) {
            uint64_t key;
            zset_score score = score_of_key(a->integers, some.keys[i]);
            if (!found[i].present || key_of_score(b->integers, score, &key) != ZSET_OK ||
                key != found[i].key)
                return false;
        }
    }
    return true;
}
