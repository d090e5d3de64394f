#include "path.h"

#ifndef _WIN32
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* ---- Open files ---- */

INTERNAL int system_open(const char *path, int flags, mode_t mode) {
    return open(path, flags | O_CLOEXEC | O_NONBLOCK, mode); /* a FIFO must not hang the host */
}

INTERNAL int system_fstat(int file, struct stat *about) {
    return fstat(file, about);
}

INTERNAL ptrdiff_t system_read(int file, void *buffer, size_t size, uint64_t offset) {
    return pread(file, buffer, size, (off_t)offset);
}

INTERNAL ptrdiff_t system_write(int file, const void *bytes, size_t size, uint64_t offset) {
    return pwrite(file, bytes, size, (off_t)offset);
}

INTERNAL int system_truncate(int file, uint64_t size) {
    return ftruncate(file, (off_t)size);
}

/* On macOS, fsync stops at the drive's cache. Network volumes there have only that. */
INTERNAL int system_sync(int file, sync_kind kind) {
#ifdef F_FULLFSYNC
    (void)kind;
    int result = fcntl(file, F_FULLFSYNC);
    return result != 0 && (errno == ENOTSUP || errno == ENOTTY) ? fsync(file) : result;
#else
    return kind == SYNC_DATA ? fdatasync(file) : fsync(file);
#endif
}

INTERNAL int system_lock(int file, lock_kind kind) {
#ifdef __wasi__
    (void)file, (void)kind;
    errno = ENOTSUP;
    return -1;
#else
    static const int operations[] = {LOCK_UN, LOCK_SH | LOCK_NB, LOCK_EX | LOCK_NB};
    return flock(file, operations[kind]);
#endif
}

/* ---- Names ---- */

INTERNAL int system_stat(const char *path, struct stat *about) {
    return stat(path, about);
}

INTERNAL bool system_exists(const char *path) {
    return access(path, F_OK) == 0;
}

INTERNAL int system_unlink(const char *path) {
    return unlink(path);
}

INTERNAL int system_rename(const char *from, const char *to) {
    return rename(from, to);
}

INTERNAL int system_sync_name(int file, const char *path) {
    (void)file;
    char name[PATH_MAX];
    int folder = path_beside(name, path, ".") == ZSET_OK ? system_open(name, O_RDONLY, 0) : -1;
    if (folder < 0) return -1;
    int result = system_sync(folder, SYNC_ALL), error = errno;
    close(folder);
    errno = error;
    return result != 0 && error == EINVAL ? 0 : result; /* where folders need no syncing */
}

INTERNAL bool system_is_at(int file, const char *path) {
    struct stat opened, named;
    errno = ENOENT;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

INTERNAL int system_absolute_path(const char *path, bool resolve, char absolute[PATH_MAX]) {
    if (resolve) return realpath(path, absolute) ? 0 : -1;
    bool is_relative = *path && *path != '/';
    if (is_relative && !getcwd(absolute, PATH_MAX)) return -1;
    size_t used = is_relative ? strlen(absolute) : 0, room = PATH_MAX - used;
    int length = snprintf(absolute + used, room, "%s%s", used > 1 ? "/" : "", path);
    errno = ENAMETOOLONG;
    return (size_t)length < room ? 0 : -1;
}

INTERNAL void system_list(const char *folder, const char *prefix, name_visitor visit,
                          const void *context) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0) visit(entry->d_name, context);
    closedir(listing);
}
#endif
