/* What the calls that make new sets from old share. Each walks one input at a time, looks its
 * members up in the others, and fills its result in bulk. */
#ifndef ZSET_ALGEBRA_H
#define ZSET_ALGEBRA_H

#include "../set/staging.h"
#include "../set/walk.h"

/* Some entries of one input, with their members also side by side, as lookups take them. */
typedef struct {
    size_t count;
    item items[CHUNK];
    zset_member members[CHUNK];
} chunk;

INLINE bool next_chunk(walk *over, chunk *some) {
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
INLINE void filter_by_set(chunk *some, const zset *set, bool held) {
    lookup found[CHUNK];
    size_t kept = 0;
    set_find_many(set, some->members, some->count, found);
    for (size_t i = 0; i < some->count; i++) keep_if(some, &kept, i, !found[i].entry != held);
    some->count = kept;
}

/* There must be some, and they must agree in their kinds of member and score. */
INLINE zset_status check_inputs(const zset *const *sets, size_t count) {
    if (!count) return ZSET_NO_INPUTS;
    for (size_t i = 1; i < count; i++) {
        entry_layout a = sets[0]->layout, b = sets[i]->layout;
        if (sets[i]->members != sets[0]->members || a.field_bytes != b.field_bytes ||
            a.integer_fields != b.integer_fields || a.inverted_fields != b.inverted_fields)
            return ZSET_MIXED_KINDS;
    }
    return ZSET_OK;
}

/* Fills a new set with the entries that `gather` stages, about `expected` of `most`, and hands it
 * over. */
typedef zset_status (*gatherer)(const zset *set, staging *stage, const void *source);

INLINE zset_status fill_staged(zset *set, size_t expected, size_t most, gatherer gather,
                               const void *source, zset **result) {
    staging stage;
    zset_status status = staging_init(&stage, set_allocator(set), set->layout, expected, most);
    if (status == ZSET_OK) status = gather(set, &stage, source);
    if (status == ZSET_OK) status = staging_finish(&stage, set);
    staging_free(&stage);
    return set_hand_over(set, status, result);
}

#endif
