/* Adding, incrementing and removing. One primitive, write_member, is behind every new score in a
 * plain set. A long member, or any other set, takes the longer way of records.c. */
#include "plan.h"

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
    if (result) *result = score_of_key(set_integers(set), key);
    return ZSET_OK;
}

zset_status zset_incr_preview(const zset *set, zset_member member, zset_score by, uint32_t flags,
                              zset_score *result) {
    if (UNLIKELY(set->has_records)) return increment_entry(set, member, by, flags, result, NULL);
    uint64_t key;
    TRY(check_write_flags(flags));
    TRY(check_entry(set, member, by, &key));
    lookup found;
    set_find(set, member, &found);
    TRY(plan_write(set, found.entry, old_key(&found), &key, &by, flags));
    *result = score_of_key(set_integers(set), key);
    return ZSET_OK;
}

NOINLINE zset_status remove_watched(zset *set, zset_member member) {
    lookup found;
    TRY(check_writable(set));
    TRY(set_find_present(set, member, &found));
    return commit_removal(set, set_index_of(set, &found), 1, 1);
}

zset_status zset_remove(zset *set, zset_member member) {
    TRY(set_check_member(set, member));
    if (UNLIKELY(set->is_watched)) return remove_watched(set, member);
    return set_remove(set, member) ? ZSET_OK : ZSET_NOT_FOUND;
}

zset_status zset_remove_every(zset *set, zset_range range, size_t step, uint32_t flags,
                              size_t *removed) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    if (!step) return ZSET_BAD_STEP;
    size_t ranks = set_clamp(set, range), count = ranks ? (ranks - 1) / step + 1 : 0;
    size_t first = set_mirror(set, set_downward(set, flags), range.first, (count - 1) * step + 1);
    TRY(commit_removal(set, first, count, step));
    if (removed) *removed = count;
    return ZSET_OK;
}

zset_status zset_remove_range(zset *set, zset_range range, uint32_t flags, size_t *removed) {
    if (UNLIKELY(set->is_watched)) return zset_remove_every(set, range, 1, flags, removed);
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
    entry->score = score_of_key(set_integers(set), leaving.key);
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
