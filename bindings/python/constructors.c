/* Making a ZSet: __new__, __init__ and from_arrays. */
#include "arrays.h"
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

static bool fill(const module_state *state, zset **set, const constructor_input *given) {
    PyObject *items = given->items;
    bool copied = false;
    if (is_set(state, items) && !copy_if_alike((set_object *)items, set, &copied)) return false;
    return copied || fill_new_set(state, *set, given->clock, items, !is_materialized(items));
}

static bool check_no_file(set_object *self) {
    LOCK(self);
    return !(self->conditions & HAS_FILE) ||
           (check_open(self) &&
            FAIL(PyExc_ValueError, "__init__ would detach a durable set from its file: use clear() "
                                   "and update()"));
}

/* Builds a new set and swaps it in, so that a second __init__ that fails changes nothing. */
static bool initialize(set_object *self, PyObject *args, PyObject *names) {
    constructor_input given;
    SCOPED(drop_set) zset *fresh = NULL;
    OWNED *old_clock = NULL;
    if (!to_constructor_input(self->state, args, names, &given) ||
        !succeeded(zset_new(&given.options, &fresh)) ||
        (given.items && !fill(self->state, &fresh, &given)))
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
    return check_no_file(self) && initialize(self, args, names) ? 0 : -1;
}

/* ---- From arrays ---- */

/* A new reference to the type that a column of members, or of scores, suggests for them. */
static PyObject *suggested_type(const module_state *state, PyObject *array, const column *rows,
                                bool of_scores) {
    OWNED *type =
        rows->type == OF_OBJECTS
            ? PyObject_CallMethod(state->arrays, "item_type", "OO", array, rows->objects)
            : Py_NewRef(rows->type == OF_REALS ? &PyFloat_Type : type_of_kind(rows->type));
    if (!type) return NULL;
    if (type == (PyObject *)&PyLong_Type) return Py_NewRef(type);
    if (of_scores) return Py_NewRef(&PyFloat_Type);
    return Py_NewRef(type == (PyObject *)&PyBytes_Type ? &PyBytes_Type : &PyUnicode_Type);
}

static PyObject *suggested_scores(const module_state *state, PyObject *array,
                                  const score_column *scores) {
    if (scores->field_count == 1) return suggested_type(state, array, scores->fields, true);
    OWNED *types = PyTuple_New((Py_ssize_t)scores->field_count);
    for (size_t i = 0; types && i < scores->field_count; i++) {
        PyObject *type = suggested_type(state, array, &scores->fields[i], true);
        if (!type) return NULL;
        PyTuple_SET_ITEM(types, i, type);
    }
    return Py_XNewRef(types);
}

/* Takes over `value`, which may be NULL. */
static bool set_option(PyObject *options, PyObject *name, PyObject *value) {
    OWNED *owned = value;
    return value && PyDict_SetItem(options, name, value) == 0;
}

/* Reads both arrays, and adds to `options` the kinds that it leaves out. */
static bool read_arrays(const module_state *state, PyObject *const *arrays, PyObject *options,
                        member_column *members, score_column *scores) {
    PyObject *members_name = state->keywords[KW_members], *scores_name = state->keywords[KW_scores];
    PyObject *kinds = PyDict_GetItem(options, scores_name);
    bool by_field = !kinds || !PyType_Check(kinds);
    return read_column(state, arrays[0], "members", &members->rows) &&
           read_scores(state, arrays[1], "scores", by_field, scores) &&
           (PyDict_GetItem(options, members_name) ||
            set_option(options, members_name,
                       suggested_type(state, arrays[0], &members->rows, false))) &&
           (kinds || set_option(options, scores_name, suggested_scores(state, arrays[1], scores)));
}

static PyObject *method_from_arrays(PyTypeObject *type, PyObject *args, PyObject *names) {
    if (PyTuple_GET_SIZE(args) != 2)
        return PyErr_Format(PyExc_TypeError, "from_arrays() takes its two arrays by position: "
                                             "members= and scores= are options, as for ZSet()");
    const module_state *state = state_of_type(type);
    MEMBERS(members);
    SCORES(scores);
    OWNED *options = names ? PyDict_Copy(names) : PyDict_New();
    OWNED *no_items = options ? PyTuple_New(0) : NULL;
    constructor_input given;
    SCOPED(drop_set) zset *set = NULL;
    if (!no_items || !read_arrays(state, PySequence_Fast_ITEMS(args), options, &members, &scores) ||
        !to_constructor_input(state, no_items, options, &given) ||
        !succeeded(zset_new(&given.options, &set)))
        return NULL;
    const set_shape shape = shape_of(set);
    if (!convert_entries(state, &shape, &members, &scores) ||
        !start_time(state, set, given.clock, NULL) || !fill_from_arrays(set, &members, &scores))
        return NULL;
    zset *filled = set;
    set = NULL;
    return wrap_set(type, filled, given.clock);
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
