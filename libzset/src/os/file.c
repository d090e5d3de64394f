#include "file.h"

#include <unistd.h>

enum { MAX_TRANSFER = 1 << 30 };

INTERNAL zset_status file_read(int file, void *buffer, size_t *size) {
    for (size_t done = 0; done < *size;) {
        ssize_t got = read(file, (char *)buffer + done, MIN(*size - done, MAX_TRANSFER));
        if (got < 0 && errno != EINTR) return ZSET_SYSTEM;
        if (got == 0) *size = done;
        if (got > 0) done += (size_t)got;
    }
    return ZSET_OK;
}

INTERNAL zset_status file_write(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(file, (const char *)bytes + done, MIN(size - done, MAX_TRANSFER));
        if (put < 0 && errno != EINTR) return ZSET_SYSTEM;
        if (put > 0) done += (size_t)put;
    }
    return ZSET_OK;
}

INTERNAL zset_status file_sync(int file) {
#ifdef _WIN32
    return _commit(file) == 0 ? ZSET_OK : ZSET_SYSTEM;
#else
    return fsync(file) == 0 ? ZSET_OK : ZSET_SYSTEM;
#endif
}

INTERNAL void file_close(int file) {
    int error = errno;
    close(file);
    errno = error;
}

INTERNAL zset_status file_open(const char *path, int *file, uint64_t *size) {
    struct stat about;
    if ((*file = open(path, O_RDONLY | OPEN_FLAGS)) < 0) return ZSET_SYSTEM;
    if (fstat(*file, &about) != 0 || expect_regular(&about) != ZSET_OK) {
        file_close(*file);
        return ZSET_SYSTEM;
    }
    *size = (uint64_t)about.st_size;
    return ZSET_OK;
}
