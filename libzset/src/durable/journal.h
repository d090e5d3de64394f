/* A durable set's open file: appending records, syncing them, and compacting.
 *
 *     [ snapshot | record | record | record | record | zeros ]
 *                                  ^ synced          ^ end   ^ file_size
 *
 * A record goes straight to the system, in one write, so it survives a crash of the process. The
 * file is never mapped, as a full disk or a truncation would then raise SIGBUS. Records overwrite
 * zeros that were laid down ahead, so a sync seldom has any metadata to write, and a full disk
 * refuses the zeros and not half a record.
 *
 * A write holds the lock from before its record until it has been applied, so whoever takes the
 * lock finds that the set and the file agree. The watch's lock is taken after this one. */
#ifndef ZSET_JOURNAL_H
#define ZSET_JOURNAL_H

#include "recovery.h"

enum { JOURNAL_BUFFER = IF_TINY(2 * CHECKSUM_STRIPE, 16 << 10) };

typedef struct {
    mutex lock;
    condition sync_ended;
    int file;
    int *next_file; /* where a compaction keeps its own, or NULL */
    uint64_t salt;

    /* Positions, which carry on across compactions. */
    uint64_t origin; /* that of the file's first byte, modulo 2^64 */
    uint64_t end, synced;
    uint64_t closed_end;   /* if it is still the end, the file needs no closing mark */
    uint64_t compact_from; /* no compaction is asked for before the end is here */

    uint64_t file_size;
    uint64_t truncations; /* by another program, after which only a compaction makes it whole */
    bool is_syncing;      /* some thread is, without the lock; or a compaction is about to rename */
    bool folder_unsynced; /* since a rename */
    bool is_forked;
    atomic_int failure; /* the errno that stopped all writes, or 0 */

    /* Expiry takes no lock here. It leaves its time for the next record. */
    _Atomic double expired_at;
    double logged_expiry;

    /* The record in hand. */
    uint64_t record_start;
    double record_expiry;
    stream body;
    uint8_t buffer[RECORD_HEAD_SIZE + JOURNAL_BUFFER];

    char path[PATH_MAX];
} journal;

INLINE uint64_t journal_offset(const journal *log, uint64_t at) {
    return at - log->origin;
}

INLINE zset_status journal_check(const journal *log) {
    if (UNLIKELY(log->is_forked)) return fail_as(ZSET_FORKED, EWOULDBLOCK);
    return UNLIKELY(log->failure) ? fail_as(ZSET_FILE_FAILED, log->failure) : ZSET_OK;
}

/* ---- journal.c ---- */

/* An empty one, for the caller to give a locked file and its path; or NULL. */
INTERNAL journal *journal_new(uint64_t salt);
INTERNAL void journal_free(journal *log);

/* Goes on from the last whole record of a file that has a journal. */
INTERNAL zset_status journal_resume(journal *log, const recovered *from);

/* Syncs the file, and leaves it with a last mark and no zeros. */
INTERNAL zset_status journal_finish(journal *log);

INTERNAL void journal_reset_after_fork(journal *log);

/* Counts a truncation if the file is shorter than it should be. Call it before anything that could
 * bring the file to its full size again, with a hole in it. */
INTERNAL void journal_notice_truncation(journal *log);

/* Returns once all that was appended is on the disk. Call it without the lock. */
INTERNAL zset_status journal_sync(journal *log);

/* No other sync runs between these two, which are called without the lock. The second syncs the
 * folder if it needs that, and only then counts the records up to `synced` as safe. If that fails,
 * the next sync tries again. */
INTERNAL void journal_begin_sync(journal *log);
INTERNAL zset_status journal_end_sync(journal *log, uint64_t synced);

/* ---- A record, with the lock held. Its changes are put in `body`. ---- */

INTERNAL void record_begin(journal *log);

INLINE uint64_t record_size(const journal *log) {
    return log->body.offset + log->body.used - journal_offset(log, log->end) - RECORD_HEAD_SIZE;
}

/* If that fails, or instead of it, the file is left without the record. */
INTERNAL zset_status record_append(journal *log);
INTERNAL void record_abandon(journal *log);

/* A whole record of only the expiry that is waiting, if one is. */
INTERNAL zset_status record_append_expiry(journal *log);

/* Cuts the record just appended down to `size` bytes of changes, as the rest were not applied. */
INTERNAL void record_shorten(journal *log, uint64_t size);

/* ---- changes.c ---- */

INTERNAL void log_expiry(journal *log, double time);
INTERNAL void log_member_removal(journal *log, zset_member member);

/* `set` supplies only its options. */
INTERNAL void log_change(journal *log, const zset *set, const set_change *what);

/* For entries that are still in the set. */
INTERNAL void log_removal(journal *log, const zset *set, size_t first, size_t count);

/* ---- compaction.c ---- */

INTERNAL bool journal_is_oversize(const journal *log, const set_watch *watch);

/* With the lock held. After it has returned true, it does not until the next compaction has ended.
 */
INTERNAL bool journal_claim_compaction(journal *log, const set_watch *watch);

/* Replaces the file with a new snapshot, beside the set's writes. One thread at a time may call it.
 * A failure leaves the old file in use. */
INTERNAL zset_status journal_compact(journal *log, set_watch *watch, const zset *set);

#endif
