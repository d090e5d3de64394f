#include "msgpack.h"

#include "errors.h"

/* The first byte of a value. Those named FIX hold a small number in their low bits. */
enum {
    FIXARRAY = 0x90,
    FIXSTR = 0xa0,
    NIL = 0xc0,
    FALSE_VALUE = 0xc2,
    FLOAT32 = 0xca,
    FLOAT64 = 0xcb,
    UINT8 = 0xcc, /* then 16, 32 and 64 */
    INT8 = 0xd0,  /* likewise */
    STR8 = 0xd9,  /* then 16 and 32 */
    ARRAY16 = 0xdc,
    ARRAY32 = 0xdd,
    NEGATIVE_FIXINT = 0xe0
};

typedef struct {
    const unsigned char *at, *end;
} reader;

static bool has_bytes(const reader *in, uint64_t size) {
    return size <= (size_t)(in->end - in->at) ||
           FAIL(PyExc_ValueError, "a reply from Redis is cut short");
}

static PyObject *raise_unexpected(uint64_t tag) {
    return PyErr_Format(PyExc_ValueError, "a reply from Redis has a value of type %d", (int)tag);
}

static bool take_big_endian(reader *in, unsigned size, uint64_t *number) {
    if (!has_bytes(in, size)) return false;
    for (*number = 0; size--; in->at++) *number = *number << 8 | *in->at;
    return true;
}

static PyObject *take_string(reader *in, uint64_t size) {
    if (!has_bytes(in, size)) return NULL;
    in->at += size;
    return PyBytes_FromStringAndSize((const char *)in->at - size, (Py_ssize_t)size);
}

static PyObject *take_float(reader *in, bool is_double) {
    uint64_t bits;
    if (!take_big_endian(in, is_double ? 8 : 4, &bits)) return NULL;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    return PyFloat_FromDouble(is_double ? wide : narrow);
}

static PyObject *take_integer(reader *in, unsigned size, bool is_signed) {
    uint64_t bits, sign = (uint64_t)1 << (8 * size - 1);
    if (!take_big_endian(in, size, &bits)) return NULL;
    return is_signed ? PyLong_FromLongLong((int64_t)((bits ^ sign) - sign))
                     : PyLong_FromUnsignedLongLong(bits);
}

static PyObject *take_value(reader *in) {
    uint64_t tag, size;
    if (!take_big_endian(in, 1, &tag)) return NULL;
    if (tag >= FIXSTR && tag < NIL) return take_string(in, tag - FIXSTR);
    if (tag >= STR8 && tag < ARRAY16)
        return take_big_endian(in, 1U << (tag - STR8), &size) ? take_string(in, size) : NULL;
    if (tag <= INT8_MAX || tag >= NEGATIVE_FIXINT) return PyLong_FromLong((int8_t)tag);
    if (tag == FLOAT32 || tag == FLOAT64) return take_float(in, tag == FLOAT64);
    if (tag >= UINT8 && tag < INT8 + 4) return take_integer(in, 1U << (tag & 3), tag >= INT8);
    return tag == FALSE_VALUE ? Py_NewRef(Py_None) : raise_unexpected(tag);
}

static PyObject *take_array(reader *in) {
    uint64_t tag = *in->at++, count = tag - FIXARRAY;
    if (tag == ARRAY16 || tag == ARRAY32) {
        if (!take_big_endian(in, tag == ARRAY16 ? 2 : 4, &count)) return NULL;
    } else if (tag < FIXARRAY || tag >= FIXSTR) {
        return raise_unexpected(tag);
    }
    OWNED *list = has_bytes(in, count) ? PyList_New((Py_ssize_t)count) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        PyObject *value = take_value(in);
        if (!value) return NULL;
        PyList_SET_ITEM(list, i, value);
    }
    return Py_XNewRef(list);
}

PyObject *unpack_columns(zset_member packed) {
    reader in = {packed.data, (const unsigned char *)packed.data + packed.size};
    OWNED *columns = PyList_New(0);
    while (columns && in.at < in.end) {
        OWNED *column = take_array(&in);
        if (!column || PyList_Append(columns, column) < 0) return NULL;
    }
    return Py_XNewRef(columns);
}
