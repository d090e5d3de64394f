/* Validating a batch, and writing it. */
#include "batch.h"

INLINE zset_status validate(const zset *set, const batch *all, size_t *index) {
    for (size_t i = 0; i < all->count; i++) {
        uint64_t keys[ZSET_MAX_FIELDS];
        zset_record record = record_at(all, i);
        zset_status status = is_plain_batch(set, all)
                                 ? check_entry(set, record.member, *record.score, keys)
                                 : check_record(set, &record, false, keys);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                  size_t *index) {
    return validate(set, &(batch){true, .entries = entries, count}, index);
}

zset_status zset_validate_records(const zset *set, const zset_record *records, size_t count,
                                  size_t *index) {
    return validate(set, &(batch){false, .records = records, count}, index);
}

/* ---- Valid batches ---- */

INTERNAL size_t batch_split(const zset *set, const batch *all, size_t first, zset_member *members,
                            uint64_t *keys) {
    size_t count = MIN(all->count - first, CHUNK);
    for (size_t i = 0; i < count; i++) {
        zset_record record = record_at(all, first + i);
        members[i] = record.member;
        key_of_score(set_integers(set), *record.score, &keys[i]);
    }
    return count;
}

INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first) {
    zset_member members[CHUNK];
    uint64_t keys[CHUNK];
    set_prefetch_writes(set, members, keys, batch_split(set, all, first, members, keys));
}

static zset_status write_each(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    for (size_t i = 0; i < all->count; i++) {
        zset_outcome what;
        if (i % CHUNK == 0) batch_prefetch(set, all, i);
        TRY(all->of_entries
                ? zset_add(set, all->entries[i].member, all->entries[i].score, flags, &what)
                : zset_put(set, &all->records[i], flags, &what));
        outcomes[what]++;
    }
    return ZSET_OK;
}

static zset_status write_batch(zset *set, const batch *all, uint32_t flags, size_t *added,
                               size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(all->of_entries ? zset_validate_entries(set, all->entries, all->count, NULL)
                        : zset_validate_records(set, all->records, all->count, NULL));
    size_t outcomes[3] = {0};
    zset_status status = suits_bulk(set, all, flags) ? write_in_bulk(set, all, flags, outcomes)
                         : set->is_watched ? write_watched_batch(set, all, flags, outcomes)
                                           : write_each(set, all, flags, outcomes);
    if (added) *added = outcomes[ZSET_ADDED];
    if (updated) *updated = outcomes[ZSET_UPDATED];
    if (done) *done = writes_done(outcomes);
    return status;
}

zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                           size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){true, .entries = entries, count}, flags, added, updated, done);
}

zset_status zset_add_many(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                          size_t *added, size_t *updated) {
    return zset_add_batch(set, entries, count, flags, added, updated, NULL);
}

zset_status zset_put_many(zset *set, const zset_record *records, size_t count, uint32_t flags,
                          size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){false, .records = records, count}, flags, added, updated,
                       done);
}
