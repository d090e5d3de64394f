/* The lock that gives a file one writer, and renames that keep it. */
#ifndef ZSET_LOCK_H
#define ZSET_LOCK_H

#include "path.h"

/* Opens a regular file, with a lock on what is then at `path`. A durable set holds an exclusive
 * one, which makes any other ZSET_LOCKED. A save holds a shared one for a moment, which is waited
 * out. */
INTERNAL zset_status file_open_locked(const char *path, int flags, lock_kind kind, int *file);

/* ZSET_LOCKED if a durable set has that file. Any other trouble with it is left to later calls. */
INTERNAL zset_status file_expect_no_writer(const char *path);

/* Renames `from` over `*old`, which is the file at `target` and has that kind of lock, or is -1.
 * On Windows this may close it and leave -1, though after a failure only if the lock is shared or
 * cannot be had again. */
INTERNAL zset_status file_rename_over(const char *from, const char *target, int *old,
                                      lock_kind kind);

#endif
