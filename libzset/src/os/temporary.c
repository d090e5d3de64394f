#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* O_TMPFILE */
#endif
#include "temporary.h"

#include <dirent.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "random.h"

/* ---- Names ---- */

#define TEMPORARY_PREFIX ".zset-save-"
#define TEMPORARY_SUFFIX ".tmp"
enum { TEMPORARY_DIGITS = 16 };

/* Names are never used twice, so removing an orphan by name cannot hit a newer file. */
static zset_status choose_temporary_name(temporary_file *temporary, const char *target) {
    uint64_t unique;
    char name[sizeof TEMPORARY_PREFIX TEMPORARY_SUFFIX + TEMPORARY_DIGITS];
    TRY(random_from_system(&unique, sizeof unique));
    (void)snprintf(name, sizeof name, TEMPORARY_PREFIX "%016" PRIx64 TEMPORARY_SUFFIX, unique);
    return path_beside(temporary->path, target, name);
}

static bool is_temporary_name(const char *name) {
    size_t prefix = strlen(TEMPORARY_PREFIX);
    return strncmp(name, TEMPORARY_PREFIX, prefix) == 0 &&
           strspn(name + prefix, "0123456789abcdef") == TEMPORARY_DIGITS &&
           strcmp(name + prefix + TEMPORARY_DIGITS, TEMPORARY_SUFFIX) == 0;
}

static void unlink_temporary(temporary_file *temporary) {
    int error = errno;
    if (temporary->linked) unlink(temporary->path);
    temporary->linked = false;
    errno = error;
}

/* ---- Locking and renaming, which differ between systems ---- */

#ifdef _WIN32
#include <time.h>
#include <windows.h>

/* An open file cannot be removed, which serves as the lock. */
static bool lock_temporary(const temporary_file *temporary) {
    (void)temporary;
    return true;
}

/* A live file is closed for the moment of its rename, so a recent one is spared. */
static void remove_if_orphan(const char *path) {
    enum { GRACE_SECONDS = 600 };
    struct stat status;
    if (stat(path, &status) == 0 && time(NULL) - status.st_mtime > GRACE_SECONDS) unlink(path);
}

INTERNAL zset_status temporary_commit(temporary_file *temporary, const char *target) {
    file_close(temporary->file);
    temporary->file = -1;
    if (!MoveFileExA(temporary->path, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
        return fail_with(EACCES);
    temporary->linked = false;
    return ZSET_OK;
}
#else
#include <sys/file.h>

/* False if another save took the file for an orphan between its creation and this lock. On a file
 * system without locks it stays unlocked, and no save can lock it to remove it either. */
static bool lock_temporary(const temporary_file *temporary) {
    struct stat status;
    if (flock(temporary->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    return !temporary->linked || lstat(temporary->path, &status) == 0 || errno != ENOENT;
}

static void remove_if_orphan(const char *path) {
    int file = open(path, O_RDONLY | O_NOFOLLOW | OPEN_FLAGS);
    if (file < 0) return;
    if (flock(file, LOCK_SH | LOCK_NB) == 0) unlink(path);
    file_close(file);
}

/* A link cannot replace a file, so an anonymous one is linked and then renamed. Signals wait
 * meanwhile, so that SIGTERM cannot leave the link behind. SIGKILL can, and so can a signal that
 * another thread receives: then it is an orphan. */
static zset_status link_and_rename(temporary_file *temporary, const char *target) {
    sigset_t all, previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous); /* on Linux, this thread's mask alone */

    char source[sizeof "/proc/self/fd/2147483647"];
    (void)snprintf(source, sizeof source, "/proc/self/fd/%d", temporary->file);
    temporary->linked = linkat(AT_FDCWD, source, AT_FDCWD, temporary->path, AT_SYMLINK_FOLLOW) == 0;
    temporary->link_failed = !temporary->linked;
    bool renamed = temporary->linked && rename(temporary->path, target) == 0;
    if (renamed) temporary->linked = false;
    unlink_temporary(temporary);

    int error = errno; /* a handler may run next */
    sigprocmask(SIG_SETMASK, &previous, NULL);
    if (!renamed) return fail_with(error);
    /* The link count is the file's own metadata, and has changed since its sync. */
    return file_sync(temporary->file);
}

static zset_status rename_temporary(temporary_file *temporary, const char *target) {
    if (!temporary->linked) return link_and_rename(temporary, target);
    if (rename(temporary->path, target) != 0) return ZSET_SYSTEM;
    temporary->linked = false;
    return ZSET_OK;
}

INTERNAL zset_status temporary_commit(temporary_file *temporary, const char *target) {
    char path[PATH_MAX];
    TRY(path_beside(path, target, "."));
    int folder = open(path, O_RDONLY | OPEN_FLAGS);
    if (folder < 0) return ZSET_SYSTEM;
    zset_status status = rename_temporary(temporary, target);
    /* EINVAL is a file system on which folders need no syncing. */
    if (status == ZSET_OK && file_sync(folder) != ZSET_OK && errno != EINVAL) status = ZSET_SYSTEM;
    file_close(folder);
    return status;
}
#endif

/* ---- Opening and closing ---- */

static int open_anonymous(const char *target, mode_t mode) {
#ifdef O_TMPFILE
    char folder[PATH_MAX];
    if (path_beside(folder, target, ".") == ZSET_OK)
        return open(folder, O_TMPFILE | O_WRONLY | OPEN_FLAGS, mode);
#endif
    (void)target, (void)mode;
    return -1;
}

INTERNAL zset_status temporary_open(temporary_file *temporary, const char *target, bool anonymous,
                                    mode_t mode) {
    enum { MAX_ATTEMPTS = 100 };
    temporary->link_failed = false;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        TRY(choose_temporary_name(temporary, target));
        temporary->file = anonymous ? open_anonymous(target, mode) : -1;
        temporary->linked = temporary->file < 0;
        if (temporary->linked)
            temporary->file = open(temporary->path, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, mode);
        if (temporary->file < 0) return ZSET_SYSTEM;
        if (lock_temporary(temporary)) return ZSET_OK;
        temporary_close(temporary);
    }
    return ZSET_SYSTEM;
}

INTERNAL void temporary_close(temporary_file *temporary) {
    if (temporary->file >= 0) file_close(temporary->file);
    unlink_temporary(temporary);
}

/* ---- Orphans ---- */

/* Listing a folder takes time in proportion to its size, so filling one with n snapshots would take
 * O(n * n). A large one is listed with a probability that keeps the mean cost of a save constant.
 */
static bool is_due_for_listing(const char *folder) {
    enum { ALWAYS_LISTED_BYTES = 16 << 10 }; /* about 500 names */
    struct stat status;
    uint64_t draw;
    if (stat(folder, &status) != 0) return false;
    return status.st_size <= ALWAYS_LISTED_BYTES ||
           (random_from_system(&draw, sizeof draw) == ZSET_OK &&
            draw % (uint64_t)status.st_size < ALWAYS_LISTED_BYTES);
}

INTERNAL void temporary_remove_orphans(const char *target) {
    char path[PATH_MAX];
    if (path_beside(path, target, ".") != ZSET_OK || !is_due_for_listing(path)) return;
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_temporary_name(entry->d_name) && path_beside(path, target, entry->d_name) == ZSET_OK)
            remove_if_orphan(path);
    closedir(folder);
}
