/* New sets from old: union, intersection, difference, subset and copy. Each walks one input at a
 * time, looks its members up in the others, and fills its result in bulk. */
#include <math.h>

#include "../set/builder.h"
#include "../set/staging.h"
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

/* ---- Walking an input, and finishing a result ---- */

/* Some entries of one input, with their members also side by side, as lookups take them. */
typedef struct {
    size_t count;
    item items[CHUNK];
    zset_member members[CHUNK];
} chunk;

static bool next_chunk(walk *over, chunk *some) {
    some->count = walk_next(over, some->items);
    for (size_t i = 0; i < some->count; i++) some->members[i] = some->items[i].member;
    return some->count > 0;
}

INLINE void keep_if(chunk *some, size_t *kept, size_t index, bool condition) {
    some->items[*kept] = some->items[index];
    some->members[*kept] = some->members[index];
    *kept += condition;
}

/* Keeps the members that `set` holds, or those that it does not. */
static void filter_by_set(chunk *some, const zset *set, bool held) {
    lookup found[CHUNK];
    size_t kept = 0;
    set_find_many(set, some->members, some->count, found);
    for (size_t i = 0; i < some->count; i++) keep_if(some, &kept, i, !found[i].entry != held);
    some->count = kept;
}

/* Makes a set like `model` of the entries that `gather` stages: about `expected`, of `most`. */
typedef zset_status (*gatherer)(zset *result, staging *stage, const void *source);

static zset_status build_staged(const zset *model, size_t expected, size_t most, gatherer gather,
                                const void *source, zset **result) {
    zset *set;
    staging stage;
    TRY(set_create_like(model, &set));
    zset_status status =
        staging_init(&stage, set_allocator(set), set->layout.tie_size, expected, most);
    if (status == ZSET_OK) status = gather(set, &stage, source);
    if (status == ZSET_OK) status = staging_finish(&stage, set);
    staging_free(&stage);
    return set_hand_over(set, status, result);
}

/* Stages those of a chunk's entries whose members are not staged yet. */
static zset_status stage_chunk(staging *stage, const chunk *some) {
    uint64_t hashes[CHUNK];
    TRY(staging_prepare(stage, some->members, some->count, hashes));
    for (size_t i = 0; i < some->count; i++) {
        bool added;
        staged *row = staging_put(stage, some->members[i], hashes[i], &added);
        row->key = some->items[i].key;
        member_copy(staged_ties(stage, row), (zset_member){some->items[i].ties, stage->tie_size});
    }
    return ZSET_OK;
}

/* ---- Union ---- */

static zset_status unite_input(const zset *result, staging *stage, const operands *inputs,
                               size_t input) {
    uint64_t weight, hashes[CHUNK];
    TRY(weight_of(inputs, input, &weight));
    chunk some;
    size_t rank = 0;
    for (walk over = walk_range(inputs->sets[input], EVERYTHING, 0); next_chunk(&over, &some);) {
        TRY(staging_prepare(stage, some.members, some.count, hashes));
        for (size_t i = 0; i < some.count; i++, rank++) {
            bool added;
            uint64_t key = some.items[i].key;
            staged *row = staging_put(stage, some.members[i], hashes[i], &added);
            TRY(fold(inputs, weight, added ? NULL : &row->key, &key));
            if (result->arrival && (added || key != row->key))
                set_store_arrival(result, staged_ties(stage, row), arrival_from(input, rank));
            row->key = key;
        }
    }
    return ZSET_OK;
}

static zset_status gather_union(zset *result, staging *stage, const void *source) {
    const operands *inputs = source;
    result->arrivals = result->arrival ? arrival_from(inputs->count, 0) : 0;
    for (size_t input = 0; input < inputs->count; input++)
        TRY(unite_input(result, stage, inputs, input));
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
    return build_staged(sets[0], MIN(total, 2 * largest), total, gather_union, &inputs, result);
}

/* ---- Intersection ---- */

static size_t smallest_input(const operands *inputs) {
    size_t smallest = 0;
    for (size_t i = 1; i < inputs->count; i++)
        if (set_size(inputs->sets[i]) < set_size(inputs->sets[smallest])) smallest = i;
    return smallest;
}

/* Keeps the members of one input that all the others hold. */
static void keep_common(chunk *some, const operands *inputs, size_t walked) {
    for (size_t input = 0; input < inputs->count && some->count; input++)
        if (input != walked) filter_by_set(some, inputs->sets[input], true);
}

/* Folds one input into a chunk of members that it holds. */
static zset_status intersect_input(const zset *result, const operands *inputs, size_t input,
                                   chunk *some, uint8_t ties[][MAX_TIE_SIZE]) {
    const zset *set = inputs->sets[input];
    uint64_t weight;
    lookup found[CHUNK];
    TRY(weight_of(inputs, input, &weight));
    set_find_many(set, some->members, some->count, found);
    for (size_t i = 0; i < some->count; i++) {
        item *total = &some->items[i];
        uint64_t key = entry_key(found[i].entry);
        TRY(fold(inputs, weight, input ? &total->key : NULL, &key));
        if (result->arrival && (!input || key != total->key)) {
            size_t rank = set_mirror(set, set->descending, set_index_of(set, &found[i]), 1);
            set_store_arrival(result, ties[i], arrival_from(input, rank));
        }
        total->key = key;
        total->ties = ties[i];
    }
    return ZSET_OK;
}

static zset_status gather_intersection(zset *result, staging *stage, const void *source) {
    const operands *inputs = source;
    size_t walked = smallest_input(inputs);
    result->arrivals = result->arrival ? arrival_from(inputs->count, 0) : 0;
    chunk some;
    uint8_t ties[CHUNK][MAX_TIE_SIZE];
    for (walk over = walk_upward(inputs->sets[walked]); next_chunk(&over, &some);) {
        keep_common(&some, inputs, walked);
        for (size_t input = 0; input < inputs->count && some.count; input++)
            TRY(intersect_input(result, inputs, input, &some, ties));
        TRY(stage_chunk(stage, &some));
    }
    return ZSET_OK;
}

zset_status zset_intersection(const zset *const *sets, size_t count, const zset_score *weights,
                              zset_aggregate aggregate, zset **result) {
    operands inputs = {sets, count, weights, aggregate};
    TRY(check_operands(&inputs));
    size_t most = set_size(sets[smallest_input(&inputs)]);
    return build_staged(sets[0], most, most, gather_intersection, &inputs, result);
}

zset_status zset_intersection_size(const zset *const *sets, size_t count, size_t limit,
                                   size_t *size) {
    operands inputs = {.sets = sets, .count = count};
    TRY(check_operands(&inputs));
    size_t walked = smallest_input(&inputs), total = 0;
    chunk some;
    for (walk over = walk_upward(sets[walked]); total < limit && next_chunk(&over, &some);) {
        keep_common(&some, &inputs, walked);
        total += some.count;
    }
    *size = MIN(total, limit);
    return ZSET_OK;
}

/* ---- Difference ----
 * Each member of the first input is looked up in each of the others. But those that are far smaller
 * than it are first gathered into one table, so that together they cost one lookup. */

typedef struct {
    staging small;
    const zset **large;
    size_t large_count;
} subtrahends;

static bool is_far_smaller(const zset *set, const zset *first) {
    return set_size(set) < set_size(first) / 4;
}

static zset_status gather_subtrahends(const operands *inputs, subtrahends *others) {
    for (size_t i = 1; i < inputs->count; i++) {
        const zset *set = inputs->sets[i];
        if (!is_far_smaller(set, inputs->sets[0])) {
            others->large[others->large_count++] = set;
            continue;
        }
        chunk some;
        for (walk over = walk_upward(set); next_chunk(&over, &some);)
            TRY(stage_chunk(&others->small, &some));
    }
    return ZSET_OK;
}

static zset_status subtract(builder *build, const zset *first, subtrahends *others) {
    chunk some;
    uint64_t hashes[CHUNK];
    for (walk over = walk_upward(first); next_chunk(&over, &some);) {
        if (others->small.count) {
            size_t kept = 0;
            TRY(staging_prepare(&others->small, some.members, some.count, hashes));
            for (size_t i = 0; i < some.count; i++)
                keep_if(&some, &kept, i, !staging_find(&others->small, some.members[i], hashes[i]));
            some.count = kept;
        }
        for (size_t i = 0; i < others->large_count && some.count; i++)
            filter_by_set(&some, others->large[i], false);
        for (size_t i = 0; i < some.count; i++) TRY(builder_put(build, some.items[i]));
    }
    return ZSET_OK;
}

static zset_status build_difference(zset *result, const operands *inputs, subtrahends *others) {
    size_t least = set_size(inputs->sets[0]), small_total = 0;
    for (size_t i = 1; i < inputs->count; i++) {
        size_t size = set_size(inputs->sets[i]);
        least -= MIN(least, size);
        if (is_far_smaller(inputs->sets[i], inputs->sets[0]))
            small_total = MIN(small_total + size, ZSET_MAX_MEMBERS);
    }
    TRY(staging_init(&others->small, set_allocator(result), 0, CHUNK, small_total));
    TRY(gather_subtrahends(inputs, others));

    builder build;
    zset_status status = builder_begin(&build, result, least, false);
    if (status == ZSET_OK) status = subtract(&build, inputs->sets[0], others);
    return builder_finish(&build, status);
}

zset_status zset_difference(const zset *const *sets, size_t count, zset **result) {
    operands inputs = {.sets = sets, .count = count};
    TRY(check_operands(&inputs));
    zset *set;
    TRY(set_create_like(sets[0], &set));
    subtrahends others = {.large = scratch_allocate(set_allocator(set), count, sizeof(zset *))};
    zset_status status = others.large ? build_difference(set, &inputs, &others) : ZSET_NO_MEMORY;
    staging_free(&others.small);
    scratch_release(set_allocator(set), (void *)others.large, count, sizeof(zset *));
    return set_hand_over(set, status, result);
}

/* ---- Copy, subset and equality ---- */

zset_status zset_copy(const zset *set, zset **copy) {
    zset *fresh;
    TRY(set_create_like(set, &fresh));
    return set_hand_over(fresh, builder_copy(fresh, set), copy);
}

typedef struct {
    const zset *set;
    const zset_member *members;
    size_t count;
} selection;

static zset_status gather_subset(zset *result, staging *stage, const void *source) {
    const selection *wanted = source;
    for (size_t done = 0, count; done < wanted->count; done += count) {
        lookup found[CHUNK];
        chunk some;
        count = MIN(wanted->count - done, CHUNK);
        set_find_many(wanted->set, wanted->members + done, count, found);
        some.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!found[i].entry) continue;
            some.items[some.count] = entry_item(result->layout, found[i].entry);
            some.members[some.count++] = wanted->members[done + i];
        }
        TRY(stage_chunk(stage, &some));
    }
    return ZSET_OK;
}

zset_status zset_subset(const zset *set, const zset_member *members, size_t count, zset **result) {
    for (size_t i = 0; i < count; i++) TRY(set_check_member(set, members[i]));
    selection wanted = {set, members, count};
    size_t most = MIN(count, set_size(set));
    return build_staged(set, most, most, gather_subset, &wanted, result);
}

int32_t zset_equal(const zset *a, const zset *b) {
    /* An integer set takes exactly the doubles that equal an integer; the reverse is narrower. */
    if (a->integers && !b->integers) return zset_equal(b, a);
    if (set_size(a) != set_size(b)) return false;
    if ((a->members == ZSET_INTEGER_MEMBERS) != (b->members == ZSET_INTEGER_MEMBERS))
        return set_size(a) == 0;

    chunk some;
    for (walk over = walk_upward(a); next_chunk(&over, &some);) {
        lookup found[CHUNK];
        set_find_many(b, some.members, some.count, found);
        for (size_t i = 0; i < some.count; i++) {
            uint64_t key;
            zset_score score = score_of_key(a->integers, some.items[i].key);
            if (!found[i].entry || key_of_score(b->integers, score, &key) != ZSET_OK ||
                key != entry_key(found[i].entry))
                return false;
        }
    }
    return true;
}
