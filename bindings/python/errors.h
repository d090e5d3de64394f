/* libzset's statuses into exceptions. A function that returns false has raised. */
#ifndef ZSET_PYTHON_ERRORS_H
#define ZSET_PYTHON_ERRORS_H

#include "guard.h"

/* Raises, and is false. */
#define FAIL(exception, ...) (PyErr_Format(exception, __VA_ARGS__), false)

/* These return NULL. */
PyObject *raise_status(zset_status status);
PyObject *raise_missing(PyObject *member);

/* `name` is a file's, as os.fspath returns it. A write names the file only in an OSError; there
 * `name` may be NULL. A call on the file itself names it in any error, and saves errno first. */
PyObject *raise_for_write(zset_status status, PyObject *name);
PyObject *raise_for_file(zset_status status, int error, PyObject *name);

/* Adds the name to the exception that has been raised. */
PyObject *failed_in_file(PyObject *name);

static inline bool succeeded(zset_status status) {
    if (status != ZSET_OK) raise_status(status);
    return status == ZSET_OK;
}

/* Clears the exception if it is of that type, and returns whether it was. */
bool clear_error(PyObject *type);

/* Appends to the message of a TypeError, ValueError or OverflowError that has been raised, to say
 * where the bad value was. The format is PyUnicode_FromFormat's. Returns false. */
bool append_to_error(const char *format, ...);

static inline bool failed_at(size_t index) {
    return append_to_error(" (at index %zu)", index);
}

#endif
