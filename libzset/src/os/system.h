/* The file calls that differ between systems, one function for each. They return -1 with errno set,
 * as POSIX's do. Every change that the library makes to a file's contents goes through here. */
#ifndef ZSET_SYSTEM_H
#define ZSET_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "../util/base.h"

#ifdef _WIN32
#undef PATH_MAX /* which is 260, too few bytes of UTF-8 and less than Windows allows */
#define PATH_MAX 4096
#endif

/* ---- Open files ---- */

/* The file is binary, and is not passed on to other programs. */
INTERNAL int system_open(const char *path, int flags, mode_t mode);

/* On Windows, a status has only the size, the type and S_IWUSR. */
INTERNAL int system_fstat(int file, struct stat *about);

INTERNAL ptrdiff_t system_read(int file, void *buffer, size_t size, uint64_t offset);
INTERNAL ptrdiff_t system_write(int file, const void *bytes, size_t size, uint64_t offset);
INTERNAL int system_truncate(int file, uint64_t size);

/* SYNC_DATA leaves out the metadata that reading the file does not need. */
typedef enum { SYNC_DATA, SYNC_ALL } sync_kind;
INTERNAL int system_sync(int file, sync_kind kind);

/* A lock is advisory, belongs to the open file, and does not wait: EWOULDBLOCK. */
typedef enum { LOCK_NONE, LOCK_SHARED, LOCK_EXCLUSIVE } lock_kind;
INTERNAL int system_lock(int file, lock_kind kind);

/* ---- Names, which on Windows are UTF-8 ---- */

INTERNAL int system_stat(const char *path, struct stat *about);
INTERNAL bool system_exists(const char *path);
INTERNAL int system_unlink(const char *path);

/* Both files may be open. On Windows that takes NTFS, so there is a second way, which fails with
 * EACCES while anyone has `to` open. */
INTERNAL int system_rename(const char *from, const char *to);
#ifdef _WIN32
INTERNAL int system_rename_over_closed(const char *from, const char *to);
#endif

/* Makes the file's entry in its folder, `path`, durable. */
INTERNAL int system_sync_name(int file, const char *path);

/* Whether `path` names this open file. If it names another, errno is ENOENT. */
INTERNAL bool system_is_at(int file, const char *path);

/* A path that does not depend on the working folder. With `resolve`, the file must exist, and the
 * path is its one name without links. */
INTERNAL int system_absolute_path(const char *path, bool resolve, char absolute[PATH_MAX]);

/* Visits the names in `folder` that start with `prefix`, as far as it can read them. */
typedef void (*name_visitor)(const char *name, const void *context);
INTERNAL void system_list(const char *folder, const char *prefix, name_visitor visit,
                          const void *context);

#endif
