/* Arrays to write results into, through the buffer protocol. buffers.c also has read_buffer. */
#ifndef ZSET_PYTHON_BUFFERS_H
#define ZSET_PYTHON_BUFFERS_H

#include "numbers.h"

/* An int64_t or a double for each row of a batch. */
typedef struct {
    Py_buffer view; /* of the argument `out`; its `obj` is NULL if there is none */
    number_format format;
    void *values; /* where libzset writes: in `out` itself if it can, or else `memory` */
    void *memory;
} result_array;

void drop_results(result_array *results);
#define RESULTS(name) SCOPED(drop_results) result_array name = {0}

/* Makes room for a result of `type` for each of the rows. `out` may be NULL or None. */
bool prepare_results(PyObject *out, column_type type, const column *rows, result_array *results);

/* Moves the results to `out`, unless they are there already. */
void store_results(const result_array *results);

#endif
