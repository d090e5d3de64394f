/* Temporary files that do not outlast a killed process for long.
 *
 * An anonymous one (Linux's O_TMPFILE) gets its name only just before it is renamed, so the kernel
 * frees it if the process dies. A named one is locked while it is in use. The lock dies with the
 * process, and a later save removes the files that nobody has locked. */
#ifndef ZSET_TEMPORARY_H
#define ZSET_TEMPORARY_H

#include "path.h"

typedef struct {
    int file;
    bool linked;      /* `path` is in the folder */
    bool link_failed; /* an anonymous file could not be given a name */
    char path[PATH_MAX];
} temporary_file;

/* Opens one in the folder of `target`. It is `anonymous` only where the system supports that. */
INTERNAL zset_status temporary_open(temporary_file *temporary, const char *target, bool anonymous,
                                    mode_t mode);

/* Renames it to `target` and makes the rename durable. Its contents must be synced already. */
INTERNAL zset_status temporary_commit(temporary_file *temporary, const char *target);

/* Removes it too, unless it was committed. Keeps errno. */
INTERNAL void temporary_close(temporary_file *temporary);

/* Removes those that dead processes left in the folder of `target`, as far as it can. */
INTERNAL void temporary_remove_orphans(const char *target);

#endif
