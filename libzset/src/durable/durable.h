/* What the public calls need of a set that has a file, or is being saved. */
#ifndef ZSET_DURABLE_H
#define ZSET_DURABLE_H

#include "worker.h"

INLINE journal *journal_of(const zset *set) {
    return set->has_file ? worker_of(set)->log : NULL;
}

/* ---- write.c ---- */

/* Even a write that would change nothing reports a file that can no longer be written. */
INLINE zset_status check_writable(const zset *set) {
    return UNLIKELY(set->has_file) ? journal_check(journal_of(set)) : ZSET_OK;
}

/* A write that may be to a watched set is between these two. The first begins its record, if it has
 * a journal. The second syncs if need be, and returns `status` or else the sync's. */
INTERNAL zset_status begin_write(zset *set);
INTERNAL zset_status end_write(zset *set, zset_status status);

/* Between those, a batch logs its changes and passes their `status` here, which appends them or,
 * after a failure, drops them. It then applies them, and passes that status to undo_logged. */
INTERNAL zset_status append_logged(const zset *set, zset_status status);
INTERNAL zset_status undo_logged(const zset *set, zset_status status);

INTERNAL zset_status watched_apply(zset *set, const set_change *what);

/* Logs a change, if the set has a file, and then applies it. */
INLINE zset_status commit_change(zset *set, const set_change *what) {
    return UNLIKELY(set->is_watched) ? watched_apply(set, what) : set_apply(set, what);
}

/* The same for removing `count` entries from `first` on, with indexes `step` apart. */
INTERNAL zset_status commit_removal(zset *set, size_t first, size_t count, size_t step);

/* Before members expire by the set's time. It does not wait. */
INLINE void note_expiry(const zset *set) {
    if (set->has_file) journal_of(set)->expired_at = set->records->time;
}

/* ---- open.c ---- */

typedef struct {
    zset_options options; /* in this version's struct */
    uint32_t flags;
    const double *now;
    bool as_jobs;
} open_request;

INTERNAL zset_status durable_open(const char *path, const open_request *request, zset **set);

/* Waits for a watched set's saves, and closes any file. */
INTERNAL zset_status watched_close(zset *set);

/* ---- options.c ---- */

enum { GIVEN_FLAGS = (ZSET_GIVEN_PAYLOADS << 1) - ZSET_GIVEN_SCORES };

typedef struct {
    bool has_expired, has_changed;
} reconciled;

/* Checks the options that were given against a file's set, expires what is due, and makes the
 * changes of options that are allowed, which replaces the set. */
INTERNAL zset_status reconcile_options(zset **set, const open_request *request, reconciled *result);

/* Checks them for a file that is new. */
INTERNAL zset_status expect_whole_options(const open_request *request);

#endif
