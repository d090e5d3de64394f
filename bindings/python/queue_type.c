/* The _Jobs type: making one, its slots and its attributes. */
#include "input.h"
#include "options.h"
#include "queue.h"

bool to_queue_options(PyObject *members, PyObject *payloads, zset_options *options) {
    *options = (zset_options){.size = sizeof *options};
    return (!members || to_kind(members, &options->members)) &&
           to_payload_kind(payloads, &options->payloads);
}

/* Closing can wait for the disk, or free millions of jobs. */
static void free_queue(zset_queue *queue) {
    PyThreadState *thread = PyEval_SaveThread();
    zset_queue_close(queue);
    PyEval_RestoreThread(thread);
}

queue_object *wrap_queue(PyTypeObject *type, zset_queue *queue) {
    queue_object *self = (queue_object *)type->tp_alloc(type, 0);
    if (!self) {
        free_queue(queue);
        return NULL;
    }
    zset_options options = options_of(zset_queue_jobs(queue));
    self->queue = queue;
    self->state = state_of_type(type);
    self->members = options.members;
    self->payloads = options.payloads;
    return self;
}

static PyObject *queue_new(PyTypeObject *type, PyObject *args, PyObject *Py_UNUSED(names)) {
    PyObject *members, *payloads;
    zset_options options;
    zset_queue *queue;
    if (!PyArg_ParseTuple(args, "OO", &members, &payloads) ||
        !to_queue_options(members, payloads, &options) ||
        !succeeded(zset_queue_new(&options, &queue)))
        return NULL;
    return (PyObject *)wrap_queue(type, queue);
}

static int queue_traverse(queue_object *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(self->wakers);
    Py_VISIT(self->path.given);
    Py_VISIT(self->path.name);
    return 0;
}

/* There is no tp_clear: every cycle through a queue passes through a list or a Python object. */
static void queue_dealloc(queue_object *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    if (!self->is_closed) free_queue(self->queue);
    Py_XDECREF(self->wakers);
    drop_path(&self->path);
    type->tp_free(self);
    Py_DECREF(type);
}

static Py_ssize_t queue_length(queue_object *self) {
    LOCK_QUEUE(self);
    return check_queue_open(self) ? (Py_ssize_t)zset_size(zset_queue_jobs(self->queue)) : -1;
}

static PyObject *get_members(queue_object *self, void *Py_UNUSED(none)) {
    return Py_NewRef(type_of_kind(self->members));
}

static PyObject *get_payloads(queue_object *self, void *Py_UNUSED(none)) {
    if (!self->payloads) Py_RETURN_NONE;
    return Py_NewRef(type_of_kind(member_kind_of_payloads(self->payloads)));
}

static PyObject *get_is_shut_down(queue_object *self, void *Py_UNUSED(none)) {
    LOCK_QUEUE(self);
    return PyBool_FromLong(self->is_shut_down);
}

static PyGetSetDef queue_attributes[] = {
    {"members", (getter)get_members, NULL, NULL, NULL},
    {"payloads", (getter)get_payloads, NULL, NULL, NULL},
    {"is_shut_down", (getter)get_is_shut_down, NULL, NULL, NULL},
    {0},
};

static PyType_Slot queue_slots[] = {
    {Py_tp_doc, "_Jobs(members, payloads, /)\n--\n\nThe state of a delay queue."},
    {Py_tp_new, queue_new},
    {Py_tp_traverse, queue_traverse},
    {Py_tp_dealloc, queue_dealloc},
    {Py_tp_getset, queue_attributes},
    {Py_sq_length, queue_length},
    {Py_sq_contains, queue_contains},
    {0},
};

PyType_Spec queue_spec = {
    .name = "zset._zset._Jobs",
    .basicsize = sizeof(queue_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_IMMUTABLETYPE,
    .slots = queue_slots,
};
