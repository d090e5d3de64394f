/* Adding, incrementing and removing. One primitive, write_member, is behind every new score. */
#include "../set/set.h"

enum { WRITE_FLAGS = ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT };

INLINE zset_status check_write_flags(uint32_t flags) {
    if (LIKELY(!flags)) return ZSET_OK;
    TRY(allow_flags(flags, WRITE_FLAGS));
    bool clash = (flags & ZSET_NX && flags != ZSET_NX) || (flags & ZSET_GT && flags & ZSET_LT);
    return clash ? ZSET_CLASHING_FLAGS : ZSET_OK;
}

INLINE zset_status check_entry(const zset *set, zset_member member, zset_score score,
                               uint64_t *key) {
    TRY(set_check_member(set, member));
    return key_of_score(set->integers, score, key);
}

/* The key that a write would leave: `*key` itself, or, given the increment `by` that it stands for,
 * the sum. ZSET_SKIPPED if a flag stops the write. */
INLINE zset_status plan_write(const zset *set, const lookup *found, uint64_t *key,
                              const zset_score *by, uint32_t flags) {
    if (flags & (found->present ? ZSET_NX : ZSET_XX)) return ZSET_SKIPPED;
    if (!found->present) return ZSET_OK;
    if (by) TRY(key_increment(set->integers, found->key, key, *by));
    if (UNLIKELY(flags) &&
        ((flags & ZSET_GT && *key <= found->key) || (flags & ZSET_LT && *key >= found->key)))
        return ZSET_SKIPPED;
    return ZSET_OK;
}

INLINE zset_status write_member(zset *set, zset_member member, uint64_t *key, const zset_score *by,
                                uint32_t flags, zset_outcome *outcome) {
    lookup found = set_find(set, member);
    *outcome = ZSET_UNCHANGED;
    TRY(plan_write(set, &found, key, by, flags));
    if (found.present && *key == found.key) return ZSET_OK;
    TRY(set_write(set, &found, member, *key));
    *outcome = found.present ? ZSET_UPDATED : ZSET_ADDED;
    return ZSET_OK;
}

zset_status zset_add(zset *set, zset_member member, zset_score score, uint32_t flags,
                     zset_outcome *outcome) {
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
    uint64_t key;
    TRY(check_write_flags(flags));
    TRY(check_entry(set, member, by, &key));
    lookup found = set_find(set, member);
    TRY(plan_write(set, &found, &key, &by, flags));
    *result = score_of_key(set->integers, key);
    return ZSET_OK;
}

zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                  size_t *index) {
    for (size_t i = 0; i < count; i++) {
        uint64_t key;
        zset_status status = check_entry(set, entries[i].member, entries[i].score, &key);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

/* Entries that are valid, and a count of each outcome. */
typedef struct {
    const zset_entry *entries;
    size_t count;
    uint32_t flags;
    size_t *outcomes;
} valid_batch;

static zset_status add_batch(zset *set, const void *source) {
    valid_batch left = *(const valid_batch *)source;
    for (size_t size; left.count; left.entries += size, left.count -= size) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK];
        size = MIN(left.count, CHUNK);
        for (size_t i = 0; i < size; i++) {
            members[i] = left.entries[i].member;
            TRY(key_of_score(set->integers, left.entries[i].score, &keys[i]));
        }
        set_prefetch_writes(set, members, keys, size);
        for (size_t i = 0; i < size; i++) {
            zset_outcome what;
            zset_status status = write_member(set, members[i], &keys[i], NULL, left.flags, &what);
            if (status != ZSET_SKIPPED) TRY(status);
            left.outcomes[what]++;
        }
    }
    return ZSET_OK;
}

zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                           size_t *added, size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(zset_validate_entries(set, entries, count, NULL));

    size_t outcomes[3] = {0};
    valid_batch all = {entries, count, flags, outcomes};
    zset_status status =
        set_size(set) ? add_batch(set, &all) : set_fill(set, 0, count, add_batch, &all);
    if (status != ZSET_OK && !set_size(set)) memset(outcomes, 0, sizeof outcomes); /* undone */
    if (added) *added = outcomes[ZSET_ADDED];
    if (updated) *updated = outcomes[ZSET_UPDATED];
    if (done) *done = outcomes[ZSET_UNCHANGED] + outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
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
