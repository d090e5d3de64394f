/* What a durable set and a durable queue do with their files. Each of these waits for the disk
 * without the GIL. A function that returns false has raised.
 *
 * A file is opened with ZSET_NO_SYNC, and a write that must be synced calls zset_sync once it has
 * let go of its object's lock. So the threads that wait together share one sync. */
#ifndef ZSET_PYTHON_FILE_H
#define ZSET_PYTHON_FILE_H

#include "errors.h"

/* A path as the caller gave it, as a str or a bytes for messages, and as a bytes for the system. */
typedef struct {
    PyObject *given, *name, *encoded;
} file_path;

bool to_path(PyObject *object, file_path *path);
void drop_path(file_path *path);
#define PATH(name) SCOPED(drop_path) file_path name = {0}

static inline const char *path_text(const file_path *path) {
    return PyBytes_AS_STRING(path->encoded);
}

/* Where to save `set`, whose file was opened as `own`. That name goes on meaning that file, even if
 * the working directory changes. Call it under the lock. */
const char *save_target(const zset *set, const file_path *own, const file_path *path);

/* The next three are called without the object's lock. */

/* Waits for a save to `path`, and releases the job. */
bool finish_save(zset_save_job *job, const file_path *path);

/* Syncs, and ends a HOLD_SYNCING that the caller began under the lock, while the file was open. */
bool finish_sync(hold *syncing, const zset *set, const file_path *path);

/* Waits for the object's reads and syncs, calls `close`, and ends a HOLD_CLOSING. The caller began
 * that under the lock, where it also took `handle` from the object. If another thread took it
 * first, pass NULL, and this waits until that one has closed it. */
bool finish_close(hold *closing, zset_status (*close)(void *), void *handle, const file_path *path);

#endif
