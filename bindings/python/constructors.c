/* Making a ZSet: __new__, __init__ and from_arrays. */
#include "batch.h"
#include "long_read.h"
#include "options.h"

set_shape shape_of(const zset *set) {
    zset_options options = options_of(set);
    set_shape shape = {(uint8_t)options.members, (uint8_t)options.payloads,
                       (uint8_t)(options.more_field_count + 1),
                       options.scores == ZSET_INTEGER_SCORES, options.ttl > 0};
    for (int i = 1; i < shape.field_count; i++)
        shape.integer_fields |= (options.more_fields[i - 1].scores == ZSET_INTEGER_SCORES) << i;
    return shape;
}

static void install(set_object *self, zset *set, PyObject *clock) {
    self->set = set;
    self->shape = shape_of(set);
    self->conditions = (self->conditions & ~EXPIRES) | (self->shape.expires ? EXPIRES : 0);
    self->clock = Py_XNewRef(clock);
    if (clock && !PyObject_GC_IsTracked((PyObject *)self)) PyObject_GC_Track(self);
}

void free_set(zset *set) {
    bool is_slow = set && (zset_path(set) || zset_memory_usage(set) >= LONG_READ_BYTES);
    PyThreadState *thread = is_slow ? PyEval_SaveThread() : NULL;
    zset_free(set);
    if (thread) PyEval_RestoreThread(thread);
}

PyObject *wrap_set(PyTypeObject *type, zset *set, PyObject *clock) {
    set_object *self = (set_object *)type->tp_alloc(type, 0);
    if (!self) {
        free_set(set);
        return NULL;
    }
    self->state = state_of_type(type);
    /* Only a clock, or a subclass's attributes, can put a set in a cycle. */
    if ((PyObject *)type == self->state->set_type) PyObject_GC_UnTrack(self);
    install(self, set, clock);
    return (PyObject *)self;
}

/* A set is valid from here on, whether or not __init__ follows. */
PyObject *set_new(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(names)) {
    zset *set;
    return succeeded(zset_new(NULL, &set)) ? wrap_set(type, set, NULL) : NULL;
}

/* Replaces the empty `*set` with a copy of `other`, if they have the same options and a copy would
 * bring only members and scores. */
static bool copy_if_alike(set_object *other, zset **set, bool *copied) {
    LOCK(other);
    give_way_to_writers(other);
    if (!check_open(other)) return false;
    zset_options wanted = options_of(*set), found = options_of(other->set);
    zset *copy;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a ttl is never NaN or -0
    bool alike = !memcmp(&wanted, &found, sizeof wanted);
    *copied = alike && !other->shape.payloads && !other->shape.expires;
    if (!*copied) return true;
    if (!succeeded(copy_guarded(other, &copy))) return false;
    zset_free(*set);
    *set = copy;
    return true;
}

/* One large batch builds a set fastest, and costs little memory when its members already exist.
 * Anything else may make its items as it goes, and is taken in chunks. */
static bool is_materialized(PyObject *items) {
    return PyList_Check(items) || PyTuple_Check(items) || PyDict_Check(items);
}

static void drop_set(zset **set) {
    free_set(*set);
}

static bool fill(const module_state *state, zset **set, const constructor_input *given,
                 bool materialized) {
    PyObject *items = given->items;
    bool copied = false;
    if (is_set(state, items) && !copy_if_alike((set_object *)items, set, &copied)) return false;
    return copied ||
           fill_new_set(state, *set, given->clock, items, !materialized && !is_materialized(items));
}

static bool check_no_file(set_object *self) {
    LOCK(self);
    return !(self->conditions & HAS_FILE) ||
           (check_open(self) &&
            FAIL(PyExc_ValueError, "__init__ would detach a durable set from its file: use clear() "
                                   "and update()"));
}

/* Builds a new set and swaps it in, so that a second __init__ that fails changes nothing. */
static bool initialize(set_object *self, PyObject *args, PyObject *names, bool materialized) {
    constructor_input given;
    SCOPED(drop_set) zset *fresh = NULL;
    OWNED *old_clock = NULL;
    if (!to_constructor_input(self->state, args, names, &given) ||
        !succeeded(zset_new(&given.options, &fresh)) ||
        (given.items && !fill(self->state, &fresh, &given, materialized)))
        return false;

    LOCK(self);
    wait_for_readers(&(guarded_set){.object = self}, 1, true);
    zset *old = self->set;
    old_clock = self->clock;
    self->generation++;
    install(self, fresh, given.clock);
    fresh = old; /* to be freed */
    return true;
}

int set_init(set_object *self, PyObject *args, PyObject *names) {
    return check_no_file(self) && initialize(self, args, names, false) ? 0 : -1;
}

static PyObject *method_from_arrays(PyTypeObject *type, PyObject *args, PyObject *given) {
    if (PyTuple_GET_SIZE(args) != 2)
        return PyErr_Format(PyExc_TypeError, "from_arrays() takes its two arrays by position: "
                                             "members= and scores= are options, as for ZSet()");
    PyObject *members = PyTuple_GET_ITEM(args, 0), *scores = PyTuple_GET_ITEM(args, 1);
    OWNED *options = given ? PyDict_Copy(given) : PyDict_New();
    OWNED *pairs = options ? PyObject_CallMethod(state_of_type(type)->arrays, "zip_columns", "OOO",
                                                 members, scores, options)
                           : NULL;
    OWNED *items = pairs ? PyTuple_Pack(1, pairs) : NULL;
    OWNED *self = items ? set_new(type, NULL, NULL) : NULL;
    return self && initialize((set_object *)self, items, options, true) ? Py_NewRef(self) : NULL;
}

PyMethodDef constructor_methods[] = {
    ENTRY(
        from_arrays, METH_VARARGS | METH_KEYWORDS | METH_CLASS,
        "from_arrays($cls, members, scores, /, **options)\n--\n\n"
        "A set from two arrays or iterables of one length; the last duplicate wins. O(n log n).\n\n"
        "The options are ZSet's. If members= or scores= is left out, it follows the type of a\n"
        "NumPy, pandas, Polars or Arrow array."),
    {0},
};
