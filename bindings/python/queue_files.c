/* A queue's snapshots, and a durable queue's file. */
#include "input.h"
#include "queue.h"
#include "snapshot.h"

/* ---- Reading ---- */

static queue_object *wrap_read(PyTypeObject *type, zset_queue *queue) {
    queue_object *self = wrap_queue(type, queue);
    if (!self || check_utf8(zset_queue_jobs(queue))) return self;
    if (clear_error(PyExc_ValueError))
        PyErr_SetString(PyExc_ValueError, "a job or a payload is not UTF-8, as a str must be");
    Py_DECREF(self);
    return NULL;
}

static PyObject *method_deserialize(PyTypeObject *type, PyObject *object) {
    Py_buffer data;
    zset_queue *queue;
    if (PyObject_GetBuffer(object, &data, PyBUF_SIMPLE) < 0) return NULL;
    bool read = succeeded(zset_queue_deserialize(data.buf, (size_t)data.len, NULL, &queue));
    PyBuffer_Release(&data);
    return read ? (PyObject *)wrap_read(type, queue) : NULL;
}

/* Opens the file, or with no `options` loads it. */
static queue_object *read_file(PyTypeObject *type, const file_path *path,
                               const zset_options *options, uint32_t flags) {
    zset_queue *queue;
    PyThreadState *thread = PyEval_SaveThread();
    zset_status status = options ? zset_queue_open(path_text(path), options, flags, &queue)
                                 : zset_queue_load(path_text(path), NULL, &queue);
    int error = errno;
    PyEval_RestoreThread(thread);
    if (status != ZSET_OK) {
        raise_for_file(status, error, path->name);
        return NULL;
    }
    queue_object *self = wrap_read(type, queue);
    if (!self) failed_in_file(path->name);
    return self;
}

static PyObject *method_load(PyTypeObject *type, PyObject *object) {
    PATH(path);
    return to_path(object, &path) ? (PyObject *)read_file(type, &path, NULL, 0) : NULL;
}

static PyObject *method_open(PyTypeObject *type, PyObject *args, PyObject *names) {
    static char *keywords[] = {"", "", "members", "payloads", NULL};
    PyObject *name, *sync, *members = NULL, *payloads = NULL;
    PATH(path);
    zset_options options;
    bool syncs = true;
    if (!PyArg_ParseTupleAndKeywords(args, names, "OO|$OO:open", keywords, &name, &sync, &members,
                                     &payloads) ||
        !to_path(name, &path) || !to_flag(state_of_type(type), sync, "sync", &syncs) ||
        !to_queue_options(members, payloads, &options))
        return NULL;
    uint32_t given = (members ? ZSET_GIVEN_MEMBERS : 0) | (payloads ? ZSET_GIVEN_PAYLOADS : 0);
    queue_object *self = read_file(type, &path, &options, ZSET_NO_SYNC | given);
    if (!self) return NULL;
    self->path = path;
    path = (file_path){0};
    return Py_BuildValue("NO", self, syncs ? Py_True : Py_False);
}

/* ---- Writing ---- */

static PyObject *method_serialize(queue_object *self, PyObject *time) {
    zset_clocks now;
    size_t size;
    if (!read_both_clocks(self, time, &now)) return NULL;
    LOCK_QUEUE(self);
    if (!retime_if_open(self, now)) return NULL;
    const zset *jobs = zset_queue_jobs(self->queue);
    zset_serialize(jobs, NULL, 0, &size);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (bytes) zset_serialize(jobs, PyBytes_AS_STRING(bytes), size, &size);
    return bytes;
}

static bool begin_save(queue_object *self, zset_clocks now, const file_path *path,
                       zset_save_job **job) {
    LOCK_QUEUE(self);
    if (!retime_if_open(self, now)) return false;
    const char *target = self->path.given
                             ? save_target(zset_queue_jobs(self->queue), &self->path, path)
                             : path_text(path);
    zset_status status = zset_queue_begin_save(self->queue, target, job);
    return status == ZSET_OK || raise_for_write(status, path->name);
}

QUEUE_METHOD(save) {
    PATH(path);
    zset_clocks now;
    zset_save_job *job = NULL;
    bool saved = check_count(count, 2) && to_path(args[1], &path) &&
                 read_both_clocks(self, args[0], &now) && begin_save(self, now, &path, &job) &&
                 finish_save(job, &path);
    return saved ? Py_NewRef(Py_None) : NULL;
}

static zset_status close_file(void *object) {
    queue_object *self = object;
    zset_status status = zset_queue_close(self->queue);
    if (status != ZSET_OK) self->close_error = errno;
    return status;
}

/* Unlocks the queue, and returns once this thread or an earlier one has closed its file. */
static bool unlock_and_close(queue_object *self) {
    hold closing;
    void *handle = self->is_closed ? NULL : self;
    self->is_closed = self->is_shut_down = true;
    begin_hold(&closing, self, HOLD_CLOSING);
    unlock_queue(self);
    return finish_close(&closing, close_file, handle, &self->path);
}

static PyObject *method_close(queue_object *self, PyObject *Py_UNUSED(none)) {
    if (!self->path.given) Py_RETURN_NONE;
    lock_queue(self);
    return unlock_and_close(self) ? Py_NewRef(Py_None) : NULL;
}

/* The queue may have been closed since the write that this follows. Then the close has synced it.
 */
static PyObject *method_sync(queue_object *self, PyObject *Py_UNUSED(none)) {
    if (!self->path.given) Py_RETURN_NONE;
    lock_queue(self);
    if (self->is_closed) {
        if (!unlock_and_close(self)) return NULL;
        return self->close_error ? raise_for_file(ZSET_SYSTEM, self->close_error, self->path.name)
                                 : Py_NewRef(Py_None);
    }
    hold syncing;
    begin_hold(&syncing, self, HOLD_SYNCING);
    const zset *jobs = zset_queue_jobs(self->queue);
    unlock_queue(self);
    return finish_sync(&syncing, jobs, &self->path) ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef queue_file_methods[] = {
    ENTRY(deserialize, METH_O | METH_CLASS, "deserialize($cls, data, /)\n--\n\n"),
    ENTRY(load, METH_O | METH_CLASS, "load($cls, path, /)\n--\n\n"),
    ENTRY(open, METH_VARARGS | METH_KEYWORDS | METH_CLASS, "The queue, and `sync` as a bool."),
    ENTRY(serialize, METH_O, "serialize($self, time, /)\n--\n\n"),
    ENTRY(save, METH_FASTCALL, "save($self, time, path, /)\n--\n\n"),
    ENTRY(close, METH_NOARGS, "Close the file, if there is one. Call shutdown first."),
    ENTRY(sync, METH_NOARGS, "Wait until earlier writes are on the disk, even after a close."),
    {0},
};
