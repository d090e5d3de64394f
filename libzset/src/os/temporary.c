#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* O_TMPFILE */
#endif
#include "temporary.h"

#include <stdio.h>
#include <unistd.h>

#include "permissions.h"
#include "random.h"
#include "temporary_name.h"

static void unlink_temporary(temporary_file *temporary) {
    int error = errno;
    if (temporary->linked) system_unlink(temporary->path);
    temporary->linked = false;
    errno = error;
}

/* ---- Renaming ---- */

INTERNAL zset_status temporary_rename(temporary_file *temporary, const char *target, int *old,
                                      lock_kind kind) {
    TRY(file_rename_over(temporary->path, target, old, kind));
    temporary->linked = false;
    return ZSET_OK;
}

#ifdef __linux__
#include <signal.h>

/* A link cannot replace a file, so an anonymous one is linked and then renamed. Signals wait
 * meanwhile, so that SIGTERM cannot leave the link behind. SIGKILL can, and so can a signal that
 * another thread receives: then it is an orphan. */
static zset_status link_and_rename(temporary_file *temporary, const char *target, int *old,
                                   lock_kind kind) {
    sigset_t all, previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous); /* on Linux, this thread's mask alone */

    char source[sizeof "/proc/self/fd/2147483647"];
    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", temporary->file);
    temporary->linked = linkat(AT_FDCWD, source, AT_FDCWD, temporary->path, AT_SYMLINK_FOLLOW) == 0;
    temporary->link_failed = !temporary->linked;
    zset_status status =
        temporary->linked ? temporary_rename(temporary, target, old, kind) : ZSET_SYSTEM;
    unlink_temporary(temporary);

    int error = errno; /* a handler may run next */
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return fail_as(status, error);
}
#else
#define link_and_rename temporary_rename /* never called */
#endif

/* The lock keeps a durable set from opening the old file just before it goes. */
static zset_status rename_unless_locked(temporary_file *temporary, const char *target) {
    int old = -1;
    if (file_open_locked(target, O_RDONLY, LOCK_SHARED, &old) == ZSET_LOCKED) return ZSET_LOCKED;
    zset_status status = temporary->linked ? temporary_rename(temporary, target, &old, LOCK_SHARED)
                                           : link_and_rename(temporary, target, &old, LOCK_SHARED);
    if (old >= 0) file_unlock_and_close(old);
    return status;
}

INTERNAL zset_status temporary_commit(temporary_file *temporary, const char *target) {
    bool was_anonymous = !temporary->linked;
    TRY(rename_unless_locked(temporary, target));
    system_lock(temporary->file, LOCK_NONE);
    /* The link count is the file's own metadata, and has changed since its sync. */
    if (was_anonymous) TRY(file_sync(temporary->file, SYNC_ALL));
    return file_sync_name(temporary->file, target);
}

/* ---- Opening and closing ---- */

static int open_anonymous(const char *target, mode_t mode) {
#ifdef __linux__
    char folder[PATH_MAX];
    if (path_beside(folder, target, ".") == ZSET_OK)
        return system_open(folder, O_TMPFILE | O_RDWR, mode);
#endif
    (void)target, (void)mode;
    return -1;
}

static zset_status open_named(temporary_file *temporary, mode_t mode) {
    temporary->file = system_open(temporary->path, O_RDWR | O_CREAT | O_EXCL, mode);
    temporary->linked = temporary->file >= 0;
    return temporary->linked ? ZSET_OK : ZSET_SYSTEM;
}

/* False if another save took the file for an orphan between its creation and this lock. On a file
 * system without locks it stays unlocked, and no save can lock it to remove it either. */
static bool lock_temporary(const temporary_file *temporary) {
    if (system_lock(temporary->file, LOCK_SHARED) != 0 && errno == EWOULDBLOCK) return false;
    return !temporary->linked || system_exists(temporary->path) || errno != ENOENT;
}

static zset_status open_for_save(temporary_file *temporary, const char *target, bool anonymous,
                                 mode_t mode) {
    enum { MAX_ATTEMPTS = 100 };
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        TRY(temporary_name_for_save(temporary->path, target));
        temporary->file = anonymous ? open_anonymous(target, mode) : -1;
        if (temporary->file < 0) TRY(open_named(temporary, mode));
        if (lock_temporary(temporary)) return ZSET_OK;
        temporary_close(temporary);
    }
    return ZSET_SYSTEM;
}

static zset_status open_for_compaction(temporary_file *temporary, const char *target, mode_t mode) {
    temporary_remove_compaction(target);
    TRY(temporary_name_for_compaction(temporary->path, target));
    TRY(open_named(temporary, mode));
    return status_of_call(system_lock(temporary->file, LOCK_EXCLUSIVE));
}

static zset_status open_with_mode(temporary_file *temporary, temporary_kind kind,
                                  const char *target, const struct stat *old, mode_t mode) {
    temporary->file = -1;
    temporary->linked = temporary->link_failed = false;
    zset_status status = kind == TEMPORARY_FOR_COMPACTION
                             ? open_for_compaction(temporary, target, mode)
                             : open_for_save(temporary, target, kind == TEMPORARY_ANONYMOUS, mode);
    if (status == ZSET_OK && old) status = permissions_copy(temporary->file, target, old);
    if (status != ZSET_OK) temporary_close(temporary);
    return status;
}

/* The new file starts private, so that nobody opens it before it has the old one's permissions.
 * Where chmod is forbidden, it can get the old mode only by being created with it. */
INTERNAL zset_status temporary_open(temporary_file *temporary, temporary_kind kind,
                                    const char *target, const struct stat *old) {
    if (open_with_mode(temporary, kind, target, old, old ? 0600 : 0666) == ZSET_OK) return ZSET_OK;
    bool forbidden = errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == ENOSYS;
    return old && forbidden ? open_with_mode(temporary, kind, target, old, old->st_mode & 0777)
                            : ZSET_SYSTEM;
}

INTERNAL void temporary_close(temporary_file *temporary) {
    unlink_temporary(temporary);
    int file = temporary->file;
    temporary->file = -1; /* first, or the child of a fork could close the number's next file */
    if (file >= 0) file_unlock_and_close(file);
}

/* ---- Orphans ---- */

#ifndef O_NOFOLLOW
#define O_NOFOLLOW 0
#endif

/* On NFS, an exclusive lock needs a file that is open for writing. */
static void remove_if_orphan(const char *name, const void *target) {
    char path[PATH_MAX];
    if (!temporary_name_is_for_save(name) || path_beside(path, target, name) != ZSET_OK) return;
    int file = system_open(path, O_RDWR | O_NOFOLLOW, 0);
    if (file < 0) return;
    if (system_lock(file, LOCK_EXCLUSIVE) == 0) system_unlink(path);
    file_unlock_and_close(file);
}

/* Listing a folder takes time in proportion to its size, so filling one with n snapshots would take
 * O(n * n). A large one is listed with a probability that keeps the mean cost of a save constant.
 */
static bool is_due_for_listing(const char *folder) {
    enum { ALWAYS_LISTED_BYTES = 16 << 10 }; /* about 500 names */
    struct stat status;
    uint64_t draw;
    if (system_stat(folder, &status) != 0) return false;
    return status.st_size <= ALWAYS_LISTED_BYTES ||
           (random_from_system(&draw, sizeof draw) == ZSET_OK &&
            draw % (uint64_t)status.st_size < ALWAYS_LISTED_BYTES);
}

INTERNAL void temporary_remove_orphans(const char *target) {
    char folder[PATH_MAX];
    if (path_beside(folder, target, ".") == ZSET_OK && is_due_for_listing(folder))
        system_list(folder, SAVE_PREFIX, remove_if_orphan, target);
}

INTERNAL void temporary_remove_compaction(const char *target) {
    char path[PATH_MAX];
    if (temporary_name_for_compaction(path, target) == ZSET_OK) system_unlink(path);
}
