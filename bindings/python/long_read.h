/* Reads that let other threads run, while their sets are held against writers.
 *
 * Readers of a held set go on, unless it has a ttl, since expiry is a write. A writer waits without
 * the GIL, and a long read that comes later waits for that writer. Everything here is called under
 * the sets' locks, and may let go of them meanwhile. */
#ifndef ZSET_PYTHON_LONG_READ_H
#define ZSET_PYTHON_LONG_READ_H

#include "guard.h"

/* Taking the GIL back from a busy thread costs 5 ms, so a read of fewer bytes keeps it. */
enum { LONG_READ_BYTES = 1 << 20 };

typedef struct {
    guarded_set *sets;
    size_t count;
    PyThreadState *thread; /* NULL if the read is short */
} long_read;

long_read begin_long_read(guarded_set *sets, size_t count, size_t bytes);
void end_long_read(const long_read *read);

/* To the end of the scope, other threads run if the guarded sets are to have that many bytes read.
 * Use nothing of their objects meanwhile. Afterwards they may have changed, or be closed. */
#define LONG_READ_SETS(sets, count, bytes)                                                         \
    SCOPED(end_long_read) const long_read reading = begin_long_read(sets, count, bytes)
#define LONG_READ(self, bytes)                                                                     \
    guarded_set only = {.object = (self)};                                                         \
    LONG_READ_SETS(&only, 1, bytes)

/* Waits until no long read holds any of the sets that are to be written: all of them, or without
 * `all` those that have a ttl. */
void wait_for_readers(const guarded_set *sets, size_t count, bool all);

/* Waits for the writers that are waiting now, so that a run of long reads cannot starve them. */
void give_way_to_writers(set_object *self);

/* zset_copy of a guarded set, as a long read. */
zset_status copy_guarded(set_object *self, zset **copy);

#endif
