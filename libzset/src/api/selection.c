/* Sets of some of another's entries, as they are: difference, subset and copy. And equality. */
#include "../set/builder.h"
#include "algebra.h"

/* Stages a chunk's entries, with as much of their extras as the staging's layout has. */
static zset_status stage_chunk(staging *stage, const zset *from, const chunk *some) {
    uint64_t hashes[CHUNK];
    TRY(staging_prepare(stage, some->members, some->count, hashes));
    for (size_t i = 0; i < some->count; i++) {
        bool added;
        const item *entry = &some->items[i];
        staged *row = staging_put(stage, some->members[i], hashes[i], &added);
        row->key = entry->key;
        member_copy(staged_extras(stage, row),
                    (zset_member){entry->extras, stage->layout.fixed_size});
        staged_set_payload(stage, row, extras_payload(from->layout, entry->extras));
    }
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

static zset_status gather_subtrahends(const zset *const *sets, size_t count, subtrahends *others) {
    for (size_t i = 1; i < count; i++) {
        const zset *set = sets[i];
        if (!is_far_smaller(set, sets[0])) {
            others->large[others->large_count++] = set;
            continue;
        }
        chunk some;
        for (walk over = walk_upward(set); next_chunk(&over, &some);)
            TRY(stage_chunk(&others->small, set, &some));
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
        for (size_t i = 0; i < some.count; i++)
            TRY(builder_put(build, some.items[i],
                            extras_payload(first->layout, some.items[i].extras)));
    }
    return ZSET_OK;
}

static zset_status build_difference(zset *result, const zset *const *sets, size_t count,
                                    subtrahends *others) {
    size_t least = set_size(sets[0]), small_total = 0;
    for (size_t i = 1; i < count; i++) {
        size_t size = set_size(sets[i]);
        least -= MIN(least, size);
        if (is_far_smaller(sets[i], sets[0]))
            small_total = MIN(small_total + size, ZSET_MAX_MEMBERS);
    }
    TRY(staging_init(&others->small, set_allocator(result), (entry_layout){0}, CHUNK, small_total));
    TRY(gather_subtrahends(sets, count, others));

    builder build;
    zset_status status = builder_begin(&build, result, least, false);
    if (status == ZSET_OK) status = subtract(&build, sets[0], others);
    return builder_finish(&build, status);
}

zset_status zset_difference(const zset *const *sets, size_t count, zset **result) {
    TRY(check_inputs(sets, count));
    zset *set;
    TRY(set_create_like(sets[0], &set));
    subtrahends others = {.large = scratch_allocate(set_allocator(set), count, sizeof(zset *))};
    zset_status status =
        others.large ? build_difference(set, sets, count, &others) : ZSET_NO_MEMORY;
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

static zset_status gather_subset(const zset *result, staging *stage, const void *source) {
    const selection *wanted = source;
    (void)result;
    for (size_t done = 0, count; done < wanted->count; done += count) {
        lookup found[CHUNK];
        chunk some;
        count = MIN(wanted->count - done, CHUNK);
        set_find_many(wanted->set, wanted->members + done, count, found);
        some.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!found[i].entry) continue;
            some.items[some.count] = entry_item(found[i].entry);
            some.members[some.count++] = wanted->members[done + i];
        }
        TRY(stage_chunk(stage, wanted->set, &some));
    }
    return ZSET_OK;
}

zset_status zset_subset(const zset *set, const zset_member *members, size_t count, zset **result) {
    for (size_t i = 0; i < count; i++) TRY(set_check_member(set, members[i]));
    selection wanted = {set, members, count};
    size_t most = MIN(count, set_size(set));
    zset *fresh;
    TRY(set_create_like(set, &fresh));
    return fill_staged(fresh, most, most, gather_subset, &wanted, result);
}

/* An integer field takes exactly the doubles that equal an integer; the reverse is narrower. */
static bool fields_equal(bool a_is_integer, uint64_t a, bool b_is_integer, uint64_t b) {
    if (a_is_integer == b_is_integer) return a == b;
    uint64_t key;
    return key_of_score(true, score_of_key(false, a_is_integer ? b : a), &key) == ZSET_OK &&
           key == (a_is_integer ? a : b);
}

int32_t zset_equal(const zset *a, const zset *b) {
    const entry_layout x = a->layout, y = b->layout;
    if (set_size(a) != set_size(b)) return false;
    if ((a->members == ZSET_INTEGER_MEMBERS) != (b->members == ZSET_INTEGER_MEMBERS) ||
        field_count(x) != field_count(y))
        return set_size(a) == 0;

    chunk some;
    for (walk over = walk_upward(a); next_chunk(&over, &some);) {
        lookup found[CHUNK];
        set_find_many(b, some.members, some.count, found);
        for (size_t i = 0; i < some.count; i++) {
            if (!found[i].entry) return false;
            item other = entry_item(found[i].entry);
            for (unsigned field = 0; field < field_count(x); field++)
                if (!fields_equal(is_integer_field(x, field), item_field(x, &some.items[i], field),
                                  is_integer_field(y, field), item_field(y, &other, field)))
                    return false;
        }
    }
    return true;
}
