/* Replacing a journal's file with a shorter one, while writes go on being appended to the old.
 *
 *  1. Capture the set at the journal's end, and write that snapshot to a new file.
 *  2. Copy the records that have come since, and sync the new file. This is the slow sync.
 *  3. Hold back other syncs, so that nothing more is acknowledged. Copy and sync again.
 *  4. Hold back writes too. Copy the last few records, rename, and switch to the new file.
 *  5. Let writes go on. Sync the folder, and let syncs go on.
 *
 * Whichever file a power cut leaves at the path has every write that was synced. */
#include "../os/temporary.h"
#include "journal.h"

enum {
    SLACK = IF_TINY(200, 512 << 10),
    CAUGHT_UP = IF_TINY(64, 32 << 10), /* few enough bytes to copy while writes wait */
    MAX_ROUNDS = 8,
};

/* With the zeros, that stays under three times a snapshot plus 1 MiB. */
static uint64_t size_limit(const set_watch *watch) {
    return (uint64_t)watch->bytes * 5 / 2 + SLACK;
}

INTERNAL bool journal_is_oversize(const journal *log, const set_watch *watch) {
    return log->truncations ||
           journal_offset(log, log->end) > size_limit(watch) + MAX_SECTIONS_SIZE;
}

INTERNAL bool journal_claim_compaction(journal *log, const set_watch *watch) {
    if (LIKELY(!journal_is_oversize(log, watch)) || log->end < log->compact_from || log->failure)
        return false;
    log->compact_from = UINT64_MAX;
    return true;
}

typedef struct {
    journal *log;
    temporary_file next;
    uint64_t size;        /* of the new file */
    uint64_t copied;      /* the position that it has reached */
    uint64_t truncations; /* those before its snapshot, which it mends */
} compaction;

static zset_status write_new_snapshot(compaction *job, set_watch *watch, const zset *set) {
    journal *log = job->log;
    pending_snapshot pending;
    mutex_lock(&log->lock);
    job->copied = log->end;
    journal_notice_truncation(log);
    job->truncations = log->truncations;
    zset_status status = journal_check(log);
    if (status == ZSET_OK)
        status = snapshot_begin(&pending, watch, set, &(journal_start){log->salt, job->copied});
    const bool has_begun = status == ZSET_OK;
    /* The snapshot may have members that an expiry has yet to reach, or that its limit left. */
    log->logged_expiry = -INFINITY;
    if (has_begun) status = record_append_expiry(log);
    mutex_unlock(&log->lock);
    if (!has_begun) return status;
    if (status == ZSET_OK) status = snapshot_write_pending(job->next.file, &pending);
    capture_end(&pending.entries);
    job->size = pending.header.size;
    return status;
}

static zset_status copy_records(compaction *job, uint64_t end) {
    const journal *log = job->log;
    uint64_t start = journal_offset(log, job->copied);
    job->copied = end;
    return file_copy(job->next.file, &job->size, log->file, start, journal_offset(log, end));
}

static zset_status catch_up(compaction *job) {
    for (uint64_t round = 0, behind = CAUGHT_UP; behind >= CAUGHT_UP && round < MAX_ROUNDS;
         round++) {
        mutex_lock(&job->log->lock);
        behind = job->log->end - job->copied;
        mutex_unlock(&job->log->lock);
        TRY(copy_records(job, job->copied + behind));
    }
    return ZSET_OK;
}

/* With the lock held. Afterwards `next` has the old file, to close. */
static zset_status switch_files(compaction *job) {
    journal *log = job->log;
    TRY(journal_check(log));
    journal_notice_truncation(log);
    if (log->truncations != job->truncations) return fail_with(EIO); /* of what was copied */
    if (!system_is_at(log->file, log->path)) return ZSET_SYSTEM;     /* nor replace another's */
    TRY(copy_records(job, log->end));
    zset_status status = temporary_rename(&job->next, log->path, &log->file, LOCK_EXCLUSIVE);
    if (status != ZSET_OK && log->file < 0) log->failure = errno;
    TRY(status);

    int old = log->file;
    log->file = job->next.file;
    job->next.file = old;
    log->origin = log->end - job->size;
    log->file_size = job->size;
    log->folder_unsynced = true;
    log->truncations = 0;
    return ZSET_OK;
}

/* It sets `synced` to the position up to which the file at the path is on the disk. */
static zset_status sync_and_switch(compaction *job, uint64_t *synced) {
    TRY(catch_up(job));
    const uint64_t reached = job->copied;
    TRY(file_sync(job->next.file, SYNC_DATA));
    TRY(catch_up(job));
    mutex_lock(&job->log->lock);
    zset_status status = switch_files(job);
    mutex_unlock(&job->log->lock);
    if (status == ZSET_OK) *synced = reached;
    return status;
}

static zset_status fill_and_switch(compaction *job, set_watch *watch, const zset *set) {
    journal *log = job->log;
    TRY(write_new_snapshot(job, watch, set));
    TRY(catch_up(job));
    TRY(file_sync(job->next.file, SYNC_ALL));

    uint64_t synced = 0;
    journal_begin_sync(log);
    zset_status status = sync_and_switch(job, &synced);
    int error = errno;
    zset_status ended = journal_end_sync(log, synced);
    return status == ZSET_OK ? ended : fail_as(status, error);
}

static zset_status compact(journal *log, set_watch *watch, const zset *set) {
    compaction job = {log, .next.file = -1};
    struct stat old;
    TRY(journal_check(log));
    TRY(status_of_call(system_fstat(log->file, &old)));
    log->next_file = &job.next.file;
    zset_status status = temporary_open(&job.next, TEMPORARY_FOR_COMPACTION, log->path, &old);
    if (status == ZSET_OK) status = fill_and_switch(&job, watch, set);
    temporary_close(&job.next);
    log->next_file = NULL;
    return status;
}

INTERNAL zset_status journal_compact(journal *log, set_watch *watch, const zset *set) {
    zset_status status = compact(log, watch, set);
    /* After a failure, as on a full disk, the next attempt waits for as many writes as one costs.
     */
    mutex_lock(&log->lock);
    log->compact_from = status == ZSET_OK ? 0 : log->end + size_limit(watch) / 4;
    mutex_unlock(&log->lock);
    return status;
}
