#include "lock.h"

#include "temporary_name.h"
#include "thread.h"

enum { LOCK_ATTEMPTS = 1000, RETRY_MICROSECONDS = 1000 };

static zset_status lock_what_is_at(const char *path, int flags, lock_kind kind, int *file) {
    for (int attempt = 0, opened; attempt < LOCK_ATTEMPTS; attempt++) {
        TRY(file_open(path, flags, &opened));
        bool locked = system_lock(opened, kind) == 0;
        /* A rename may have replaced the file since it was opened, and so freed its lock. */
        if (locked && system_is_at(opened, path)) {
            *file = opened;
            return ZSET_OK;
        }
        bool only_shared = !locked && errno == EWOULDBLOCK && system_lock(opened, LOCK_SHARED) == 0;
        file_unlock_and_close(opened);
        if (only_shared)
            thread_sleep(RETRY_MICROSECONDS);
        else if (!locked || errno != ENOENT)
            return errno == EWOULDBLOCK ? ZSET_LOCKED : ZSET_SYSTEM;
    }
    return fail_as(ZSET_LOCKED, EWOULDBLOCK);
}

INTERNAL zset_status file_expect_no_writer(const char *path) {
    int file;
    zset_status status = file_open_locked(path, O_RDONLY, LOCK_SHARED, &file);
    if (status == ZSET_OK) file_unlock_and_close(file);
    return status == ZSET_LOCKED ? status : ZSET_OK;
}

#ifndef _WIN32
INTERNAL zset_status file_open_locked(const char *path, int flags, lock_kind kind, int *file) {
    return lock_what_is_at(path, flags, kind, file);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
INTERNAL zset_status file_rename_over(const char *from, const char *target, int *old,
                                      lock_kind kind) {
    (void)old, (void)kind;
    return status_of_call(system_rename(from, target));
}
#else
/* FAT, most network shares and wine cannot replace a file that is open. There a compaction closes
 * the old file, and so lets go of its lock, just before the rename. The lock on its new file stands
 * in meanwhile: whoever has locked the old one looks for that, and gives way. While they have the
 * old one open, the rename cannot take the new one out of their sight. */
static bool is_being_compacted(const char *path) {
    char target[PATH_MAX], next[PATH_MAX];
    int file;
    if (system_absolute_path(path, true, target) != 0 ||
        temporary_name_for_compaction(next, target) != ZSET_OK ||
        file_open(next, O_RDONLY, &file) != ZSET_OK)
        return false;
    bool is_locked = system_lock(file, LOCK_SHARED) != 0 && errno == EWOULDBLOCK;
    file_unlock_and_close(file);
    return is_locked;
}

/* Or callers that try again and again would keep the old file open, and so stop the rename. */
static void pause_for_compaction(const char *path) {
    enum { MAX_PAUSES = 50 };
    char next[PATH_MAX];
    if (temporary_name_for_compaction(next, path) != ZSET_OK) return;
    for (int pauses = 0; pauses < MAX_PAUSES && system_exists(next); pauses++)
        thread_sleep(RETRY_MICROSECONDS);
}

INTERNAL zset_status file_open_locked(const char *path, int flags, lock_kind kind, int *file) {
    int opened;
    pause_for_compaction(path);
    TRY(lock_what_is_at(path, flags, kind, &opened));
    if (is_being_compacted(path)) {
        file_unlock_and_close(opened);
        return fail_as(ZSET_LOCKED, EWOULDBLOCK);
    }
    *file = opened;
    return ZSET_OK;
}

/* Readers and virus scanners have a file open for a moment, which is waited out. Windows may sleep
 * for 15 ms at a time, so this takes from 0.1 to 1.5 s to give up. */
static zset_status rename_once_closed(const char *from, const char *target, lock_kind kind) {
    enum { RENAME_ATTEMPTS = 100 };
    for (int attempt = 1; system_rename_over_closed(from, target) != 0; attempt++) {
        if (errno != EACCES || attempt == RENAME_ATTEMPTS) return ZSET_SYSTEM;
        thread_sleep(RETRY_MICROSECONDS);
        if (kind == LOCK_SHARED) TRY(file_expect_no_writer(target));
    }
    return ZSET_OK;
}

/* Others have the lock only until they give way. Another size means another program's file. */
static int lock_again(const char *path, uint64_t expected_size) {
    int file = -1;
    uint64_t size;
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (lock_what_is_at(path, O_RDWR, LOCK_EXCLUSIVE, &file) != ZSET_LOCKED) break;
        thread_sleep(RETRY_MICROSECONDS);
    }
    if (file < 0 || (file_size(file, &size) == ZSET_OK && size == expected_size)) return file;
    file_unlock_and_close(file);
    return -1;
}

INTERNAL zset_status file_rename_over(const char *from, const char *target, int *old,
                                      lock_kind kind) {
    if (system_rename(from, target) == 0) return ZSET_OK;
    uint64_t size = 0;
    if (*old >= 0) {
        TRY(file_size(*old, &size));
        file_unlock_and_close(*old);
        *old = -1;
    }
    zset_status status = rename_once_closed(from, target, kind);
    int error = errno;
    if (status != ZSET_OK && kind == LOCK_EXCLUSIVE) *old = lock_again(target, size);
    return fail_as(status, error);
}
#endif
