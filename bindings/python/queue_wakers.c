/* Waking a queue's consumers. The call that makes a change wakes them itself, so that no interrupt
 * can come between the two. */
#include "queue.h"

/* In seconds: the jitter of reading two clocks, which is no reason to wake. */
#define CLOCK_JITTER 20e-6

PyObject *take_wakers_if_sooner(queue_object *self, zset_clocks now) {
    zset_job first;
    double wait = 0;
    if (!self->wakers || !PyList_GET_SIZE(self->wakers)) return NULL;
    zset_queue_peek(self->queue, now, &first, &wait);
    bool sooner = wait == 0 || now.monotonic + wait < self->sleep_end - CLOCK_JITTER;
    return sooner ? take_wakers(self) : NULL;
}

static bool call_waker(PyObject *waker) {
    OWNED *result = PyObject_CallNoArgs(waker);
    return result;
}

bool wake_consumers(PyObject *wakers) {
    if (!wakers) return true;
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(wakers); i++) {
        PyObject *waker = PyList_GET_ITEM(wakers, i);
        if (call_waker(waker)) continue;
        /* Waking a task runs Python code, which a signal can interrupt. The first error is kept. */
        if (!type) PyErr_Fetch(&type, &error, &traceback);
        PyErr_Clear();
        if (!call_waker(waker)) PyErr_Clear();
    }
    Py_DECREF(wakers);
    PyErr_Restore(type, error, traceback);
    return !type;
}

static PyObject *method_add_waker(queue_object *self, PyObject *waker) {
    OWNED *spare = PyList_New(0); /* made first, since that can start the collector */
    if (!spare) return NULL;
    LOCK_QUEUE(self);
    if (!self->wakers) self->wakers = Py_NewRef(spare);
    return PyList_Append(self->wakers, waker) < 0 ? NULL : Py_NewRef(Py_None);
}

/* The caller has a reference to the waker, so removing it runs no code. */
static PyObject *method_remove_waker(queue_object *self, PyObject *waker) {
    LOCK_QUEUE(self);
    for (Py_ssize_t i = self->wakers ? PyList_GET_SIZE(self->wakers) : 0; i--;)
        if (PyList_GET_ITEM(self->wakers, i) == waker && PySequence_DelItem(self->wakers, i) < 0)
            return NULL;
    Py_RETURN_NONE;
}

static PyObject *wake_all(queue_object *self, bool shuts_down) {
    lock_queue(self);
    self->is_shut_down |= shuts_down;
    PyObject *wakers = take_wakers(self);
    unlock_queue(self);
    return wake_consumers(wakers) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *method_wake(queue_object *self, PyObject *Py_UNUSED(none)) {
    return wake_all(self, false);
}

static PyObject *method_shutdown(queue_object *self, PyObject *Py_UNUSED(none)) {
    return wake_all(self, true);
}

PyMethodDef queue_waker_methods[] = {
    ENTRY(add_waker, METH_O, "Have a function called, once, when a consumer should look again."),
    ENTRY(remove_waker, METH_O, "Forget a waker, if it has not been called."),
    ENTRY(wake, METH_NOARGS, "Call the wakers, for a change to a queue that is kept elsewhere."),
    ENTRY(shutdown, METH_NOARGS, "Make take and reserve raise ShutDown, and call the wakers."),
    {0},
};
