/* Durable sets: opening, syncing and closing. */
#include "durable.h"

#include "input.h"
#include "options.h"
#include "snapshot.h"

bool raise_write_error(const set_object *self, zset_status status) {
    const set_file *file = file_of(self);
    return raise_for_write(status, file ? file->path.name : NULL);
}

/* ---- Opening ---- */

static void free_file(set_file **file) {
    if (*file) drop_path(&(*file)->path);
    PyMem_Free(*file);
}

static zset_status open_file(const file_path *path, const open_input *given, const double *now,
                             zset **set) {
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status =
        zset_open(path_text(path), &given->options, ZSET_NO_SYNC | given->flags, now, set);
    PyEval_RestoreThread(thread); /* which keeps errno */
    return status;
}

static PyObject *method_open(PyTypeObject *type, PyObject *args, PyObject *names) {
    const module_state *state = state_of_type(type);
    open_input given;
    if (!to_open_input(state, args, names, &given)) return NULL;
    SCOPED(free_file) set_file *file = PyMem_Calloc(1, sizeof *file);
    if (!file) return PyErr_NoMemory();
    if (!to_path(given.path, &file->path)) return NULL;

    /* A clock often belongs to an object that is still being made, and is not ready. Only a new
     * cap needs it yet, which must not count the members that have expired. */
    bool has_time = !given.clock || given.options.max_size;
    double now;
    if (has_time && !read_clock(state, given.clock, NULL, &now)) return NULL;
    zset *set;
    zset_status status = open_file(&file->path, &given, has_time ? &now : NULL, &set);
    if (status != ZSET_OK) return raise_for_file(status, errno, file->path.name);

    OWNED *object = wrap_set(type, set, given.clock);
    if (!object) return NULL;
    set_object *self = (set_object *)object;
    file->options = options_of(set);
    self->file = file;
    self->conditions |= HAS_FILE | (given.sync ? SYNCS_WRITES : 0);
    file = NULL;
    if (!PyObject_GC_IsTracked(object)) PyObject_GC_Track(object); /* a path may lead back to it */
    return check_utf8(set) ? Py_NewRef(object) : failed_in_file(self->file->path.name);
}

/* ---- Syncing and closing ---- */

bool sync_file(set_object *self) {
    const zset *set = self->set;
    hold syncing;
    begin_hold(&syncing, self, HOLD_SYNCING);
    unlock_set(self);
    bool synced = finish_sync(&syncing, set, &self->file->path);
    lock_set(self);
    return synced;
}

static PyObject *method_sync(set_object *self, PyObject *Py_UNUSED(none)) {
    LOCK(self);
    return check_open(self) && (!file_of(self) || sync_file(self)) ? Py_NewRef(Py_None) : NULL;
}

static zset_status close_set(void *set) {
    return zset_close(set);
}

static PyObject *method_close(set_object *self, PyObject *Py_UNUSED(none)) {
    LOCK(self);
    if (!file_of(self)) Py_RETURN_NONE;
    zset *set = self->set;
    self->set = NULL;
    self->conditions |= CLOSED;
    hold closing;
    begin_hold(&closing, self, HOLD_CLOSING);
    unlock_set(self);
    bool closed = finish_close(&closing, close_set, set, &self->file->path);
    lock_set(self);
    return closed ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method___enter__(set_object *self, PyObject *Py_UNUSED(none)) {
    LOCK(self);
    return check_open(self) ? Py_NewRef(self) : NULL;
}

/* As for a file, a subclass's own close() is the one that is called. */
static PyObject *method___exit__(PyObject *self, PyObject *Py_UNUSED(exception)) {
    OWNED *result = PyObject_CallMethod(self, "close", NULL);
    return result ? Py_NewRef(Py_None) : NULL;
}

void drop_file(set_object *self) {
    free_set(self->set);
    free_file(&self->file);
}

PyMethodDef durable_methods[] = {
    ENTRY(open, METH_VARARGS | METH_KEYWORDS | METH_CLASS,
          "open($cls, /, path, *, sync=True, **options)\n--\n\n"
          "A set whose every change goes to a file, which is made if there is none. O(n).\n\n"
          "A write that has returned survives a crash of the process, and with sync a power cut.\n"
          "The options are ZSet's; those left out come from the file. A file has one writer."),
    ENTRY(sync, METH_NOARGS,
          "sync($self, /)\n--\n\n"
          "Make all earlier writes survive a power cut. O(those writes); nothing without a file."),
    ENTRY(close, METH_NOARGS,
          "close($self, /)\n--\n\n"
          "Sync and release the file; after that, other calls raise ValueError. O(n) at most.\n\n"
          "It does nothing to a set without a file, or a second time."),
    ENTRY(__enter__, METH_NOARGS, "__enter__($self, /)\n--\n\nThe set itself. O(1)."),
    ENTRY(__exit__, METH_VARARGS, "__exit__($self, /, *exception)\n--\n\nClose the set."),
    {0},
};
