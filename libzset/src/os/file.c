#include "file.h"

#include <unistd.h>

enum { MAX_TRANSFER = 1 << 30 };

/* ---- Opening and closing ---- */

INTERNAL zset_status file_open(const char *path, int flags, int *file) {
    struct stat about;
    int opened = system_open(path, flags, 0666);
    if (opened < 0) return ZSET_SYSTEM;
    if (system_fstat(opened, &about) != 0 || expect_regular(&about) != ZSET_OK) {
        file_close(opened);
        return ZSET_SYSTEM;
    }
    *file = opened;
    return ZSET_OK;
}

INTERNAL void file_close(int file) {
    int error = errno;
    close(file);
    errno = error;
}

INTERNAL void file_unlock_and_close(int file) {
    int error = errno;
    system_lock(file, LOCK_NONE);
    close(file);
    errno = error;
}

/* ---- Contents ---- */

INTERNAL zset_status file_size(int file, uint64_t *size) {
    struct stat about;
    TRY(status_of_call(system_fstat(file, &about)));
    *size = (uint64_t)about.st_size;
    return ZSET_OK;
}

INTERNAL zset_status file_read(int file, uint64_t offset, void *buffer, size_t *size) {
    for (size_t done = 0; done < *size;) {
        ptrdiff_t got = system_read(file, (char *)buffer + done, MIN(*size - done, MAX_TRANSFER),
                                    offset + done);
        if (got < 0 && errno != EINTR) return ZSET_SYSTEM;
        if (got == 0) *size = done;
        if (got > 0) done += (size_t)got;
    }
    return ZSET_OK;
}

INTERNAL zset_status file_write(int file, uint64_t *offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ptrdiff_t put =
            system_write(file, (const char *)bytes + done, MIN(size - done, MAX_TRANSFER), *offset);
        if (put < 0 && errno != EINTR) return ZSET_SYSTEM;
        if (put > 0) done += (size_t)put, *offset += (size_t)put;
    }
    return ZSET_OK;
}

INTERNAL zset_status file_copy(int file, uint64_t *offset, int from, uint64_t start, uint64_t end) {
    uint8_t buffer[IF_TINY(64, 16 << 10)];
    for (size_t size; start < end; start += size) {
        size = (size_t)MIN(end - start, sizeof buffer);
        TRY(file_read(from, start, buffer, &size));
        if (!size) return fail_with(EIO); /* someone has truncated it */
        TRY(file_write(file, offset, buffer, size));
    }
    return ZSET_OK;
}

INTERNAL zset_status file_truncate(int file, uint64_t size) {
    while (system_truncate(file, size) != 0)
        if (errno != EINTR) return ZSET_SYSTEM;
    return ZSET_OK;
}

INTERNAL zset_status file_sync(int file, sync_kind kind) {
    while (system_sync(file, kind) != 0)
        if (errno != EINTR) return ZSET_SYSTEM;
    return ZSET_OK;
}

INTERNAL zset_status file_sync_name(int file, const char *path) {
    return status_of_call(system_sync_name(file, path));
}
