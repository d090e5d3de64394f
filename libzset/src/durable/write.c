/* A change is appended before it is applied, so one that the disk refuses changes nothing. One that
 * memory refuses is taken out of the file again. */
#include "durable.h"

INTERNAL zset_status begin_write(zset *set) {
    journal *log = journal_of(set);
    if (!log) return ZSET_OK;
    mutex_lock(&log->lock);
    zset_status status = journal_check(log);
    if (status == ZSET_OK)
        record_begin(log);
    else
        mutex_unlock(&log->lock);
    return status;
}

INTERNAL zset_status end_write(zset *set, zset_status status) {
    if (!set->is_watched) return status;
    worker *owner = worker_of(set);
    journal *log = owner->log;
    if (!log) {
        if (!owner->is_running) worker_detach(set);
        return status;
    }
    bool is_due = status == ZSET_OK && journal_claim_compaction(log, &owner->watch);
    mutex_unlock(&log->lock);
    if (status == ZSET_OK && owner->syncs_writes) status = journal_sync(log);
    if (UNLIKELY(is_due)) {
        int error = errno;
        worker_begin_compaction(owner);
        errno = error;
    }
    return status;
}

INTERNAL zset_status append_logged(const zset *set, zset_status status) {
    journal *log = journal_of(set);
    if (log && status != ZSET_OK) record_abandon(log);
    return log && status == ZSET_OK && record_size(log) ? record_append(log) : status;
}

INTERNAL zset_status undo_logged(const zset *set, zset_status status) {
    if (UNLIKELY(status != ZSET_OK) && set->has_file) record_shorten(journal_of(set), 0);
    return status;
}

static zset_status log_and_apply(zset *set, const set_change *what) {
    journal *log = journal_of(set);
    if (!log) return set_apply(set, what);
    /* What the change will touch loads during the system call. */
    if (set->has_lanes && what->found->entry) skiplist_prefetch_leaf_of(what->found->match);
    if (what->found->target) skiplist_prefetch_room(set->list, what->found->target);
    log_change(log, set, what);
    TRY(record_append(log));
    return undo_logged(set, set_apply(set, what));
}

INTERNAL zset_status watched_apply(zset *set, const set_change *what) {
    if (what->entry ? set_has_already(set, what->found, what->entry, what->payload)
                    : !what->found->entry)
        return ZSET_OK;
    TRY(begin_write(set));
    return end_write(set, log_and_apply(set, what));
}

/* It removes `pieces` ranges of `size` entries. */
static zset_status log_and_remove(zset *set, size_t first, size_t pieces, size_t size,
                                  size_t step) {
    journal *log = journal_of(set);
    for (size_t i = 0; log && i < pieces; i++) log_removal(log, set, first + i * step, size);
    if (log) TRY(record_append(log));
    for (size_t i = pieces; i--;) set_remove_range(set, first + i * step, size);
    return ZSET_OK;
}

INTERNAL zset_status commit_removal(zset *set, size_t first, size_t count, size_t step) {
    if (!count) return check_writable(set);
    size_t size = step == 1 ? count : 1;
    TRY(begin_write(set));
    return end_write(set, log_and_remove(set, first, count / size, size, step));
}
