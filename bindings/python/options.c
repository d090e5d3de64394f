#include "options.h"

#include "durable.h"
#include "output.h"
#include "record_input.h"

static const char *const tie_names[] = {"member", "arrival", NULL};

/* ---- From keywords ---- */

static bool is_sequence(PyObject *object) {
    return object && (PyTuple_Check(object) || PyList_Check(object));
}

static bool to_score_kind(PyObject *type, int32_t *kind) {
    *kind = type == (PyObject *)&PyLong_Type ? ZSET_INTEGER_SCORES : ZSET_FLOAT_SCORES;
    return type == (PyObject *)&PyLong_Type || type == (PyObject *)&PyFloat_Type ||
           FAIL(PyExc_ValueError, "scores must be float or int, not %R", type);
}

static bool to_score_kinds(PyObject *scores, zset_options *options) {
    if (!is_sequence(scores)) return !scores || to_score_kind(scores, &options->scores);
    OWNED *types = PySequence_Tuple(scores);
    if (!types) return false;
    Py_ssize_t count = PyTuple_GET_SIZE(types);
    if (count < 2 || count > ZSET_MAX_FIELDS)
        return FAIL(PyExc_ValueError, "a tuple of scores must have 2 to %d fields, not %zd",
                    ZSET_MAX_FIELDS, count);
    options->more_field_count = count - 1;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!to_score_kind(PyTuple_GET_ITEM(types, i),
                           i ? &options->more_fields[i - 1].scores : &options->scores))
            return false;
    return true;
}

static bool to_directions(const module_state *state, PyObject *descending, zset_options *options) {
    Py_ssize_t count = (Py_ssize_t)options->more_field_count + 1;
    bool flag = false, for_each = count > 1 && is_sequence(descending);
    OWNED *flags = for_each ? PySequence_Tuple(descending) : NULL;
    if (for_each ? !flags : !to_flag(state, descending, "descending", &flag)) return false;
    if (for_each && PyTuple_GET_SIZE(flags) != count)
        return FAIL(PyExc_ValueError, "scores has %zd fields, but descending has %zd", count,
                    PyTuple_GET_SIZE(flags));
    for (Py_ssize_t i = 0; i < count; i++) {
        bool own = flag;
        if (for_each && !to_flag(state, PyTuple_GET_ITEM(flags, i), "descending", &own))
            return false;
        *(i ? &options->more_fields[i - 1].descending : &options->descending) = own;
    }
    return true;
}

static bool to_listpack_limit(const module_state *state, PyObject *object, const char *name,
                              int32_t *option) {
    size_t limit = 0;
    if (!to_size(state, object, name, &limit)) return false;
    if (limit > INT32_MAX) return FAIL(PyExc_ValueError, "%s must be below 2**31", name);
    *option = object && !limit ? ZSET_LIMIT_ZERO : (int32_t)limit;
    return true;
}

bool to_payload_kind(PyObject *type, int32_t *payloads) {
    if (!is_given(type)) return true;
    *payloads = type == (PyObject *)&PyBytes_Type ? ZSET_BYTES_PAYLOADS : ZSET_STRING_PAYLOADS;
    return type == (PyObject *)&PyBytes_Type || type == (PyObject *)&PyUnicode_Type ||
           FAIL(PyExc_ValueError, "payloads must be str, bytes or None, not %R", type);
}

static bool to_default_ttl(const module_state *state, PyObject *object, double *ttl) {
    return !is_given(object) ||
           (to_seconds(state, object, ttl) &&
            (*ttl > 0 || FAIL(PyExc_ValueError, "a set's ttl must be above 0, not %R", object)));
}

static bool to_max_size(const module_state *state, PyObject *object, int64_t *max_size) {
    if (!is_given(object)) return true;
    OWNED *integer = to_int(state, object, "max_size");
    if (!integer) return false;
    int overflow;
    *max_size = PyLong_AsLongLongAndOverflow(integer, &overflow);
    return *max_size > 0 || FAIL(PyExc_ValueError, "max_size must be %s",
                                 overflow > 0 ? "below 2**63" : "1 or more, or None for no cap");
}

bool to_clock(PyObject *object, PyObject **clock) {
    *clock = is_given(object) ? object : NULL;
    return !*clock || PyCallable_Check(object) ||
           FAIL(PyExc_TypeError, "clock must be a function that returns seconds, not %s",
                Py_TYPE(object)->tp_name);
}

/* The options, and then what else is an attribute. */
typedef enum {
    SCORES,
    MEMBERS,
    DESCENDING,
    TIES,
    LISTPACK_ENTRIES,
    LISTPACK_VALUE,
    TTL,
    MAX_SIZE,
    PAYLOADS,
    CLOCK,
    ENCODING,
    FILE_PATH
} attribute;

_Static_assert(ZSET_GIVEN_PAYLOADS == ZSET_GIVEN_SCORES << PAYLOADS, "in the order of their flags");

#define OPTION_KEYWORDS                                                                            \
    "scores", "members", "descending", "ties", "listpack_entries", "listpack_value", "ttl",        \
        "max_size", "payloads", "clock"
#define OPTION_FORMAT "OOOOOOOOOO"
#define OPTION_SLOTS(values)                                                                       \
    &(values)[0], &(values)[1], &(values)[2], &(values)[3], &(values)[4], &(values)[5],            \
        &(values)[6], &(values)[7], &(values)[8], &(values)[9]

/* `values` has an item for each option, which is NULL if it was left out. */
static bool to_options(const module_state *state, PyObject *const *values, zset_options *options,
                       PyObject **clock) {
    return to_score_kinds(values[SCORES], options) &&
           to_directions(state, values[DESCENDING], options) &&
           (!values[MEMBERS] || to_kind(values[MEMBERS], &options->members)) &&
           to_choice(values[TIES], "ties", tie_names, &options->ties) &&
           to_listpack_limit(state, values[LISTPACK_ENTRIES], "listpack_entries",
                             &options->listpack_entries) &&
           to_listpack_limit(state, values[LISTPACK_VALUE], "listpack_value",
                             &options->listpack_value) &&
           to_payload_kind(values[PAYLOADS], &options->payloads) &&
           to_default_ttl(state, values[TTL], &options->ttl) &&
           to_max_size(state, values[MAX_SIZE], &options->max_size) &&
           to_clock(values[CLOCK], clock);
}

bool to_constructor_input(const module_state *state, PyObject *args, PyObject *names,
                          constructor_input *given) {
    static char *keywords[] = {"", OPTION_KEYWORDS, NULL};
    PyObject *values[CLOCK + 1] = {0};
    *given = (constructor_input){.options.size = sizeof(zset_options)};
    if (!PyArg_ParseTupleAndKeywords(args, names, "|O$" OPTION_FORMAT ":ZSet", keywords,
                                     &given->items, OPTION_SLOTS(values)))
        return false;
    given->options.own_clock = is_given(values[CLOCK]) && is_given(values[TTL]);
    return !names || to_options(state, values, &given->options, &given->clock);
}

/* Where the kinds of the fields are left to a file, their directions still say how many. */
static bool count_directions(PyObject *descending, zset_options *options) {
    Py_ssize_t count = PySequence_Fast_GET_SIZE(descending);
    options->more_field_count = count - 1;
    return (count >= 2 && count <= ZSET_MAX_FIELDS) ||
           FAIL(PyExc_ValueError, "a tuple for descending must have 2 to %d flags, not %zd",
                ZSET_MAX_FIELDS, count);
}

bool to_open_input(const module_state *state, PyObject *args, PyObject *names, open_input *given) {
    static char *keywords[] = {"path", "sync", OPTION_KEYWORDS, NULL};
    PyObject *sync = NULL, *values[CLOCK + 1] = {0};
    *given = (open_input){.options.size = sizeof(zset_options), .sync = true};
    if (!PyArg_ParseTupleAndKeywords(args, names, "O|$O" OPTION_FORMAT ":open", keywords,
                                     &given->path, &sync, OPTION_SLOTS(values)))
        return false;
    if (values[DESCENDING] == Py_None) values[DESCENDING] = NULL; /* as for any flag */
    for (attribute option = SCORES; option <= PAYLOADS; option++)
        if (values[option]) given->flags |= (uint32_t)ZSET_GIVEN_SCORES << option;
    given->options.own_clock = is_given(values[CLOCK]);
    if (!values[SCORES] && is_sequence(values[DESCENDING]) &&
        !count_directions(values[DESCENDING], &given->options))
        return false;
    return to_flag(state, sync, "sync", &given->sync) &&
           to_options(state, values, &given->options, &given->clock);
}

/* ---- As attributes ---- */

static PyObject *one_or_tuple(PyObject *const *values, size_t count) {
    PAUSE_COLLECTOR;
    return count == 1 ? values[0] : tuple_of_items(values, count);
}

PyObject *score_types(const set_shape *shape) {
    PyObject *types[ZSET_MAX_FIELDS];
    for (size_t i = 0; i < shape->field_count; i++)
        types[i] = Py_NewRef(is_integer_field(shape, i) ? &PyLong_Type : &PyFloat_Type);
    return one_or_tuple(types, shape->field_count);
}

static PyObject *directions(const zset_options *options) {
    PyObject *flags[ZSET_MAX_FIELDS] = {PyBool_FromLong(options->descending)};
    size_t more = (size_t)options->more_field_count;
    for (size_t i = 0; i < more; i++)
        flags[i + 1] = PyBool_FromLong(options->more_fields[i].descending);
    return one_or_tuple(flags, more + 1);
}

static PyObject *get_attribute(set_object *self, void *which) {
    LOCK(self);
    const set_file *file = file_of(self);
    zset_options options = file ? file->options : options_of(self->set);
    switch ((attribute)(uintptr_t)which) {
    case SCORES: return score_types(&self->shape);
    case MEMBERS: return Py_NewRef(type_of_kind(options.members));
    case DESCENDING: return directions(&options);
    case TIES: return PyUnicode_FromString(tie_names[options.ties]);
    case LISTPACK_ENTRIES: return PyLong_FromLong(Py_MAX(options.listpack_entries, 0));
    case LISTPACK_VALUE: return PyLong_FromLong(Py_MAX(options.listpack_value, 0));
    case PAYLOADS:
        if (!options.payloads) Py_RETURN_NONE;
        return Py_NewRef(type_of_kind(member_kind_of_payloads(options.payloads)));
    case TTL: return options.ttl > 0 ? PyFloat_FromDouble(options.ttl) : Py_NewRef(Py_None);
    case MAX_SIZE:
        return options.max_size ? PyLong_FromLongLong(options.max_size) : Py_NewRef(Py_None);
    case CLOCK: return Py_NewRef(self->clock ? self->clock : Py_None);
    case FILE_PATH: return Py_NewRef(file ? file->path.given : Py_None);
    default: return check_open(self) ? PyUnicode_FromString(zset_encoding(self->set)) : NULL;
    }
}

/* Pickle and copy set the clock last: see zset._protocols.reduce. */
static int restore_clock(set_object *self, PyObject *object, void *Py_UNUSED(which)) {
    OWNED *old = NULL;
    LOCK(self);
    if (!self->clock || !object || !PyCallable_Check(object)) {
        PyErr_SetString(PyExc_TypeError, "only a clock can replace a set's own clock");
        return -1;
    }
    old = self->clock;
    self->clock = Py_NewRef(object);
    return 0;
}

#define ATTRIBUTE(name, which, doc) {name, (getter)get_attribute, NULL, doc, (void *)(which)}

// NOLINTBEGIN(performance-no-int-to-ptr)
PyGetSetDef set_attributes[] = {
    ATTRIBUTE("scores", SCORES, "float or int, or a tuple of them for several fields."),
    ATTRIBUTE("members", MEMBERS, "str, bytes or int."),
    ATTRIBUTE("descending", DESCENDING,
              "Whether the highest score comes first. With several fields, a tuple."),
    ATTRIBUTE("ties", TIES, "How equal scores order: 'member' or 'arrival'."),
    ATTRIBUTE("listpack_entries", LISTPACK_ENTRIES, "The most members that a listpack holds."),
    ATTRIBUTE("listpack_value", LISTPACK_VALUE, "The longest member, in bytes, of a listpack."),
    ATTRIBUTE("encoding", ENCODING, "'listpack' or 'skiplist'."),
    {"_zset_clock", (getter)get_attribute, (setter)restore_clock, "For pickle.", (void *)CLOCK},
    {0},
};

PyGetSetDef overridable_attributes[] = {
    ATTRIBUTE("payloads", PAYLOADS, "str, bytes or None."),
    ATTRIBUTE("ttl", TTL, "The seconds from a member's last write until it expires, or None."),
    ATTRIBUTE("max_size", MAX_SIZE, "The most members that the set keeps, or None."),
    ATTRIBUTE("clock", CLOCK, "The function that tells the time, or None for the system's clock."),
    ATTRIBUTE("path", FILE_PATH,
              "The path that open() was given, or None for a set without a file."),
    {0},
};
// NOLINTEND(performance-no-int-to-ptr)
