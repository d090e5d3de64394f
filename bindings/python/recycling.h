/* Reusing the objects of recent entries, which costs far less than freeing them and making more.
 *
 * The module keeps the last few rows, such as (member, score), that it returned. Once a program has
 * let go of one, no code can tell that it changes, so it carries another entry, as in dict's
 * iterator. The same goes for the floats and strs in it. */
#ifndef ZSET_PYTHON_RECYCLING_H
#define ZSET_PYTHON_RECYCLING_H

#include "binding.h"
#include "utf8.h"

/* Without the GIL, a reference count does not prove that an object has one holder. A long member
 * or payload is not kept, since that would delay the release of its memory. */
static inline bool is_worth_keeping(zset_member member) {
#ifdef Py_GIL_DISABLED
    (void)member;
    return false;
#else
    return member.size <= 256;
#endif
}

/* The oldest of the module's slots, which is NULL at first. */
static inline PyObject **next_row_slot(module_state *state) {
    return &state->recent_rows[state->rows_made++ % RECENT_ROWS];
}

/* The items to refill, or NULL if it cannot be reused as a tuple of that size. */
static inline PyObject **reuse_tuple(PyObject *object, size_t size) {
    if (!object || Py_REFCNT(object) != 1 || !PyTuple_CheckExact(object) ||
        (size_t)PyTuple_GET_SIZE(object) != size)
        return NULL;
#if PY_VERSION_HEX >= 0x030E0000
    ((PyTupleObject *)object)->ob_hash = -1;
#endif
    return ((PyTupleObject *)object)->ob_item;
}

/* These two return whether the object could be reused. */

static inline bool reuse_float(PyObject *object, double value) {
    if (Py_REFCNT(object) != 1 || !PyFloat_CheckExact(object)) return false;
    ((PyFloatObject *)object)->ob_fval = value;
    return true;
}

/* CPython's own rule for writing into a str: it has one holder, and has cached nothing about its
 * text. An interned one has cached its hash. */
static inline bool reuse_str(PyObject *object, zset_member text) {
    const PyASCIIObject *str = (PyASCIIObject *)object;
    if (Py_REFCNT(object) != 1 || !PyUnicode_CheckExact(object) ||
        (size_t)str->length != text.size || str->hash != -1 ||
        !PyUnicode_IS_COMPACT_ASCII(object) || text.size < 2 || !is_ascii(text))
        return false;
#if PY_VERSION_HEX < 0x030C0000
    if (str->wstr) return false;
#endif
    memcpy(PyUnicode_DATA(object), text.data, text.size);
    return true;
}

#endif
