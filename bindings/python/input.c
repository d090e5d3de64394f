#include "input.h"

static PyObject *exception_for(zset_status status) {
    switch (status) {
    case ZSET_WRONG_MEMBER_KIND:
    case ZSET_MIXED_KINDS: return PyExc_TypeError;
    case ZSET_OVERFLOW:
    case ZSET_FULL: return PyExc_OverflowError;
    default: return PyExc_ValueError;
    }
}

PyObject *raise_status(zset_status status) {
    if (status == ZSET_NO_MEMORY) return PyErr_NoMemory();
    if (status == ZSET_SYSTEM) return PyErr_SetFromErrno(PyExc_OSError);
    PyErr_SetString(exception_for(status), zset_strerror(status));
    return NULL;
}

PyObject *raise_missing(PyObject *member) {
    OWNED *wrapped = PyTuple_Pack(1, member); /* or a tuple would become the arguments */
    if (wrapped) PyErr_SetObject(PyExc_KeyError, wrapped);
    return NULL;
}

/* Clears the exception if it is of that type. */
static bool forgive(PyObject *type) {
    bool matches = PyErr_ExceptionMatches(type);
    if (matches) PyErr_Clear();
    return matches;
}

bool find_attribute(PyObject *object, const char *name, PyObject **value) {
    *value = PyObject_GetAttrString(object, name);
    return *value || forgive(PyExc_AttributeError);
}

static bool to_integer(PyObject *object, int64_t *value) {
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow ? succeeded(ZSET_OVERFLOW) : *value != -1 || !PyErr_Occurred();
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

bool raise_wrong_kind(int32_t wanted, PyObject *object) {
    if (wanted == ZSET_INTEGER_MEMBERS && PyIndex_Check(object)) return succeeded(ZSET_OVERFLOW);
    return FAIL(PyExc_TypeError, "this set has members=%s, so a member cannot be %s",
                type_of_kind(wanted)->tp_name, Py_TYPE(object)->tp_name);
}

bool to_any_member(PyObject *object, member_input *member) {
    member->object = object;
    member->kind = NO_KIND;
    if (PyUnicode_Check(object)) {
        Py_ssize_t size;
        const char *text = PyUnicode_AsUTF8AndSize(object, &size);
        if (!text) return false;
        member->bytes = (zset_member){text, (size_t)size};
        member->kind = ZSET_STRING_MEMBERS;
    } else if (PyIndex_Check(object)) {
        int64_t value;
        if (!to_integer(object, &value)) return forgive(PyExc_OverflowError);
        member->bytes = zset_pack_integer(value, member->packed);
        member->kind = ZSET_INTEGER_MEMBERS;
    } else {
        /* Other arguments' conversions could resize a buffer that is not a bytes. */
        bool changeable = PyByteArray_Check(object) || PyMemoryView_Check(object);
        if (changeable && !(object = member->copy = PyBytes_FromObject(object))) return false;
        if (!PyBytes_Check(object)) return true;
        member->bytes = (zset_member){PyBytes_AS_STRING(object), (size_t)PyBytes_GET_SIZE(object)};
        member->kind = ZSET_BYTES_MEMBERS;
    }
    return true;
}

bool forgive_stranger(void) {
    return forgive(PyExc_UnicodeEncodeError) || forgive(PyExc_TypeError);
}

/* ---- Numbers ---- */

/* A Decimal, a Fraction or a long double can be rounded to a whole float that it does not equal. */
static bool undo_rounding(PyObject *object, bool whole, zset_score *score) {
    OWNED *rounded = PyLong_FromDouble(score->real);
    int same = rounded ? PyObject_RichCompareBool(object, rounded, Py_EQ) : -1;
    if (same) return same > 0;
    OWNED *truncate = NULL;
    if (!find_attribute(object, "__trunc__", &truncate)) return false;
    if (!truncate && !Py_TYPE(object)->tp_as_number->nb_int)
        return true; /* all that it claims to be is that float */

    OWNED *truncated = PyNumber_Long(object);
    int integral = truncated ? PyObject_RichCompareBool(object, truncated, Py_EQ) : -1;
    if (integral <= 0) return integral == 0 && (!whole || succeeded(ZSET_NOT_WHOLE));
    score->real = 0;
    return to_integer(truncated, &score->integer);
}

static bool raise_not_a_number(PyObject *object) {
    return FAIL(PyExc_TypeError, "expected a number, not %s", Py_TYPE(object)->tp_name);
}

/* NumPy's array has __index__ and __float__ whatever it holds, even text. */
static bool to_float_in_array(PyObject *object, zset_score *score) {
    OWNED *real = PyNumber_Float(object);
    int same = real ? PyObject_RichCompareBool(object, real, Py_EQ) : -1;
    if (same <= 0) return same == 0 && raise_not_a_number(object);
    *score = zset_real(PyFloat_AS_DOUBLE(real));
    return true;
}

bool to_any_score(PyObject *object, bool whole, zset_score *score) {
    *score = zset_integer(0);
    const PyNumberMethods *number = Py_TYPE(object)->tp_as_number;
    if (number && number->nb_index)
        return to_integer(object, &score->integer) ||
               (number->nb_float && forgive(PyExc_TypeError) && to_float_in_array(object, score));
    if (!number || !number->nb_float || PyUnicode_Check(object) || PyBytes_Check(object))
        return raise_not_a_number(object);
    double real = score->real = PyFloat_AsDouble(object);
    if (real == -1 && PyErr_Occurred()) return false;
    bool may_be_rounded = !PyFloat_Check(object) && isfinite(real) && real == floor(real);
    return !may_be_rounded || undo_rounding(object, whole, score);
}

bool to_size(PyObject *object, const char *name, size_t *size) {
    if (!object) return true;
    if (!PyIndex_Check(object))
        return FAIL(PyExc_TypeError, "%s must be an int, not %s", name, Py_TYPE(object)->tp_name);
    Py_ssize_t value = PyNumber_AsSsize_t(object, NULL); /* clamps */
    if (value < 0)
        return !PyErr_Occurred() && FAIL(PyExc_ValueError, "%s must not be negative", name);
    *size = (size_t)value;
    return true;
}

bool to_limit(PyObject *object, size_t *limit) {
    return !is_given(object) || to_size(object, "limit", limit);
}

/* ---- The rest ---- */

bool to_text(PyObject *object, const char *name, const char **text) {
    if (!object) return true;
    if (!PyUnicode_Check(object))
        return FAIL(PyExc_TypeError, "%s must be a str, not %s", name, Py_TYPE(object)->tp_name);
    return PyArg_Parse(object, "s", text);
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

bool to_pair(PyObject *object, const char *what, PyObject **first, PyObject **second) {
    if (!Py_TYPE(object)->tp_iter && !PySequence_Check(object))
        return FAIL(PyExc_TypeError, "expected %s, not %s", what, Py_TYPE(object)->tp_name);
    OWNED *pair = PySequence_Tuple(object);
    if (!pair) return false;
    if (PyTuple_GET_SIZE(pair) != 2)
        return FAIL(PyExc_ValueError, "expected %s, not %zd values", what, PyTuple_GET_SIZE(pair));
    *first = Py_NewRef(PyTuple_GET_ITEM(pair, 0));
    *second = Py_NewRef(PyTuple_GET_ITEM(pair, 1));
    return true;
}
