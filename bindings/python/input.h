/* Python's values into libzset's. A function that returns false has raised.
 *
 * Converting can run Python code, and so can another thread's __init__, either of which may change
 * a set's kinds of member and score. So a value is converted by its own type alone, and checked
 * against the set's kind afterwards, under the guard. */
#ifndef ZSET_PYTHON_INPUT_H
#define ZSET_PYTHON_INPUT_H

#include "errors.h"

/* ---- Members ---- */

/* Besides zset.h's kinds, those that no set holds. */
enum { NO_KIND = -1, OVERSIZED_INTEGER = -2 };

typedef struct {
    zset_member bytes;
    int32_t kind;
    PyObject *object;    /* borrowed: the argument */
    PyObject *converted; /* owned: the value that `object` stands for, if that is another */
    unsigned char packed[8];
} member_input;

static inline void drop_member(member_input *member) {
    Py_XDECREF(member->converted);
}
#define MEMBER(name) SCOPED(drop_member) member_input name = {0}

bool to_any_member(const module_state *state, PyObject *object, member_input *member);

/* Such a str holds its own UTF-8. */
static inline bool is_ascii_str(PyObject *object) {
    return PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object);
}

static inline zset_member ascii_bytes(PyObject *text) {
    return (zset_member){PyUnicode_DATA(text), (size_t)PyUnicode_GET_LENGTH(text)};
}

static inline bool to_member(const module_state *state, PyObject *object, member_input *member) {
    if (!is_ascii_str(object)) return to_any_member(state, object, member);
    member->bytes = ascii_bytes(object);
    member->kind = ZSET_STRING_MEMBERS;
    member->object = object;
    return true;
}

/* For a lookup: what no set could hold has NO_KIND, and is no error. */
static inline bool to_lookup_member(const module_state *state, PyObject *object,
                                    member_input *member) {
    if (!to_member(state, object, member))
        return clear_error(PyExc_UnicodeEncodeError) || clear_error(PyExc_TypeError);
    if (member->bytes.size > ZSET_MAX_MEMBER_SIZE) member->kind = NO_KIND;
    return true;
}

/* For a message about a value of the wrong kind. */
const char *type_name_of(const member_input *member);

bool raise_wrong_kind(int32_t wanted, const member_input *member);

static inline bool check_member_kind(const set_object *self, const member_input *member) {
    return member->kind == self->shape.members || raise_wrong_kind(self->shape.members, member);
}

/* The types that name zset.h's kinds of member. */
PyTypeObject *type_of_kind(int32_t members);
bool to_kind(PyObject *type, int32_t *members);

/* ---- Numbers ---- */

typedef struct {
    zset_score value;
    bool lost_fraction; /* it is a whole float only by rounding, as Decimal("1e-400") is */
} number_input;

static inline bool to_integer(PyObject *object, int64_t *value) {
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow ? succeeded(ZSET_OVERFLOW) : *value != -1 || !PyErr_Occurred();
}

/* Whether it is a row of a NumPy array, a record or a pandas Series, of several items. */
bool is_array_of_fields(PyObject *object);

/* For what is no int. It takes a `number` that is zero. */
bool to_other_number(const module_state *state, PyObject *object, number_input *number);

ALWAYS_INLINE bool to_number(const module_state *state, PyObject *object, number_input *number) {
    *number = (number_input){zset_integer(0), false};
    if (PyLong_Check(object)) return to_integer(object, &number->value.integer);
    if (!PyFloat_CheckExact(object)) return to_other_number(state, object, number);
    number->value.real = PyFloat_AS_DOUBLE(object);
    return true;
}

/* A coordinate, a distance or a time, for which the nearest float will do. */
static inline bool to_double(const module_state *state, PyObject *object, const char *name,
                             double *value) {
    number_input number;
    bool converted = to_number(state, object, &number);
    *value = number.value.real + (double)number.value.integer;
    return converted || append_to_error(" (for %s)", name);
}

/* A new reference to an int. */
PyObject *to_int(const module_state *state, PyObject *object, const char *name);

/* ---- Optional arguments: one that was left out, as NULL, leaves the result as it is ---- */

/* A size is any int from 0 up. A limit may be None too. */
bool to_given_size(const module_state *state, PyObject *object, const char *name, size_t *size);

static inline bool to_size(const module_state *state, PyObject *object, const char *name,
                           size_t *size) {
    return !object || to_given_size(state, object, name, size);
}

static inline bool to_limit(const module_state *state, PyObject *object, size_t *limit) {
    return !is_given(object) || to_given_size(state, object, "limit", limit);
}

bool to_flag(const module_state *state, PyObject *object, const char *name, bool *flag);
bool to_text(PyObject *object, const char *name, const char **text);

/* The index of a string among `choices`, which end in NULL. */
bool to_choice(PyObject *object, const char *name, const char *const *choices, int32_t *index);

/* ---- Iterables ---- */

/* A new tuple of the items of the argument `name`. Unless that is a list or a tuple, `reader`, a
 * function of zset._arrays, checks and converts it first. */
PyObject *to_tuple(const module_state *state, const char *reader, PyObject *object,
                   const char *name);

/* A new tuple of a row's items, of which there must be from 2 to `most`. */
PyObject *to_row(PyObject *object, const char *what, Py_ssize_t most);

#endif
