/* A set's columns as arrays of 8-byte numbers. */
#ifndef ZSET_PYTHON_ARRAY_OUTPUT_H
#define ZSET_PYTHON_ARRAY_OUTPUT_H

#include "views.h"

/* Columns are read this many items at a time, which stay in the first-level cache. */
enum { ITEMS_AT_ONCE = 512 };

/* The bits of the int64_t or the double that a score holds. Its other half is all zeros. */
static inline uint64_t bits_of_score(zset_score score) {
    uint64_t bits;
    memcpy(&bits, &score.real, sizeof bits);
    return bits | (uint64_t)score.integer;
}

/* A view's __array__. */
PyObject *view_to_numpy(view_object *view, PyObject *args, PyObject *names);

#endif
