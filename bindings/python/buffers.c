/* One-dimensional arrays with the buffer protocol, whose formats are the struct module's. */
#include "buffers.h"

#include "utf8.h"

/* The letter of a format such as "<q" or "12s", or 0 for one of several fields. */
static int parse_format(const Py_buffer *view, bool *is_swapped) {
    const char *format = view->format ? view->format : "B";
    *is_swapped = strspn(format, PY_LITTLE_ENDIAN ? ">!" : "<");
    format += strspn(format, "@=<>!^");
    const char *letter = format + strspn(format, "0123456789");
    bool is_one_value = letter == format || *letter == 's' || *letter == 'w';
    return is_one_value && strlen(letter) == 1 ? (unsigned char)*letter : 0;
}

/* A letter's size depends on the platform and the byte order, so the buffer's own is used. */
static bool find_number_format(const Py_buffer *view, number_format *format) {
    static const char *const letters[] = {
        [SIGNED] = "bhilqn", [UNSIGNED] = "BHILQN", [FLOATING] = "efd", [BOOLEAN] = "?"};
    int letter = parse_format(view, &format->is_swapped);
    format->size = (size_t)view->itemsize;
    for (format->kind = SIGNED; letter && format->kind <= BOOLEAN; format->kind++)
        if (strchr(letters[format->kind], letter)) return true;
    return false;
}

static char *item_at(const Py_buffer *view, size_t index) {
    return (char *)view->buf + (Py_ssize_t)index * view->strides[0];
}

/* ---- Reading ---- */

static bool read_numbers(const Py_buffer *view, number_format format, column *rows) {
    rows->type = widened_type(format);
    rows->values = view->buf;
    return is_native(format, view->buf, view->strides[0]) ||
           (allocate_values(rows) &&
            widen_numbers(format, view->buf, view->strides[0], rows->count, rows->memory));
}

/* NumPy pads its strings with NULs, of `unit` bytes each, which are no part of them. */
static size_t unpadded_size(const char *item, size_t size, size_t unit) {
    while (size >= 8 && !load_bits(item + size - 8, 8, false)) size -= 8;
    while (size && !item[size - 1]) size--;
    return (size + unit - 1) / unit * unit;
}

static bool read_bytes(const Py_buffer *view, column *rows) {
    rows->type = OF_BYTES;
    if (!allocate_values(rows)) return false;
    zset_member *texts = rows->memory;
    for (size_t i = 0; i < rows->count; i++) {
        const char *item = item_at(view, i);
        texts[i] = (zset_member){item, unpadded_size(item, (size_t)view->itemsize, 1)};
    }
    return true;
}

/* UTF-8 is never longer than UTF-32, and the pages that it leaves untouched cost nothing. */
static bool read_utf32(const Py_buffer *view, bool is_swapped, column *rows) {
    rows->type = OF_STRINGS;
    OWNED *storage = PyBytes_FromStringAndSize(NULL, view->len);
    if (!storage || !column_keep(rows, storage) || !allocate_values(rows)) return false;
    zset_member *texts = rows->memory;
    unsigned char *next = (unsigned char *)PyBytes_AS_STRING(storage);
    for (size_t i = 0; i < rows->count; i++) {
        const char *item = item_at(view, i);
        const unsigned char *start = next;
        for (size_t at = 0, end = unpadded_size(item, (size_t)view->itemsize, 4); at < end;
             at += 4) {
            uint32_t code = (uint32_t)load_bits(item + at, 4, is_swapped);
            *next = (unsigned char)code;
            size_t size = LIKELY(code < 0x80) ? 1 : encode_utf8(code, next);
            if (!size) return false;
            next += size;
        }
        texts[i] = (zset_member){start, (size_t)(next - start)};
    }
    return true;
}

bool read_buffer(PyObject *view, column *rows) {
    const Py_buffer *array = PyMemoryView_GET_BUFFER(view);
    if (array->ndim != 1 || array->suboffsets || array->itemsize > ZSET_MAX_MEMBER_SIZE ||
        !column_keep(rows, view))
        return false;
    rows->count = (size_t)array->shape[0];
    number_format format;
    if (find_number_format(array, &format)) return read_numbers(array, format, rows);
    bool is_swapped;
    int letter = parse_format(array, &is_swapped);
    /* A bare "w" is array.array's, in which a NUL is a character like any other. */
    if (letter == 'w' && array->format[1]) return read_utf32(array, is_swapped, rows);
    return letter == 's' && read_bytes(array, rows);
}

/* ---- Writing ---- */

void drop_results(result_array *results) {
    PyBuffer_Release(&results->view);
    PyMem_Free(results->memory);
}

static bool raise_unfit(PyObject *out, column_type type) {
    return FAIL(PyExc_TypeError, "out must be a one-dimensional array of %s, which this %s is not",
                type == OF_REALS ? "float64" : "int64", Py_TYPE(out)->tp_name);
}

static bool open_out(PyObject *out, column_type type, size_t count, result_array *results) {
    const Py_buffer *view = &results->view;
    OWNED *strided = PyMemoryView_FromObject(out); /* which has strides, whatever the exporter */
    if (!strided)
        return (clear_error(PyExc_TypeError) || clear_error(PyExc_ValueError)) &&
               raise_unfit(out, type);
    if (PyObject_GetBuffer(strided, &results->view, PyBUF_RECORDS_RO) < 0) return false;
    if (view->ndim != 1 || view->itemsize != 8 || !find_number_format(view, &results->format) ||
        results->format.kind != (type == OF_REALS ? FLOATING : SIGNED))
        return raise_unfit(out, type);
    if (view->readonly) return FAIL(PyExc_ValueError, "out is read-only");
    return (size_t)view->shape[0] == count ||
           FAIL(PyExc_ValueError, "%s: %zu members, and room for %zd in out",
                zset_strerror(ZSET_UNEQUAL_LENGTHS), count, view->shape[0]);
}

/* As in rank_many(ids, out=ids). */
static bool overlaps(const Py_buffer *view, const column *rows) {
    uintptr_t out = (uintptr_t)view->buf, in = (uintptr_t)rows->values, size = (size_t)view->len;
    return out < in + size && in < out + size;
}

bool prepare_results(PyObject *out, column_type type, const column *rows, result_array *results) {
    const Py_buffer *view = &results->view;
    if (is_given(out) && !open_out(out, type, rows->count, results)) return false;
    results->values = view->buf;
    if (view->obj && is_native(results->format, view->buf, view->strides[0]) &&
        !overlaps(view, rows))
        return true;
    return (results->values = results->memory = allocate_array(rows->count, 8));
}

void store_results(const result_array *results) {
    const Py_buffer *view = &results->view;
    const char *values = results->memory;
    for (size_t i = 0; values && i < (size_t)view->shape[0]; i++) {
        uint64_t bits = load_bits(values + 8 * i, 8, results->format.is_swapped);
        memcpy(item_at(view, i), &bits, 8);
    }
}
