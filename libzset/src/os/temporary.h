/* Temporary files that do not outlast a killed process for long.
 *
 * An anonymous one (Linux's O_TMPFILE) gets its name only just before it is renamed, so the kernel
 * frees it if the process dies. A named one is locked while it is in use. The lock dies with the
 * process, and a later save removes the files that nobody has locked. A compaction's has a name
 * that follows from its target's, so whoever next has the target's lock can remove it. */
#ifndef ZSET_TEMPORARY_H
#define ZSET_TEMPORARY_H

#include "lock.h"

typedef enum {
    TEMPORARY_ANONYMOUS, /* where the system supports that */
    TEMPORARY_NAMED,
    TEMPORARY_FOR_COMPACTION, /* which has the exclusive lock that its target has */
} temporary_kind;

typedef struct {
    int file;
    bool linked;      /* `path` is in the folder */
    bool link_failed; /* an anonymous file could not be given a name */
    char path[PATH_MAX];
} temporary_file;

/* Opens one in the folder of `target`, with its permissions. `old` is the target's status, or NULL
 * if there is no such file yet. */
INTERNAL zset_status temporary_open(temporary_file *temporary, temporary_kind kind,
                                    const char *target, const struct stat *old);

/* Renames it to `target` and makes the rename durable. Its contents must be synced already. */
INTERNAL zset_status temporary_commit(temporary_file *temporary, const char *target);

/* Only renames one that has a name, as file_rename_over does. */
INTERNAL zset_status temporary_rename(temporary_file *temporary, const char *target, int *old,
                                      lock_kind kind);

/* Removes it too, unless it was renamed. Keeps errno. */
INTERNAL void temporary_close(temporary_file *temporary);

/* These remove what dead processes left beside `target`, as far as they can. */
INTERNAL void temporary_remove_orphans(const char *target);
INTERNAL void temporary_remove_compaction(const char *target);

#endif
