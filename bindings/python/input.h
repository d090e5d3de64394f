/* Python's values into libzset's, and libzset's statuses into exceptions. A function that gives
 * false has raised. */
#ifndef ZSET_PYTHON_INPUT_H
#define ZSET_PYTHON_INPUT_H

#include "binding.h"

/* Always NULL. */
PyObject *raise_status(zset_status status);
PyObject *raise_missing(PyObject *member);

static inline bool succeeded(zset_status status) {
    return status == ZSET_OK || raise_status(status);
}

/* A new reference, or NULL if there is no such attribute. PyObject_HasAttr would hide errors. */
bool find_attribute(PyObject *object, const char *name, PyObject **value);

/* A member, converted by its own type. Whether that suits the set is asked under the guard, since
 * __init__ can change the answer. Other types, and integers past 64 bits, suit no set. */
enum { NO_KIND = -1 };

typedef struct {
    zset_member bytes;
    int32_t kind;
    PyObject *object, *copy;
    unsigned char packed[8];
} member_input;

static inline void drop_member(member_input *member) {
    Py_XDECREF(member->copy);
}
#define MEMBER(name) SCOPED(drop_member) member_input name = {0}

bool to_any_member(PyObject *object, member_input *member);

static inline bool to_member(PyObject *object, member_input *member) {
    if (!PyUnicode_CheckExact(object) || !PyUnicode_IS_COMPACT_ASCII(object))
        return to_any_member(object, member);
    member->bytes = (zset_member){PyUnicode_DATA(object), (size_t)PyUnicode_GET_LENGTH(object)};
    member->kind = ZSET_STRING_MEMBERS;
    member->object = object;
    return true;
}

/* Clears an exception that only says that no set could hold the member. */
bool forgive_stranger(void);

/* For a lookup: what no set could hold has NO_KIND, and is no error. */
static inline bool to_sought_member(PyObject *object, member_input *member) {
    if (!to_member(object, member)) return forgive_stranger();
    if (member->bytes.size > ZSET_MAX_MEMBER_SIZE) member->kind = NO_KIND;
    return true;
}

bool raise_wrong_kind(int32_t wanted, PyObject *object);

static inline bool suits(const set_object *self, const member_input *member) {
    return member->kind == self->members || raise_wrong_kind(self->members, member->object);
}

/* The types that name zset.h's kinds of member. */
PyTypeObject *type_of_kind(int32_t members);
bool to_kind(PyObject *type, int32_t *members);

/* `whole` is for a value that an integer set will store. */
bool to_any_score(PyObject *object, bool whole, zset_score *score);

static inline bool to_score(PyObject *object, bool whole, zset_score *score) {
    if (!PyFloat_CheckExact(object)) return to_any_score(object, whole, score);
    *score = zset_real(PyFloat_AS_DOUBLE(object));
    return true;
}

/* These leave the result as it is for an argument that was left out. A size takes any int from 0
 * up; a limit, None too. */
bool to_size(PyObject *object, const char *name, size_t *size);
bool to_limit(PyObject *object, size_t *limit);
bool to_text(PyObject *object, const char *name, const char **text);

/* The index of a string among `choices`, which end in NULL. */
bool to_choice(PyObject *object, const char *name, const char *const *choices, int32_t *index);

/* The two items of a pair, as new references. */
bool to_pair(PyObject *object, const char *what, PyObject **first, PyObject **second);

#endif
