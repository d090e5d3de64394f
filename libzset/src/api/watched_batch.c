/* A batch in a watched set. If it has a file, all the effects are appended before any is applied.
 */
#include "rehearsal.h"

static zset_status log_batch(const zset *set, const batch *all, uint32_t flags, uint64_t *ends) {
    zset *scratch;
    TRY(rehearsal_set(set, all, &scratch));
    zset_status status = rehearse(scratch, set, all, flags, ends, &(size_t){0});
    set_free(scratch);
    return status;
}

static zset_status apply_batch(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    for (size_t i = 0; i < all->count; i++) {
        zset_score buffer[ZSET_MAX_FIELDS];
        const zset_record record = record_at(all, i, buffer);
        write_plan plan;
        if (i % CHUNK == 0) batch_prefetch(set, all, i);
        if (plan_change(set, &record, false, flags, &plan) == ZSET_OK)
            TRY(set_apply(set, &plan.change));
        outcomes[plan.outcome]++;
    }
    return ZSET_OK;
}

static zset_status log_and_apply_batch(zset *set, const batch *all, uint32_t flags,
                                       size_t *outcomes, uint64_t *ends) {
    TRY(append_logged(set, log_batch(set, all, flags, ends)));
    zset_status status = apply_batch(set, all, flags, outcomes);
    size_t done = writes_done(outcomes);
    if (status != ZSET_OK) record_shorten(journal_of(set), done ? ends[done - 1] : 0);
    return status;
}

INTERNAL zset_status write_watched_batch(zset *set, const batch *all, uint32_t flags,
                                         size_t *outcomes) {
    if (!set->has_file) return end_write(set, apply_batch(set, all, flags, outcomes));
    if (!all->count) return check_writable(set);
    uint64_t *ends = scratch_allocate(set_allocator(set), all->count, sizeof *ends);
    zset_status status = ends ? begin_write(set) : ZSET_NO_MEMORY;
    if (status == ZSET_OK)
        status = end_write(set, log_and_apply_batch(set, all, flags, outcomes, ends));
    scratch_release(set_allocator(set), ends, all->count, sizeof *ends);
    return status;
}
