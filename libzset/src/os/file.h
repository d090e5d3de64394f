/* Files, as snapshots and journals need them. A failure is ZSET_SYSTEM, with errno set. */
#ifndef ZSET_FILE_H
#define ZSET_FILE_H

#include "system.h"

INLINE zset_status fail_as(zset_status status, int error) {
    errno = error;
    return status;
}

INLINE zset_status fail_with(int error) {
    return fail_as(ZSET_SYSTEM, error);
}

INLINE zset_status status_of_call(int result) {
    return result == 0 ? ZSET_OK : ZSET_SYSTEM;
}

INLINE zset_status expect_regular(const struct stat *about) {
    return S_ISREG(about->st_mode) ? ZSET_OK : fail_with(S_ISDIR(about->st_mode) ? EISDIR : EINVAL);
}

/* Opens a regular file. */
INTERNAL zset_status file_open(const char *path, int flags, int *file);

/* Both keep errno. Closing alone would leave a lock with any child that has inherited the file. */
INTERNAL void file_close(int file);
INTERNAL void file_unlock_and_close(int file);

INTERNAL zset_status file_size(int file, uint64_t *size);

/* Reads `*size` bytes, or fewer if the file ends, and sets `size` to how many. */
INTERNAL zset_status file_read(int file, uint64_t offset, void *buffer, size_t *size);

/* These two move `offset` past what they write, even if they then fail. */
INTERNAL zset_status file_write(int file, uint64_t *offset, const void *bytes, size_t size);
INTERNAL zset_status file_copy(int file, uint64_t *offset, int from, uint64_t start, uint64_t end);

INTERNAL zset_status file_truncate(int file, uint64_t size);
INTERNAL zset_status file_sync(int file, sync_kind kind);
INTERNAL zset_status file_sync_name(int file, const char *path);

/* ---- file_replace.c ---- */

/* Whether a rename could put another file in this one's place. A bind-mounted one is
 * ZSET_MOUNT_POINT. */
INTERNAL zset_status file_expect_replaceable(const char *path);

/* Has `produce` write a new file that takes the place of `path` once it is safely on the disk. */
typedef zset_status (*file_producer)(int file, void *source);
INTERNAL zset_status file_replace(const char *path, file_producer produce, void *source);

#endif
