/* Files, as snapshots need them. A failure is ZSET_SYSTEM, with errno set. */
#ifndef ZSET_FILE_H
#define ZSET_FILE_H

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "../util/base.h"

#ifdef _WIN32
#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#else
#define OPEN_FLAGS (O_CLOEXEC | O_NONBLOCK) /* a FIFO must not hang the host */
#endif

INLINE zset_status fail_with(int error) {
    errno = error;
    return ZSET_SYSTEM;
}

INLINE zset_status expect_regular(const struct stat *about) {
    return S_ISREG(about->st_mode) ? ZSET_OK : fail_with(S_ISDIR(about->st_mode) ? EISDIR : EINVAL);
}

/* Reads `*size` bytes, or fewer if the file ends, and sets `size` to how many. */
INTERNAL zset_status file_read(int file, void *buffer, size_t *size);
INTERNAL zset_status file_write(int file, const void *bytes, size_t size);
INTERNAL zset_status file_sync(int file);

INTERNAL zset_status file_open(const char *path, int *file, uint64_t *size);

/* Keeps errno. */
INTERNAL void file_close(int file);

/* Has `produce` write a new file that takes the place of `path` once it is safely on the disk.
 * `produce` may be called twice. A bind-mounted `path` is ZSET_MOUNT_POINT. */
typedef zset_status (*file_producer)(int file, const void *source);
INTERNAL zset_status file_replace(const char *path, file_producer produce, const void *source);

#endif
