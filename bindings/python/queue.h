/* _Jobs, the state of a queue of zset.queue, which adds the waiting and converts times.
 *
 * A call converts its arguments and reads the clocks, which can run any Python code. Then it takes
 * the lock, under which none runs, builds its result, and makes one change. Its arguments are all
 * positional. A function that returns false has raised. */
#ifndef ZSET_PYTHON_QUEUE_H
#define ZSET_PYTHON_QUEUE_H

#include "file.h"

typedef struct {
    PyObject base;
    zset_queue *queue; /* freed once `is_closed` */
    module_state *state;
    int32_t members, payloads;
    file_path path; /* empty unless it is durable */

    PyObject *wakers; /* a list of what to call to wake the sleeping consumers, or NULL */
    double sleep_end; /* when the last consumer to look found the first job due: monotonic */
    bool is_shut_down, is_closed;
    int close_error; /* the errno of a close that failed */
#ifdef Py_GIL_DISABLED
    object_lock lock;
#endif
} queue_object;

static inline void lock_queue(queue_object *self) {
#ifdef Py_GIL_DISABLED
    lock_object(&self->lock);
#endif
    (void)self;
}

static inline void unlock_queue(queue_object *self) {
#ifdef Py_GIL_DISABLED
    unlock_object(&self->lock);
#endif
    (void)self;
}

static inline void end_queue_lock(queue_object **self) {
    unlock_queue(*self);
}

/* Locks the queue to the end of the scope. */
#define LOCK_QUEUE(self) SCOPED(end_queue_lock) queue_object *locked = (lock_queue(self), (self))

static inline bool check_queue_open(const queue_object *self) {
    return !self->is_closed || FAIL(PyExc_ValueError, "the queue is closed");
}

static inline bool queue_succeeded(const queue_object *self, zset_status status) {
    return status == ZSET_OK || raise_for_write(status, self->path.name);
}

/* Calls time() and monotonic() of `time`, which is that module or a test's stand-in. No other
 * thread runs between the real two, as one could in Python: a long pause there would look like a
 * step of the system's clock. */
bool read_both_clocks(const queue_object *self, PyObject *time, zset_clocks *now);

/* Under the lock, before reading due times. Unlike zset_queue_retime, a peek does not fail for a
 * file that refuses writes. */
static inline bool retime_if_open(queue_object *self, zset_clocks now) {
    zset_job first;
    double wait;
    if (!check_queue_open(self)) return false;
    zset_status status = zset_queue_peek(self->queue, now, &first, &wait);
    return status == ZSET_NOT_FOUND || queue_succeeded(self, status);
}

/* ---- Waking consumers ---- */

/* Under the lock: hands over the list of wakers, or NULL, for wake_consumers. */
static inline PyObject *take_wakers(queue_object *self) {
    PyObject *wakers = self->wakers;
    self->wakers = NULL;
    return wakers;
}

/* The same, but only if the first job is now due before the consumers would wake. */
PyObject *take_wakers_if_sooner(queue_object *self, zset_clocks now);

/* Without the lock: calls each waker. It takes over `wakers`, which may be NULL. */
bool wake_consumers(PyObject *wakers);

/* Under the lock: raises ShutDown, which runs no Python code. */
static inline bool check_running(const queue_object *self) {
    return !self->is_shut_down || FAIL(self->state->shut_down, "the queue is shut down");
}

/* ---- Methods ---- */

/* Takes over `queue`, also when it fails. */
queue_object *wrap_queue(PyTypeObject *type, zset_queue *queue);

/* `members` and `payloads` are NULL where they were left out. */
bool to_queue_options(PyObject *members, PyObject *payloads, zset_options *options);

int queue_contains(queue_object *self, PyObject *job);

#define QUEUE_METHOD(name)                                                                         \
    static PyObject *method_##name(queue_object *self, PyObject *const *args, Py_ssize_t count)

static inline bool check_count(Py_ssize_t count, Py_ssize_t wanted) {
    return count == wanted ||
           FAIL(PyExc_TypeError, "expected %zd arguments, not %zd", wanted, count);
}

#endif
