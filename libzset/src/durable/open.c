/* Opening and closing a durable set. */
#include "../os/random.h"
#include "../os/temporary.h"
#include "durable.h"

/* Replaces `set`, which is empty and has the options that were given, with the file's. */
static zset_status read_set(journal *log, const open_request *request, zset **set,
                            bool *needs_rewrite) {
    recovered file;
    reconciled result;
    TRY(recover_file(log->file, (recovery_options){request->options.allocator, request->as_jobs},
                     &file));
    set_free(*set);
    *set = file.set;
    if (file.header.with_jobs && !request->as_jobs) return ZSET_QUEUE_FILE;
    if (file.header.has_journal && file.header.with_jobs != request->as_jobs)
        return ZSET_NOT_A_QUEUE;
    TRY(reconcile_options(set, request, &result));
    *needs_rewrite = result.has_changed || !file.header.has_journal;
    if (result.has_expired && !*needs_rewrite) log->expired_at = (*set)->records->time;
    return file.header.has_journal ? journal_resume(log, &file) : ZSET_OK;
}

/* A new file, a plain snapshot and a change of options are all written as a compaction is, so that
 * a crash leaves either what was there or the whole new file. */
static zset_status load_and_attach(journal *log, const open_request *request, zset **set) {
    uint64_t size;
    bool needs_rewrite = true;
    TRY(file_expect_replaceable(log->path));
    TRY(file_size(log->file, &size));
    TRY(size ? read_set(log, request, set, &needs_rewrite) : expect_whole_options(request));
    if (!size && (*set)->layout.deadlines && request->now) (*set)->records->time = *request->now;
    temporary_remove_compaction(log->path);

    TRY(worker_attach(*set, log));
    worker *owner = worker_of(*set);
    const entry_layout layout = (*set)->layout;
    (*set)->has_file = true;
    owner->syncs_writes = !(request->flags & ZSET_NO_SYNC);
    watch_count_bytes(*set, stored_fixed_size(layout, false) + 1 + layout.payloads);
    if (needs_rewrite) return journal_compact(log, &owner->watch, *set);
    worker_compact_if_due(owner);
    return ZSET_OK;
}

static zset_status lock_file(const char *path, journal **log) {
    int file;
    uint64_t salt;
    TRY(random_from_system(&salt, sizeof salt));
    if (!(*log = journal_new(salt))) return ZSET_NO_MEMORY;
    TRY(file_open_locked(path, O_RDWR | O_CREAT, LOCK_EXCLUSIVE, &file));
    (*log)->file = file;
    return status_of_call(system_absolute_path(path, true, (*log)->path));
}

static void remove_if_empty(const journal *log) {
    uint64_t size;
    if (log->file >= 0 && file_size(log->file, &size) == ZSET_OK && !size) system_unlink(log->path);
}

INTERNAL zset_status durable_open(const char *path, const open_request *request, zset **set) {
    TRY(allow_flags(request->flags, ZSET_NO_SYNC | GIVEN_FLAGS));
    if (request->now && !isfinite(*request->now)) return ZSET_BAD_TIME;
    zset *opened;
    journal *log = NULL;
    TRY((request->as_jobs ? set_create_for_jobs : set_create)(&request->options, &opened));
    const bool is_new = !system_exists(path);
    zset_status status = lock_file(path, &log);
    if (status == ZSET_OK) status = load_and_attach(log, request, &opened);
    if (status == ZSET_OK) {
        *set = opened;
        return ZSET_OK;
    }

    int error = errno;
    if (log && is_new) remove_if_empty(log);
    if (opened->is_watched)
        worker_detach(opened);
    else if (log)
        journal_free(log);
    set_free(opened);
    return fail_as(status, error);
}

INTERNAL zset_status watched_close(zset *set) {
    worker *owner = worker_of(set);
    journal *log = owner->log;
    zset_status status = ZSET_OK;
    worker_wait(owner);
    if (log && !log->is_forked) {
        journal_notice_truncation(log);
        if (journal_is_oversize(log, &owner->watch))
            status = journal_compact(log, &owner->watch, set);
        if (!log->truncations) status = journal_finish(log);
    }
    worker_detach(set);
    return status;
}
