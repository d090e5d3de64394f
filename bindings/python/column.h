/* One argument's rows, from any array or iterable. A function that returns false has raised.
 *
 * An array of numbers or strings is read through the buffer protocol or Arrow's C interface, with
 * no object for each row, and in place if it has libzset's own layout. All else becomes objects:
 * other types, and any array with a value that no set could hold, such as a lone surrogate. Those
 * then convert, or fail to, exactly as they would in single calls. */
#ifndef ZSET_PYTHON_COLUMN_H
#define ZSET_PYTHON_COLUMN_H

#include "input.h"

/* The first three are also kinds of member. */
typedef enum {
    OF_STRINGS = ZSET_STRING_MEMBERS,
    OF_BYTES = ZSET_BYTES_MEMBERS,
    OF_INTEGERS = ZSET_INTEGER_MEMBERS,
    OF_REALS,
    OF_OBJECTS
} column_type;

/* Drop a column outside the guard, since releasing an array can run Python code. */
typedef struct {
    column_type type;
    size_t count;
    union {
        const zset_member *texts;
        const int64_t *integers;
        const double *reals;
        PyObject *objects; /* an owned tuple */
        const void *values;
    };
    void *memory;     /* `values`, unless those are the array's own */
    bool *nulls;      /* NULL, or a flag for each row. A null row's value is arbitrary */
    PyObject *owners; /* NULL, or a list of what keeps the values alive */
} column;

#define EMPTY_COLUMN {.type = OF_OBJECTS}

void drop_column(column *rows);
#define COLUMN(name) SCOPED(drop_column) column name = EMPTY_COLUMN

/* PyMem_New, which raises. */
static inline void *allocate_array(size_t count, size_t size) {
    void *memory = count <= PY_SSIZE_T_MAX / size ? PyMem_Malloc(count * size) : NULL;
    return memory ? memory : PyErr_NoMemory();
}

/* `name` is the argument's. zset._arrays has rules of its own for "members". */
bool read_column(const module_state *state, PyObject *values, const char *name, column *rows);

/* A new reference to a row as an object, which for a null is None. */
PyObject *column_item(const column *rows, size_t index);

static inline bool is_null_row(const column *rows, size_t index) {
    return rows->nulls && rows->nulls[index];
}

/* Keeps an object for as long as the column. */
bool column_keep(column *rows, PyObject *owner);

/* ---- For the readers ---- */

static inline bool is_text_type(column_type type) {
    return type == OF_STRINGS || type == OF_BYTES;
}

static inline size_t value_size(column_type type) {
    return is_text_type(type) ? sizeof(zset_member) : sizeof(int64_t);
}

/* These make room for a column whose type and count are set. No row starts as null. */
bool allocate_values(column *rows);
bool allocate_nulls(column *rows);

/* These return false without an exception for an array that must be read as objects. */
bool read_buffer(PyObject *view, column *rows);
bool read_arrow(PyObject *capsules, column *rows);

#endif
