/* Adding and incrementing from arrays. */
#include "batch.h"

static zset_status make_batch(const zset *set, const zset_member_array *members,
                              const zset_score_array *scores, const double *deadline, batch *all,
                              zset_batch_result *result) {
    *result = (zset_batch_result){.invalid = ZSET_ALL};
    if (scores->count != members->count && scores->count != 1) return ZSET_UNEQUAL_LENGTHS;
    if (scores->field_count < 1 || scores->field_count > ZSET_MAX_FIELDS)
        return ZSET_WRONG_FIELD_COUNT;
    if (members->integers) TRY(check_member_array(set, members));
    if (deadline) TRY(check_deadline(set, *deadline));
    *all = (batch){OF_ARRAYS,           members->count,    all->increments,
                   .members = *members, .scores = *scores, .deadline = deadline};
    TRY(batch_validate(set, all, &result->invalid));
    return check_writable(set);
}

static zset_status pack_integers(const zset *set, batch *all) {
    if (!all->members.integers || !all->count) return ZSET_OK;
    uint8_t(*packed)[8] = scratch_allocate(set_allocator(set), all->count, sizeof *packed);
    if (!packed) return ZSET_NO_MEMORY;
    for (size_t i = 0; i < all->count; i++) array_member(&all->members, i, packed[i]);
    all->packed = (const uint8_t(*)[8])packed;
    return ZSET_OK;
}

static void release_integers(const zset *set, const batch *all) {
    scratch_release(set_allocator(set), (void *)all->packed, all->count, sizeof *all->packed);
}

static zset_status add_valid(zset *set, batch *all, uint32_t flags, size_t *outcomes) {
    enum { MIN_DISTINCT_BULK = IF_TINY(10, 1 << 15) }; /* below this, staging stays in the cache */
    if (all->count >= MIN_DISTINCT_BULK && is_plain_batch(set, all) && !set->is_watched &&
        suits_bulk(set, all, flags)) {
        zset_status status = write_distinct_in_bulk(set, all);
        if (status == ZSET_OK) outcomes[ZSET_ADDED] = all->count;
        if (status != ZSET_SKIPPED) return status;
    }
    TRY(pack_integers(set, all));
    zset_status status = batch_write(set, all, flags, outcomes);
    release_integers(set, all);
    return status;
}

zset_status zset_add_arrays(zset *set, const zset_member_array *members,
                            const zset_score_array *scores, const double *deadline, uint32_t flags,
                            zset_batch_result *result) {
    batch all = {.increments = false};
    size_t outcomes[3] = {0};
    *result = (zset_batch_result){.invalid = ZSET_ALL};
    TRY(check_write_flags(flags));
    TRY(make_batch(set, members, scores, deadline, &all, result));
    zset_status status = add_valid(set, &all, flags, outcomes);
    *result = (zset_batch_result){outcomes[ZSET_ADDED], outcomes[ZSET_UPDATED],
                                  writes_done(outcomes), ZSET_ALL};
    return status;
}

zset_status zset_incr_many(zset *set, const zset_member_array *members, const zset_score_array *by,
                           const double *deadline, size_t *invalid) {
    batch all = {.increments = true};
    zset_batch_result result;
    zset_status status = make_batch(set, members, by, deadline, &all, &result);
    if (status == ZSET_OK) status = pack_integers(set, &all);
    if (status == ZSET_OK && all.count) status = write_increments(set, &all, &result.invalid);
    release_integers(set, &all);
    if (invalid) *invalid = result.invalid;
    return status;
}
