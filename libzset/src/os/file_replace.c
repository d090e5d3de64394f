/* Replacing a file so that its path always holds the old contents or the new, whole. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* statx */
#endif
#include <unistd.h>

#include "permissions.h"
#include "temporary.h"

typedef struct {
    char target[PATH_MAX];  /* with its links followed */
    const struct stat *old; /* NULL if there is no such file yet */
    file_producer produce;
    const void *source;
    temporary_file temporary;
} replacement;

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static zset_status follow_links(char path[PATH_MAX]) {
#ifdef _WIN32
    (void)path;
    return ZSET_OK;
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
#ifdef STATX_ATTR_MOUNT_ROOT
    struct statx status;
    if (statx(AT_FDCWD, path, 0, 0, &status) == 0 && status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return fail_with(EBUSY);
#endif
    (void)path;
    return ZSET_OK;
}

static zset_status open_with_mode(replacement *job, bool anonymous, mode_t mode) {
    TRY(temporary_open(&job->temporary, job->target, anonymous, mode));
    if (!job->old || permissions_copy(job->temporary.file, job->target, job->old) == ZSET_OK)
        return ZSET_OK;
    temporary_close(&job->temporary);
    return ZSET_SYSTEM;
}

/* The new file starts private, so that nobody opens it before it has the old one's permissions.
 * Where chmod is forbidden, it can get the old mode only by being created with it. */
static zset_status open_replacement(replacement *job, bool anonymous) {
    if (!job->old) return open_with_mode(job, anonymous, 0666);
    if (open_with_mode(job, anonymous, 0600) == ZSET_OK) return ZSET_OK;
    bool forbidden = errno == EPERM || errno == EACCES || errno == ENOTSUP || errno == ENOSYS;
    return forbidden ? open_with_mode(job, anonymous, job->old->st_mode & 0777) : ZSET_SYSTEM;
}

static zset_status write_and_commit(replacement *job, bool anonymous) {
    TRY(open_replacement(job, anonymous));
    zset_status status = job->produce(job->temporary.file, job->source);
    if (status == ZSET_OK) status = file_sync(job->temporary.file);
    if (status == ZSET_OK) status = temporary_commit(&job->temporary, job->target);
    temporary_close(&job->temporary);
    return status;
}

static zset_status replace_target(replacement *job) {
    if (job->old) {
        TRY(expect_regular(job->old));
        TRY(permissions_allow_write(job->target));
        TRY(expect_no_mount_point(job->target));
    }
    temporary_remove_orphans(job->target); /* first, as they may be what fills the disk */
    zset_status status = write_and_commit(job, true);
    /* Linking needs /proc, and a file system with hard links. */
    return job->temporary.link_failed ? write_and_commit(job, false) : status;
}

INTERNAL zset_status file_replace(const char *path, file_producer produce, const void *source) {
    /* The system follows the links first, so that one which it forbids stays forbidden. */
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return ZSET_SYSTEM;

    replacement job = {.old = exists ? &old : NULL, .produce = produce, .source = source};
    TRY(path_copy(job.target, path));
    TRY(follow_links(job.target));
    zset_status status = replace_target(&job);
    return status == ZSET_SYSTEM && errno == EBUSY && exists ? ZSET_MOUNT_POINT : status;
}
