/* A batch of writes, which acts as single ones in order. */
#ifndef ZSET_BATCH_H
#define ZSET_BATCH_H

#include "plan.h"

typedef enum { OF_ENTRIES, OF_RECORDS, OF_ARRAYS } batch_form;

typedef struct {
    batch_form form;
    size_t count;
    bool increments;
    const zset_entry *entries;
    const zset_record *records;

    zset_member_array members;
    const uint8_t (*packed)[8]; /* its integers, as members */
    zset_score_array scores;
    const double *deadline;
} batch;

/* ---- Rows ---- */

INLINE zset_status check_member_array(const zset *set, const zset_member_array *members) {
    if (members->integers)
        return set->members == ZSET_INTEGER_MEMBERS ? ZSET_OK : ZSET_WRONG_MEMBER_KIND;
    for (size_t i = 0; i < members->count; i++) TRY(set_check_member(set, members->members[i]));
    return ZSET_OK;
}

/* An integer is packed into `bytes`. */
INLINE zset_member array_member(const zset_member_array *members, size_t i, uint8_t bytes[8]) {
    if (!members->integers) return members->members[i];
    store64_big(bytes, key_of_integer(members->integers[i]));
    return (zset_member){bytes, 8};
}

/* Points into `buffer`, unless the array has scores as they are. */
INLINE const zset_score *array_score(const zset_score_array *scores, size_t i, zset_score *buffer) {
    const size_t first = scores->count == 1 ? 0 : i * scores->field_count;
    if (scores->scores) return scores->scores + first;
    size_t field = 0;
    do
        buffer[field] = scores->reals ? zset_real(scores->reals[first + field])
                                      : zset_integer(scores->integers[first + field]);
    while (++field < scores->field_count);
    return buffer;
}

/* Until its integers are packed, a member has only its size. */
INLINE zset_member member_at(const batch *all, size_t i) {
    if (all->form == OF_ENTRIES) return all->entries[i].member;
    if (all->form == OF_RECORDS) return all->records[i].member;
    return all->members.integers ? (zset_member){all->packed ? all->packed[i] : NULL, 8}
                                 : all->members.members[i];
}

INLINE zset_record record_at(const batch *all, size_t i, zset_score buffer[ZSET_MAX_FIELDS]) {
    if (all->form == OF_RECORDS) return all->records[i];
    if (all->form == OF_ENTRIES)
        return (zset_record){member_at(all, i), &all->entries[i].score, .field_count = 1};
    return (zset_record){member_at(all, i), array_score(&all->scores, i, buffer),
                         all->scores.field_count, NULL, all->deadline};
}

/* Those of up to CHUNK writes. Returns how many. */
INLINE size_t batch_members(const batch *all, size_t first, zset_member *members) {
    size_t count = MIN(all->count - first, CHUNK);
    for (size_t i = 0; i < count; i++) members[i] = member_at(all, first + i);
    return count;
}

/* Whether plan_write can decide each write alone, which is quicker than plan_record. */
INLINE bool is_plain_batch(const zset *set, const batch *all) {
    return !set->has_records &&
           (all->form == OF_ENTRIES ||
            (all->form == OF_ARRAYS && all->scores.field_count == 1 && !all->deadline));
}

INLINE bool may_evict(const zset *set, size_t writes) {
    return set->has_records && set->records->max_size - set_size(set) < writes;
}

/* `outcomes` counts how many writes had each. */
INLINE size_t writes_done(const size_t *outcomes) {
    return outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED] + outcomes[ZSET_UNCHANGED];
}

/* `index` may be NULL. */
INTERNAL zset_status batch_validate(const zset *set, const batch *all, size_t *index);

/* ---- The rest are for a valid batch ---- */

/* The members and the first keys of up to CHUNK writes. */
INTERNAL size_t batch_split(const zset *set, const batch *all, size_t first, zset_member *members,
                            uint64_t *keys);

/* Starts loading what those writes will touch. */
INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first);

INTERNAL zset_status batch_write(zset *set, const batch *all, uint32_t flags, size_t *outcomes);

/* Whether the set is empty, the batch large, and none of its writes will remove a member. */
INTERNAL bool suits_bulk(const zset *set, const batch *all, uint32_t flags);

/* It is applied whole or not at all. */
INTERNAL zset_status write_in_bulk(zset *set, const batch *all, uint32_t flags, size_t *outcomes);

/* The same, for a plain batch of arrays and a set that is not watched. It needs a fraction of the
 * memory, but if a member is repeated it returns ZSET_SKIPPED, with the set still empty. */
INTERNAL zset_status write_distinct_in_bulk(zset *set, const batch *all);

INTERNAL zset_status write_watched_batch(zset *set, const batch *all, uint32_t flags,
                                         size_t *outcomes);

/* `failed` gets the index of an increment that is an error. */
INTERNAL zset_status write_increments(zset *set, const batch *all, size_t *failed);

#endif
