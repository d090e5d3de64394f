#include "worker.h"

struct zset_save_job {
    /* Under the process's lock. The worker has a reference until the save is done. */
    zset_save_job *next;
    size_t references;
    bool is_done;
    zset_status status;
    int error;

    pending_snapshot *snapshot; /* NULL for a compaction, which takes its own when its turn comes */
    char path[];
};

/* ---- Jobs ---- */

static size_t size_of_job(const char *path) {
    return sizeof(zset_save_job) + strlen(path) + 1;
}

static zset_save_job *new_job(const char *path) {
    zset_save_job *job = private_allocate(size_of_job(path));
    if (!job) return NULL;
    *job = (zset_save_job){.references = 1};
    memcpy(job->path, path, strlen(path) + 1);
    return job;
}

static void drop_job(zset_save_job *job) {
    if (!--job->references) private_release(job, size_of_job(job->path));
}

static void drop_snapshot(pending_snapshot *snapshot) {
    if (snapshot) capture_end(&snapshot->entries);
    private_release(snapshot, sizeof *snapshot);
}

static void finish_first_job(worker *owner, zset_status status, int error) {
    zset_save_job *job = owner->saves;
    owner->saves = job->next;
    job->is_done = true;
    job->status = status;
    job->error = error;
    drop_job(job);
}

int32_t zset_save_done(const zset_save_job *job) {
    process_lock();
    bool is_done = job->is_done;
    process_unlock();
    return is_done;
}

zset_status zset_save_wait(const zset_save_job *job) {
    process_lock();
    while (!job->is_done) process_wait();
    process_unlock();
    return job->status == ZSET_OK ? ZSET_OK : fail_as(job->status, job->error);
}

void zset_save_release(zset_save_job *job) {
    if (!job) return;
    process_lock();
    drop_job(job);
    process_unlock();
}

/* ---- The thread ---- */

static zset_status produce_pending(int file, void *snapshot) {
    return snapshot_write_pending(file, snapshot);
}

static zset_status run_save(worker *owner, const zset_save_job *job) {
    if (job->snapshot) {
        zset_status status = file_replace(job->path, produce_pending, job->snapshot);
        drop_snapshot(job->snapshot);
        return status;
    }
    zset_status status = journal_compact(owner->log, &owner->watch, owner->set);
    int error = errno;
    worker_compact_if_due(owner); /* as it is if much was removed meanwhile */
    return fail_as(status, error);
}

static void run_saves(void *context) {
    worker *owner = context;
    for (const zset_save_job *job; (job = owner->saves);) {
        process_unlock();
        zset_status status = run_save(owner, job);
        int error = errno;
        process_lock();
        finish_first_job(owner, status, error);
        process_broadcast();
    }
    owner->is_running = false;
}

/* Unlinks the job that is waiting for its turn at a path, if there is one. */
static zset_save_job *take_waiting_job(worker *owner, const zset_save_job *like) {
    for (zset_save_job *before = owner->saves, *job; before && (job = before->next); before = job) {
        if (strcmp(job->path, like->path) != 0 || !job->snapshot != !like->snapshot) continue;
        before->next = job->next;
        return job;
    }
    return NULL;
}

/* A waiting job to the same path takes over this one's snapshot, and its place at the end. So
 * however fast saves are begun, a write has at most two captures for each path to keep up. */
static void enqueue(worker *owner, zset_save_job *fresh, zset_save_job **result) {
    pending_snapshot *superseded = NULL;
    process_lock();
    zset_save_job *job = take_waiting_job(owner, fresh);
    if (job) {
        superseded = job->snapshot;
        job->snapshot = fresh->snapshot;
        job->next = NULL;
        drop_job(fresh);
    } else {
        job = fresh;
    }
    zset_save_job **last = &owner->saves;
    while (*last) last = &(*last)->next;
    *last = job;
    if (result) (*result = job)->references++;

    if (!atomic_exchange(&owner->is_running, true) && !thread_start(&owner->task)) run_saves(owner);
    process_unlock();
    drop_snapshot(superseded);
}

/* ---- Beginning a save ---- */

INTERNAL bool worker_owns_path(const worker *owner, const char *path) {
    char resolved[PATH_MAX];
    /* If the file was deleted, a plain save in its place would seem to mend the set. */
    return owner->log &&
           (system_absolute_path(path, true, resolved) == 0 ||
            system_absolute_path(path, false, resolved) == 0) &&
           strcmp(resolved, owner->log->path) == 0;
}

static zset_status capture_for(zset_save_job *job, worker *owner) {
    job->snapshot = private_allocate(sizeof *job->snapshot);
    if (!job->snapshot) return ZSET_NO_MEMORY;
    zset_status status = snapshot_begin(job->snapshot, &owner->watch, owner->set, NULL);
    if (status != ZSET_OK) private_release(job->snapshot, sizeof *job->snapshot);
    return status;
}

INTERNAL zset_status worker_begin_save(const zset *set, const char *path, zset_save_job **job) {
    worker *owner = worker_of(set);
    char absolute[PATH_MAX];
    bool compacts = worker_owns_path(owner, path);
    TRY(status_of_call(system_absolute_path(path, false, absolute)));
    zset_save_job *fresh = new_job(compacts ? owner->log->path : absolute);
    if (!fresh) return ZSET_NO_MEMORY;
    zset_status status = compacts ? ZSET_OK : capture_for(fresh, owner);
    if (status == ZSET_OK)
        enqueue(owner, fresh, job);
    else
        drop_job(fresh);
    return status;
}

INTERNAL void worker_begin_compaction(worker *owner) {
    journal *log = owner->log;
    zset_save_job *job = new_job(log->path);
    if (job) {
        enqueue(owner, job, NULL);
        return;
    }
    mutex_lock(&log->lock);
    log->compact_from = 0;
    mutex_unlock(&log->lock);
}

INTERNAL void worker_compact_if_due(worker *owner) {
    if (owner->log->is_forked) return;
    mutex_lock(&owner->log->lock);
    bool is_due = journal_claim_compaction(owner->log, &owner->watch);
    mutex_unlock(&owner->log->lock);
    if (is_due) worker_begin_compaction(owner);
}

/* ---- A worker's life ---- */

/* The snapshots are left to leak, as the lost thread may have been halfway through freeing one. */
static void reset_after_fork(void *context) {
    worker *owner = context;
    while (owner->saves) finish_first_job(owner, ZSET_FORKED, EWOULDBLOCK);
    owner->is_running = false;
    watch_reset_after_fork(&owner->watch);
    if (owner->log) journal_reset_after_fork(owner->log);
}

INTERNAL zset_status worker_attach(zset *set, journal *log) {
    worker *owner = private_allocate(sizeof *owner);
    if (!owner) return ZSET_NO_MEMORY;
    *owner = (worker){.set = set,
                      .log = log,
                      .hook = {.reset = reset_after_fork, .context = owner},
                      .task = {run_saves, owner}};
    watch_attach(&owner->watch, set);
    if (fork_hook_add(&owner->hook)) return ZSET_OK;
    watch_detach(set);
    private_release(owner, sizeof *owner);
    return ZSET_NO_MEMORY;
}

INTERNAL void worker_wait(const worker *owner) {
    process_lock();
    while (owner->is_running) process_wait();
    process_unlock();
}

INTERNAL void worker_detach(zset *set) {
    worker *owner = worker_of(set);
    int error = errno;
    worker_wait(owner);
    thread_join_finished();
    fork_hook_remove(&owner->hook);
    if (owner->log) journal_free(owner->log);
    watch_detach(set);
    private_release(owner, sizeof *owner);
    errno = error;
}
