/* A set's options: from the constructor's keywords, and back as attributes. */
#ifndef ZSET_PYTHON_OPTIONS_H
#define ZSET_PYTHON_OPTIONS_H

#include "binding.h"

typedef struct {
    PyObject *items, *clock; /* borrowed, or NULL */
    zset_options options;
} constructor_input;

typedef struct {
    PyObject *path, *clock; /* borrowed; the clock may be NULL */
    zset_options options;
    uint32_t flags; /* ZSET_GIVEN_* */
    bool sync;
} open_input;

/* These have raised if they return false. */
bool to_constructor_input(const module_state *state, PyObject *args, PyObject *names,
                          constructor_input *given);
bool to_open_input(const module_state *state, PyObject *args, PyObject *names, open_input *given);
bool to_payload_kind(PyObject *type, int32_t *payloads);
bool to_clock(PyObject *object, PyObject **clock);

/* A subclass's instance may hide the second kind with attributes of its own. */
extern PyGetSetDef set_attributes[], overridable_attributes[];

/* A new reference to the `scores` option. */
PyObject *score_types(const set_shape *shape);

#endif
