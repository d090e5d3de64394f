#include "input.h"

static bool is_text(PyObject *object) {
    return PyUnicode_Check(object) || PyBytes_Check(object);
}

static bool has_length(PyObject *object) {
    const PyTypeObject *type = Py_TYPE(object);
    return (type->tp_as_sequence && type->tp_as_sequence->sq_length) ||
           (type->tp_as_mapping && type->tp_as_mapping->mp_length);
}

/* A new reference to the value that an object stands for, which for a null is None. zset._scalars
 * has the rules. */
static PyObject *to_plain(const module_state *state, PyObject *object) {
    /* dict's own slot calls __missing__ too, and is quicker than the subclass's. */
    binaryfunc get_item = PyDict_Type.tp_as_mapping->mp_subscript;
    OWNED *convert = get_item(state->converters, (PyObject *)Py_TYPE(object));
    if (!convert) return NULL;
    return convert == Py_None ? Py_NewRef(object) : PyObject_CallOneArg(convert, object);
}

/* For a message about `object`, which stands for `value`. */
static const char *type_name(PyObject *object, PyObject *value) {
    return value == Py_None && object != Py_None ? "a null" : Py_TYPE(value)->tp_name;
}

/* ---- Members ---- */

PyTypeObject *type_of_kind(int32_t members) {
    if (members == ZSET_STRING_MEMBERS) return &PyUnicode_Type;
    return members == ZSET_BYTES_MEMBERS ? &PyBytes_Type : &PyLong_Type;
}

bool to_kind(PyObject *type, int32_t *members) {
    for (*members = 0; *members <= ZSET_INTEGER_MEMBERS; ++*members)
        if (type == (PyObject *)type_of_kind(*members)) return true;
    return FAIL(PyExc_ValueError, "members must be str, bytes or int, not %R", type);
}

const char *type_name_of(const member_input *member) {
    return type_name(member->object, member->converted ? member->converted : member->object);
}

bool raise_wrong_kind(int32_t wanted, const member_input *member) {
    if (wanted == ZSET_INTEGER_MEMBERS && member->kind == OVERSIZED_INTEGER)
        return succeeded(ZSET_OVERFLOW);
    PyObject *value = member->converted ? member->converted : member->object;
    const char *name = type_of_kind(wanted)->tp_name;
    PyErr_Format(PyExc_TypeError, "this set has members=%s, so a member cannot be %s", name,
                 type_name_of(member));
    if (value != Py_None) append_to_error(": convert it to %s", name);
    if (member->kind >= 0)
        append_to_error(", or make the set with members=%s", type_of_kind(member->kind)->tp_name);
    return false;
}

static inline bool read_member(PyObject *value, member_input *member) {
    if (PyUnicode_Check(value)) {
        Py_ssize_t size;
        const char *text = PyUnicode_AsUTF8AndSize(value, &size);
        if (!text) return false;
        member->bytes = (zset_member){text, (size_t)size};
        member->kind = ZSET_STRING_MEMBERS;
    } else if (PyBytes_Check(value)) {
        member->bytes = (zset_member){PyBytes_AS_STRING(value), (size_t)PyBytes_GET_SIZE(value)};
        member->kind = ZSET_BYTES_MEMBERS;
    } else if (PyLong_Check(value) || PyIndex_Check(value)) {
        int overflow;
        int64_t integer = PyLong_AsLongLongAndOverflow(value, &overflow);
        if (integer == -1 && PyErr_Occurred()) return false;
        member->bytes = zset_pack_integer(integer, member->packed);
        member->kind = overflow ? OVERSIZED_INTEGER : ZSET_INTEGER_MEMBERS;
    }
    return true;
}

bool to_any_member(const module_state *state, PyObject *object, member_input *member) {
    member->object = object;
    member->kind = NO_KIND;
    if (PyLong_Check(object) || is_text(object)) return read_member(object, member);

    /* A buffer is copied, since converting another argument could resize it. */
    bool is_buffer = PyByteArray_Check(object) || PyMemoryView_Check(object);
    member->converted = is_buffer ? PyBytes_FromObject(object) : to_plain(state, object);
    return member->converted ? read_member(member->converted, member)
                             : clear_error(PyExc_TypeError); /* a time or an array: NO_KIND */
}

/* ---- Numbers ---- */

bool is_array_of_fields(PyObject *object) {
    if (!PySequence_Check(object) || is_text(object)) return false;
    OWNED *type = PyObject_GetAttrString(object, "dtype");
    Py_ssize_t size = type ? PySequence_Size(object) : -1;
    if (size < 0) PyErr_Clear(); /* it is then converted as a number, which reports what is wrong */
    return size > 1;
}

/* A Decimal, a Fraction or a long double can be rounded to a whole float that it does not equal.
 * Then it is either a large integer, which is taken exactly, or has a fraction. */
static bool undo_rounding(PyObject *number, number_input *score) {
    OWNED *rounded = PyLong_FromDouble(score->value.real);
    int same = rounded ? PyObject_RichCompareBool(number, rounded, Py_EQ) : -1;
    if (same) return same > 0;
    if (!Py_TYPE(number)->tp_as_number->nb_int) {
        OWNED *truncate = PyObject_GetAttrString(number, "__trunc__");
        if (!truncate) return clear_error(PyExc_AttributeError); /* it is only that float */
    }
    OWNED *truncated = PyNumber_Long(number);
    int integral = truncated ? PyObject_RichCompareBool(number, truncated, Py_EQ) : -1;
    score->lost_fraction = !integral;
    if (integral <= 0) return integral == 0;
    score->value.real = 0;
    return to_integer(truncated, &score->value.integer);
}

static bool raise_not_a_number(PyObject *object, PyObject *value) {
    return FAIL(PyExc_TypeError, "expected a number, not %s", type_name(object, value));
}

/* A tensor of another library has both __index__ and __float__, whatever it holds. */
static bool to_float_in_tensor(PyObject *tensor, zset_score *score) {
    OWNED *real = PyNumber_Float(tensor);
    int same = real ? PyObject_RichCompareBool(tensor, real, Py_EQ) : -1;
    if (same <= 0) return same == 0 && raise_not_a_number(tensor, tensor);
    *score = zset_real(PyFloat_AS_DOUBLE(real));
    return true;
}

bool to_other_number(const module_state *state, PyObject *object, number_input *number) {
    OWNED *value = to_plain(state, object);
    if (!value) return false;
    if (PyFloat_Check(value)) {
        number->value = zset_real(PyFloat_AS_DOUBLE(value));
        return true;
    }
    const PyNumberMethods *slots = Py_TYPE(value)->tp_as_number;
    if (slots && slots->nb_index)
        return to_integer(value, &number->value.integer) ||
               (slots->nb_float && clear_error(PyExc_TypeError) &&
                to_float_in_tensor(value, &number->value));
    if (!slots || !slots->nb_float || is_text(value)) return raise_not_a_number(object, value);
    double real = number->value.real = PyFloat_AsDouble(value);
    if (real == -1 && PyErr_Occurred()) return false;
    bool may_be_rounded = isfinite(real) && real == floor(real);
    return !may_be_rounded || undo_rounding(value, number);
}

static PyObject *raise_wrong_type(const char *name, const char *wanted, PyObject *object,
                                  PyObject *value) {
    return PyErr_Format(PyExc_TypeError, "%s must be %s, not %s", name, wanted,
                        type_name(object, value));
}

PyObject *to_int(const module_state *state, PyObject *object, const char *name) {
    if (PyLong_Check(object)) return Py_NewRef(object);
    OWNED *value = to_plain(state, object);
    if (!value)
        return clear_error(PyExc_TypeError) ? raise_wrong_type(name, "an int", object, object)
                                            : NULL;
    return PyIndex_Check(value) ? PyNumber_Index(value)
                                : raise_wrong_type(name, "an int", object, value);
}

/* ---- Optional arguments ---- */

bool to_given_size(const module_state *state, PyObject *object, const char *name, size_t *size) {
    OWNED *integer = to_int(state, object, name);
    if (!integer) return false;
    Py_ssize_t value = PyNumber_AsSsize_t(integer, NULL); /* clamps */
    if (value < 0) return FAIL(PyExc_ValueError, "%s must not be negative", name);
    *size = (size_t)value;
    return true;
}

/* Whether a value's truth is its meaning. "false", (False,) and NaN are all true. */
static bool is_boolean(PyObject *value) {
    const PyNumberMethods *number = Py_TYPE(value)->tp_as_number;
    if (value == Py_None || !number || !number->nb_bool || has_length(value)) return false;
    return number->nb_index || (!number->nb_float && !PyComplex_Check(value));
}

bool to_flag(const module_state *state, PyObject *object, const char *name, bool *flag) {
    if (!is_given(object)) return true;
    OWNED *value = to_plain(state, object);
    if (!value)
        return clear_error(PyExc_TypeError) &&
               raise_wrong_type(name, "True or False", object, object);
    if (!is_boolean(value)) return raise_wrong_type(name, "True or False", object, value);
    int truth = PyObject_IsTrue(value);
    *flag = truth > 0;
    return truth >= 0;
}

bool to_text(PyObject *object, const char *name, const char **text) {
    if (!object) return true;
    if (!PyUnicode_Check(object)) return raise_wrong_type(name, "a str", object, object);
    return PyArg_Parse(object, "s", text) || append_to_error(" (in %s)", name);
}

bool to_choice(PyObject *object, const char *name, const char *const *choices, int32_t *index) {
    const char *text = choices[*index];
    if (!to_text(object, name, &text)) return false;
    char listed[64] = "";
    for (*index = 0; choices[*index]; ++*index) {
        if (!strcmp(text, choices[*index])) return true;
        size_t used = strlen(listed);
        PyOS_snprintf(listed + used, sizeof listed - used, "%s'%s'", used ? ", " : "",
                      choices[*index]);
    }
    return FAIL(PyExc_ValueError, "%s must be one of %s, not %R", name, listed, object);
}

/* ---- Iterables ---- */

PyObject *to_tuple(const module_state *state, const char *reader, PyObject *object,
                   const char *name) {
    if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) return PySequence_Tuple(object);
    OWNED *items = PyObject_CallMethod(state->arrays, reader, "Os", object, name);
    return items ? PySequence_Tuple(items) : NULL;
}

PyObject *to_row(PyObject *object, const char *what, Py_ssize_t most) {
    if (is_text(object) || (!Py_TYPE(object)->tp_iter && !PySequence_Check(object)))
        return PyErr_Format(PyExc_TypeError, "expected %s, not %s", what, Py_TYPE(object)->tp_name);
    PyObject *row = PySequence_Tuple(object);
    if (!row || (PyTuple_GET_SIZE(row) >= 2 && PyTuple_GET_SIZE(row) <= most)) return row;
    PyErr_Format(PyExc_ValueError, "expected %s, not %zd values", what, PyTuple_GET_SIZE(row));
    Py_DECREF(row);
    return NULL;
}
