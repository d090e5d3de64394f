/* Stands between the library and its file calls, to trace them and to make them fail. They go on to
 * the working folder, so locks and names are the system's own; only syncs are not passed on. Each
 * is a chance for lockstep to switch threads. It needs the linker's --wrap. */
#ifndef CALLS_H
#define CALLS_H

#include "simulation/trace.h"

/* Restores an image, and starts a trace in which all of that is safe. */
void calls_start(const disk_image *image);
void calls_stop(void);

typedef enum {
    NO_FAULT,
    NO_SPACE_ONCE,
    NO_SPACE_FROM_THEN_ON, /* for calls that need space */
    IO_ERROR_ONCE,
    IO_ERROR_FROM_THEN_ON,
    SHORT_WRITE_ONCE, /* a write stores a part, and the call for the rest has no space */
    SHORT_WRITE_FROM_THEN_ON,
    FAULT_COUNT
} fault;

/* Makes the call of this number, counted from calls_start, go wrong. NO_FAULT ends a fault. */
void calls_inject(fault kind, size_t call);

/* While this is set, calls fail without a trace, as if the process had been killed. */
void calls_play_dead(bool dead);

/* A disk that lies, to show that the tests would notice. */
void calls_ignore_syncs(bool of_files, bool of_folder);

typedef struct {
    size_t calls, syncs, renames;
    size_t failures;
    size_t lasting_failures; /* those that were not on a temporary file */
    size_t failed_syncs;     /* among the lasting ones, and not of the folder */
} call_counts;

/* Since calls_start. */
extern call_counts counted;

#endif
