/* Stands between the library and the system calls that a save or a load depends on, to record
 * them and to make one go wrong. Needs the linker's --wrap, and so the library compiled in. */
#ifndef DISK_H
#define DISK_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    DISK_HEALTHY,
    DISK_FAILS,      /* the chosen call returns ENOSPC */
    DISK_KILLS,      /* the process dies there, halfway through it if it is a write */
    DISK_INTERRUPTS, /* every other read and write returns EINTR, and the rest are short */
    DISK_TERMINATES, /* as DISK_KILLS, with SIGTERM */
} disk_fault;

/* What a file system, or a user, may lack. */
enum {
    DISK_NO_CHOWN = 1 << 0,
    DISK_NO_CHMOD = 1 << 1,
    DISK_NO_ANONYMOUS_FILES = 1 << 2,
    DISK_NO_LINKS = 1 << 3,
    DISK_NO_LOCKS = 1 << 4,
    DISK_NO_RENAME = 1 << 5, /* EBUSY, as onto a mount point */
};

/* Starts a new record, and counts calls from 0. */
void disk_inject(disk_fault fault, size_t call);
bool disk_fault_was_reached(void);

/* These last until they are set again. */
void disk_restrict(unsigned restrictions);

/* Runs `action` once, just before the call of this number. Its own calls count too. */
void disk_interleave(size_t call, void (*action)(void));

/* A letter for each run of calls: (r)ead, (w)rite, (p)ermissions, loc(k), sync of a (f)ile, (l)ink,
 * (m)ove, and sync of a (d)irectory. */
const char *disk_record(void);

#endif
