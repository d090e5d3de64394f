/* Making a ZSet: __new__, __init__ and from_arrays. */
#include "batch.h"

const char *const tie_names[] = {"member", "arrival", NULL};

static void install(set_object *self, zset *set) {
    zset_options options = options_of(set);
    self->set = set;
    self->members = options.members;
    self->integers = options.scores == ZSET_INTEGER_SCORES;
}

PyObject *wrap_set(PyTypeObject *type, zset *set) {
    set_object *self = (set_object *)type->tp_alloc(type, 0);
    if (!self) {
        zset_free(set);
        return NULL;
    }
    self->state = state_of_type(type);
    install(self, set);
    return (PyObject *)self;
}

/* A set is valid from here on, whether or not __init__ follows. */
PyObject *set_new(PyTypeObject *type, PyObject *Py_UNUSED(args), PyObject *Py_UNUSED(names)) {
    zset *set;
    return succeeded(zset_new(NULL, &set)) ? wrap_set(type, set) : NULL;
}

static bool to_listpack_limit(const module_state *state, PyObject *object, const char *name,
                              int32_t *option) {
    size_t limit = 0;
    if (!to_size(state, object, name, &limit)) return false;
    if (limit > INT32_MAX) return FAIL(PyExc_ValueError, "%s must be below 2**31", name);
    *option = object && !limit ? ZSET_LIMIT_ZERO : (int32_t)limit;
    return true;
}

static bool parse_options(const module_state *state, PyObject *args, PyObject *names,
                          PyObject **items, zset_options *options) {
    static char *keywords[] = {"",     "scores",           "members",        "descending",
                               "ties", "listpack_entries", "listpack_value", NULL};
    PyObject *scores = (PyObject *)&PyFloat_Type, *members = (PyObject *)&PyUnicode_Type;
    PyObject *order = NULL, *ties = NULL, *entries = NULL, *value = NULL;
    bool descending = false;
    if (!PyArg_ParseTupleAndKeywords(args, names, "|O$OOOOOO:ZSet", keywords, items, &scores,
                                     &members, &order, &ties, &entries, &value) ||
        !to_flag(state, order, "descending", &descending))
        return false;
    options->descending = descending;
    if (scores == (PyObject *)&PyLong_Type)
        options->scores = ZSET_INTEGER_SCORES;
    else if (scores != (PyObject *)&PyFloat_Type)
        return FAIL(PyExc_ValueError, "scores must be float or int, not %R", scores);
    return to_kind(members, &options->members) &&
           to_choice(ties, "ties", tie_names, &options->ties) &&
           to_listpack_limit(state, entries, "listpack_entries", &options->listpack_entries) &&
           to_listpack_limit(state, value, "listpack_value", &options->listpack_value);
}

/* Replaces the empty `*set` with a copy of `other`, if they have the same options. */
static bool copy_if_alike(set_object *other, zset **set, bool *copied) {
    GUARD(other);
    zset_options wanted = options_of(*set), found = options_of(other->set);
    zset *copy;
    *copied = !memcmp(&wanted, &found, sizeof wanted);
    if (!*copied) return true;
    if (!succeeded(zset_copy(other->set, &copy))) return false;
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
    zset_free(*set);
}

/* Builds a new set and swaps it in, so that a second __init__ that fails changes nothing. */
static bool initialize(set_object *self, PyObject *args, PyObject *names, bool materialized) {
    const module_state *state = self->state;
    PyObject *items = NULL;
    zset_options options = {.size = sizeof options};
    SCOPED(drop_set) zset *fresh = NULL;
    bool copied = false;
    if (!parse_options(state, args, names, &items, &options) ||
        !succeeded(zset_new(&options, &fresh)))
        return false;
    if (items && is_set(state, items) && !copy_if_alike((set_object *)items, &fresh, &copied))
        return false;
    if (items && !copied &&
        !fill_new_set(state, fresh, items, !materialized && !is_materialized(items)))
        return false;

    GUARD(self);
    zset *old = self->set;
    self->past_revisions = revision_of(self) + 1;
    install(self, fresh);
    fresh = old; /* to be freed */
    return true;
}

int set_init(set_object *self, PyObject *args, PyObject *names) {
    return initialize(self, args, names, false) ? 0 : -1;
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
