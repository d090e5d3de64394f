/* Replacing a file so that its path always holds the old contents or the new, whole. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* statx */
#endif
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "permissions.h"
#include "temporary.h"

typedef struct {
    char target[PATH_MAX];  /* with its links followed */
    const struct stat *old; /* NULL if there is no such file yet */
} replacement;

/* Unlike realpath, on POSIX this also follows a link to a file that does not exist yet. */
static zset_status follow_links(char path[PATH_MAX]) {
#ifdef _WIN32
    return system_exists(path) ? status_of_call(system_absolute_path(path, true, path)) : ZSET_OK;
#else
    enum { MAX_LINKS = 40 };
    for (int followed = 0; followed < MAX_LINKS; followed++) {
        char link[PATH_MAX];
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0) return ZSET_OK;
        link[length] = '\0';
        TRY(link[0] == '/' ? path_copy(path, link) : path_beside(path, path, link));
    }
    return fail_with(ELOOP);
#endif
}

/* Renaming onto a mount point fails with EBUSY. Where the system can tell sooner, that also saves
 * the writing, and an error about a folder that is read-only. */
static zset_status expect_no_mount_point(const char *path) {
#if defined(SYS_statx) && defined(STATX_ATTR_MOUNT_ROOT) /* older C libraries have no wrapper */
    struct statx status;
    if (syscall(SYS_statx, AT_FDCWD, path, 0, 0, &status) == 0 &&
        status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return fail_as(ZSET_MOUNT_POINT, EBUSY);
#endif
    (void)path;
    return ZSET_OK;
}

INTERNAL zset_status file_expect_replaceable(const char *path) {
    char folder[PATH_MAX];
    TRY(permissions_allow_write(path));
    TRY(expect_no_mount_point(path));
    TRY(path_beside(folder, path, "."));
    return permissions_allow_write(folder);
}

static zset_status copy_temporary(int file, void *source) {
    const temporary_file *from = source;
    uint64_t size, offset = 0;
    TRY(file_size(from->file, &size));
    return file_copy(file, &offset, from->file, 0, size);
}

static zset_status write_and_commit(const replacement *job, temporary_kind kind,
                                    file_producer produce, void *source) {
    temporary_file temporary;
    TRY(temporary_open(&temporary, kind, job->target, job->old));
    zset_status status = produce(temporary.file, source);
    if (status == ZSET_OK) status = file_sync(temporary.file, SYNC_ALL);
    if (status == ZSET_OK) status = temporary_commit(&temporary, job->target);
    /* Linking needs /proc, and a file system with hard links. */
    if (temporary.link_failed)
        status = write_and_commit(job, TEMPORARY_NAMED, copy_temporary, &temporary);
    temporary_close(&temporary);
    return status;
}

INTERNAL zset_status file_replace(const char *path, file_producer produce, void *source) {
    /* The system follows the links first, so that one which it forbids stays forbidden. */
    struct stat old;
    bool exists = system_stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return ZSET_SYSTEM;

    replacement job = {.old = exists ? &old : NULL};
    TRY(path_copy(job.target, path));
    TRY(follow_links(job.target));
    if (exists) {
        TRY(expect_regular(&old));
        TRY(file_expect_replaceable(job.target));
        TRY(file_expect_no_writer(job.target));
    }
    temporary_remove_orphans(job.target); /* first, as they may be what fills the disk */
    zset_status status = write_and_commit(&job, TEMPORARY_ANONYMOUS, produce, source);
    return status == ZSET_SYSTEM && errno == EBUSY && exists ? ZSET_MOUNT_POINT : status;
}
