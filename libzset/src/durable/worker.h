/* What a watched set has besides its entries: its saves, the thread that runs them in turn, and any
 * journal. A compaction is a save to the set's own path.
 *
 * The thread lasts only while there are saves to run. A set without a file has a worker from
 * zset_begin_save until its first write after that. */
#ifndef ZSET_WORKER_H
#define ZSET_WORKER_H

#include "journal.h"

typedef struct {
    set_watch watch; /* first, so that the set's pointer to it finds the worker */
    const zset *set;
    journal *log; /* or NULL */
    bool syncs_writes;
    fork_hook hook;
    thread_task task;

    /* Under the process's lock. */
    zset_save_job *saves; /* the first is running */
    atomic_bool is_running;
} worker;

INLINE worker *worker_of(const zset *set) {
    return (worker *)set->pool.memory.allocator;
}

/* If it succeeds, it takes over `log`, which may be NULL. */
INTERNAL zset_status worker_attach(zset *set, journal *log);

/* It first waits for the saves. It frees the journal, and writes nothing to it. */
INTERNAL void worker_detach(zset *set);

INTERNAL void worker_wait(const worker *owner);

/* `job` may be NULL. */
INTERNAL zset_status worker_begin_save(const zset *set, const char *path, zset_save_job **job);

/* Whether that is the set's own file. */
INTERNAL bool worker_owns_path(const worker *owner, const char *path);

/* For a compaction that has been claimed. Call it without the journal's lock. */
INTERNAL void worker_begin_compaction(worker *owner);
INTERNAL void worker_compact_if_due(worker *owner);

#endif
