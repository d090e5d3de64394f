#include "column.h"

#include "output.h"

void drop_column(column *rows) {
    if (rows->type == OF_OBJECTS) Py_XDECREF(rows->objects);
    Py_XDECREF(rows->owners);
    if (rows->memory) PyMem_Free(rows->memory);
    if (rows->nulls) PyMem_Free(rows->nulls);
    *rows = (column)EMPTY_COLUMN;
}

bool column_keep(column *rows, PyObject *owner) {
    return (rows->owners || (rows->owners = PyList_New(0))) &&
           PyList_Append(rows->owners, owner) == 0;
}

bool allocate_values(column *rows) {
    return (rows->values = rows->memory = allocate_array(rows->count, value_size(rows->type)));
}

bool allocate_nulls(column *rows) {
    return rows->nulls || (rows->nulls = PyMem_Calloc(rows->count, sizeof(bool))) ||
           succeeded(ZSET_NO_MEMORY);
}

static bool read_objects(PyObject *sequence, column *rows) {
    rows->objects = PySequence_Tuple(sequence); /* converting a row could change a list */
    rows->count = rows->objects ? (size_t)PyTuple_GET_SIZE(rows->objects) : 0;
    return rows->objects;
}

/* `mask` is a memoryview with a byte for each row, which is not 0 for a null. */
static bool apply_mask(PyObject *mask, column *rows) {
    const Py_buffer *flags = PyMemoryView_GET_BUFFER(mask);
    if (flags->ndim != 1 || (size_t)flags->shape[0] != rows->count)
        return FAIL(PyExc_ValueError, "the array's mask has another shape than its values");
    if (!allocate_nulls(rows)) return false;
    for (Py_ssize_t i = 0; i < flags->shape[0]; i++)
        rows->nulls[i] |= ((const char *)flags->buf)[i * flags->strides[0]] != 0;
    return true;
}

/* `source` is from zset._arrays.typed_source. */
static bool read_typed(PyObject *source, column *rows) {
    PyObject *values = PyTuple_GET_ITEM(source, 0), *mask = PyTuple_GET_ITEM(source, 1);
    return (PyMemoryView_Check(values) ? read_buffer : read_arrow)(values, rows) &&
           (mask == Py_None || apply_mask(mask, rows));
}

bool read_column(const module_state *state, PyObject *values, const char *name, column *rows) {
    if (PyList_CheckExact(values) || PyTuple_CheckExact(values)) return read_objects(values, rows);
    bool of_members = !strcmp(name, "members");
    OWNED *source =
        PyObject_CallOneArg(of_members ? state->member_source : state->typed_source, values);
    if (source && source != Py_None && read_typed(source, rows)) return true;
    if (PyErr_Occurred()) return false;
    drop_column(rows);
    OWNED *items = to_tuple(state, of_members ? "lookup_column" : "column", values, name);
    return items && read_objects(items, rows);
}

PyObject *column_item(const column *rows, size_t index) {
    if (is_null_row(rows, index)) Py_RETURN_NONE;
    if (rows->type == OF_OBJECTS) return Py_NewRef(PyTuple_GET_ITEM(rows->objects, index));
    if (rows->type == OF_INTEGERS) return PyLong_FromLongLong(rows->integers[index]);
    if (rows->type == OF_REALS) return PyFloat_FromDouble(rows->reals[index]);
    return from_member_of_kind(rows->type, rows->texts[index]);
}
