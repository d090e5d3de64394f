/* Adding, incrementing and removing. One primitive, write_member, is behind every new score in a
 * plain set. A long member, or any other set, takes the longer way of records.c. */
#include "write.h"
#include "../set/staging.h"

INLINE zset_status check_entry(const zset *set, zset_member member, zset_score score,
                               uint64_t *key) {
    TRY(set_check_member(set, member));
    return key_of_score(set->integers, score, key);
}

/* The key that a write would leave: `*key` itself, or, given the increment `by` that it stands for,
 * the sum. ZSET_SKIPPED if a flag stops the write. */
INLINE zset_status plan_write(const zset *set, bool present, uint64_t old, uint64_t *key,
                              const zset_score *by, uint32_t flags) {
    if (flags & (present ? ZSET_NX : ZSET_XX)) return ZSET_SKIPPED;
    if (!present) return ZSET_OK;
    if (by) TRY(key_increment(set->integers, old, key, *by));
    return is_stopped_by_order(flags, (*key > old) - (*key < old)) ? ZSET_SKIPPED : ZSET_OK;
}

INLINE bool is_plain_write(const zset *set, zset_member member) {
    return LIKELY(set->is_plain) && !member_is_long(member);
}

INLINE uint64_t old_key(const lookup *found) {
    return found->entry ? entry_key(found->entry) : 0;
}

INLINE zset_status write_member(zset *set, zset_member member, uint64_t *key, const zset_score *by,
                                uint32_t flags, zset_outcome *outcome) {
    uint8_t ties[MAX_FIXED_SIZE];
    if (set->arrival) set_store_arrival(set, ties, set->arrivals);
    lookup found;
    set_find_for_write(set, member, by || flags ? NULL : &(item){*key, ties, member}, &found);
    *outcome = ZSET_UNCHANGED;
    TRY(plan_write(set, found.entry, old_key(&found), key, by, flags));
    if (found.entry && *key == old_key(&found)) return ZSET_OK;
    TRY(set_write(set, &found, &(item){*key, ties, member}));
    *outcome = found.entry ? ZSET_UPDATED : ZSET_ADDED;
    return ZSET_OK;
}

NOINLINE zset_status put_entry(zset *set, zset_member member, zset_score score, uint32_t flags,
                               zset_outcome *outcome) {
    return zset_put(set, &(zset_record){member, &score, .field_count = 1}, flags, outcome);
}

/* `written` is the set again, or NULL for a preview. */
NOINLINE zset_status increment_entry(const zset *set, zset_member member, zset_score by,
                                     uint32_t flags, zset_score *result, zset *written) {
    zset_score fields[ZSET_MAX_FIELDS];
    zset_record record = {member, &by, .field_count = 1};
    TRY(written ? zset_put_incr(written, &record, flags, fields)
                : zset_put_incr_preview(set, &record, flags, fields));
    if (result) *result = fields[0];
    return ZSET_OK;
}

zset_status zset_add(zset *set, zset_member member, zset_score score, uint32_t flags,
                     zset_outcome *outcome) {
    if (!is_plain_write(set, member)) return put_entry(set, member, score, flags, outcome);
    uint64_t key;
    zset_outcome what;
    TRY(check_write_flags(flags));
    TRY(check_entry(set, member, score, &key));
    zset_status status = write_member(set, member, &key, NULL, flags, &what);
    if (status != ZSET_SKIPPED) TRY(status);
    if (outcome) *outcome = what;
    return ZSET_OK;
}

zset_status zset_incr(zset *set, zset_member member, zset_score by, uint32_t flags,
                      zset_score *result) {
    if (!is_plain_write(set, member)) return increment_entry(set, member, by, flags, result, set);
    uint64_t key;
    zset_outcome what;
    TRY(check_write_flags(flags));
    TRY(check_entry(set, member, by, &key));
    TRY(write_member(set, member, &key, &by, flags, &what));
    if (result) *result = score_of_key(set->integers, key);
    return ZSET_OK;
}

zset_status zset_incr_preview(const zset *set, zset_member member, zset_score by, uint32_t flags,
                              zset_score *result) {
    if (UNLIKELY(set->has_extras)) return increment_entry(set, member, by, flags, result, NULL);
    uint64_t key;
    TRY(check_write_flags(flags));
    TRY(check_entry(set, member, by, &key));
    lookup found;
    set_find(set, member, &found);
    TRY(plan_write(set, found.entry, old_key(&found), &key, &by, flags));
    *result = score_of_key(set->integers, key);
    return ZSET_OK;
}

zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                  size_t *index) {
    for (size_t i = 0; i < count; i++) {
        uint64_t key;
        zset_record record = {entries[i].member, &entries[i].score, .field_count = 1};
        zset_status status = UNLIKELY(set->has_extras)
                                 ? zset_validate_records(set, &record, 1, NULL)
                                 : check_entry(set, entries[i].member, entries[i].score, &key);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

/* ---- Batches of valid entries. `outcomes` counts how many had each. ---- */

/* Up to CHUNK entries, taken apart. */
static size_t split_entries(const zset *set, const zset_entry *entries, size_t count,
                            zset_member *members, uint64_t *keys) {
    count = MIN(count, CHUNK);
    for (size_t i = 0; i < count; i++) {
        members[i] = entries[i].member;
        key_of_score(set->integers, entries[i].score, &keys[i]);
    }
    return count;
}

static zset_status add_each(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                            size_t *outcomes) {
    for (size_t done = 0, some; done < count; done += some) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK];
        some = split_entries(set, entries + done, count - done, members, keys);
        set_prefetch_writes(set, members, keys, some);
        for (size_t i = 0; i < some; i++) {
            zset_outcome what;
            TRY(zset_add(set, members[i], entries[done + i].score, flags, &what));
            outcomes[what]++;
        }
    }
    return ZSET_OK;
}

static zset_status stage_each(const zset *set, staging *stage, const zset_entry *entries,
                              size_t count, uint32_t flags, size_t *outcomes) {
    for (size_t done = 0, some; done < count; done += some) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK], hashes[CHUNK];
        some = split_entries(set, entries + done, count - done, members, keys);
        TRY(staging_prepare(stage, members, some, hashes));
        for (size_t i = 0; i < some; i++) {
            bool added;
            staged *row = staging_put(stage, members[i], hashes[i], &added);
            bool changes = plan_write(set, !added, row->key, &keys[i], NULL, flags) == ZSET_OK &&
                           (added || keys[i] != row->key);
            size_t writes = outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
            if (changes) row->key = keys[i];
            if (changes && set->arrival)
                set_store_arrival(set, staged_extras(stage, row), set->arrivals + writes);
            outcomes[!changes ? ZSET_UNCHANGED : added ? ZSET_ADDED : ZSET_UPDATED]++;
        }
    }
    return ZSET_OK;
}

/* Into an empty set, it is quicker to sort a large batch once. It is applied whole or not at all.
 */
static zset_status add_in_bulk(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                               size_t *outcomes) {
    size_t staged_outcomes[3] = {0};
    staging stage;
    zset_status status = staging_init(&stage, set_allocator(set), set->layout, count, count);
    if (status == ZSET_OK) status = stage_each(set, &stage, entries, count, flags, staged_outcomes);
    if (status == ZSET_OK) status = staging_finish(&stage, set);
    staging_free(&stage);
    TRY(status);
    memcpy(outcomes, staged_outcomes, sizeof staged_outcomes);
    if (set->arrival) set->arrivals += outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
    set->revision++;
    return ZSET_OK;
}

zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                           size_t *added, size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(zset_validate_entries(set, entries, count, NULL));

    size_t outcomes[3] = {0};
    bool in_bulk = !set_size(set) && !set->has_extras && count > IF_TINY(6, 128) &&
                   !(flags & ZSET_XX) && count <= MAX_ARRIVALS - set->arrivals;
    zset_status status = (in_bulk ? add_in_bulk : add_each)(set, entries, count, flags, outcomes);
    report_outcomes(outcomes, added, updated, done);
    return status;
}

zset_status zset_add_many(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                          size_t *added, size_t *updated) {
    return zset_add_batch(set, entries, count, flags, added, updated, NULL);
}

zset_status zset_remove(zset *set, zset_member member) {
    TRY(set_check_member(set, member));
    return set_remove(set, member) ? ZSET_OK : ZSET_NOT_FOUND;
}

zset_status zset_remove_range(zset *set, zset_range range, uint32_t flags, size_t *removed) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    size_t count = set_clamp(set, range);
    if (removed) *removed = count;
    if (count)
        set_remove_indexes(set, set_mirror(set, set_downward(set, flags), range.first, count),
                           count);
    return ZSET_OK;
}

static zset_status pop_one(zset *set, zset_range range, void *buffer, size_t capacity,
                           zset_entry *entry) {
    size_t index = set_mirror(set, set->descending, range.first, 1);
    item leaving = set_item_at(set, index);
    entry->member.size = leaving.member.size;
    if (leaving.member.size > capacity) return ZSET_SHORT_BUFFER;
    member_copy(buffer, leaving.member);
    entry->member.data = buffer;
    entry->score = score_of_key(set->integers, leaving.key);
    return zset_remove_range(set, range, 0, NULL);
}

zset_status zset_pop_min(zset *set, void *buffer, size_t capacity, zset_entry *entry) {
    zset_range range;
    TRY(zset_find_min(set, &range));
    return pop_one(set, range, buffer, capacity, entry);
}

zset_status zset_pop_max(zset *set, void *buffer, size_t capacity, zset_entry *entry) {
    zset_range range;
    TRY(zset_find_max(set, &range));
    return pop_one(set, range, buffer, capacity, entry);
}
