/* Stands between the library and the system calls that a save or a load depends on, to record
 * them and to make one go wrong. Needs the linker's --wrap, and so the library compiled in. */
#ifndef DISK_H
#define DISK_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    DISK_HEALTHY,
    DISK_FAILS,         /* the chosen call gives ENOSPC */
    DISK_KILLS,         /* the process dies there, halfway through it if it is a write */
    DISK_INTERRUPTS,    /* every other read and write gives EINTR, and the rest are short */
    DISK_FORBIDS_CHOWN, /* as for a user who neither owns the file nor is in its group */
} disk_trouble;

/* Starts a new record, and counts calls from 0. */
void disk_arrange(disk_trouble trouble, size_t call);
bool disk_was_troubled(void);

/* A letter for each run of calls: (r)ead, (w)rite, (p)ermissions, sync of a (f)ile, (m)ove, and
 * sync of a (d)irectory. */
const char *disk_record(void);

#endif
