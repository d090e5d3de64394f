/* How a write ends: for a durable set, with its file's errors and a sync. */
#ifndef ZSET_PYTHON_DURABLE_H
#define ZSET_PYTHON_DURABLE_H

#include "file.h"

struct set_file {
    file_path path;
    zset_options options; /* which stay readable once the set is closed */
};

/* NULL for a set without a file. A closed set keeps its own. */
static inline set_file *file_of(const set_object *self) {
    return self->conditions & HAS_FILE ? self->file : NULL;
}

/* Frees the set and the file of an object that is being deallocated. */
void drop_file(set_object *self);

/* The rest are called under the guard, and have raised if they return false. */

bool raise_write_error(const set_object *self, zset_status status);

/* Lets go of the lock and the GIL while it waits. Afterwards the set may have changed, or be
 * closed. The collector must not be paused, or it would be for the other threads too. */
bool sync_file(set_object *self);

/* Ends a write, on sync_file's terms. Even one that changed nothing syncs, since its answer may
 * rest on another thread's write that is not yet on the disk. */
static inline bool commit(set_object *self, zset_status status) {
    if (UNLIKELY(status != ZSET_OK)) return raise_write_error(self, status);
    return LIKELY(!(self->conditions & SYNCS_WRITES)) || sync_file(self);
}

/* Ends a write that may find no member: 1 if it did, 0 if not, or -1. */
static inline int commit_if_found(set_object *self, zset_status status) {
    bool found = status != ZSET_NOT_FOUND;
    return commit(self, found ? status : ZSET_OK) ? found : -1;
}

/* Removes a range if `result`, which was read from it, is not NULL. Takes over `result`, and
 * returns it unless the removal fails. */
static inline PyObject *remove_if_read(set_object *self, zset_range range, uint32_t flags,
                                       PyObject *result) {
    if (result && !commit(self, zset_remove_range(self->set, range, flags & ZSET_REVERSE, NULL)))
        Py_CLEAR(result);
    return result;
}

#endif
