/* The Python binding's objects, and the rule that keeps each call atomic.
 *
 * Converting an argument can run any Python code, which may change the set. So a call converts
 * everything first and then takes a guard, under which no Python code runs: it finds its range,
 * builds its result from borrowed members, and only then removes anything. */
#ifndef ZSET_PYTHON_BINDING_H
#define ZSET_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <zset.h>

#include "arguments.h"

/* What is made of each entry. */
typedef enum { AS_MEMBER, AS_SCORE, AS_ITEM, FORM_COUNT } entry_form;

struct module_state {
    PyObject *set_type, *iterator_type, *view_types[FORM_COUNT];
    PyObject *mapping_abc;
    PyObject *arrays;                  /* the module zset._arrays */
    PyObject *converters, *search_key; /* from zset._scalars */
    PyObject *outcomes[3];
    PyObject *keywords[KEYWORD_COUNT];
};

typedef struct {
    PyObject base;
    zset *set;
    module_state *state;
    PyObject *weak_references;
    uint64_t past_revisions; /* of the sets that __init__ has replaced */
    int32_t members;
    bool integers;
#ifdef Py_GIL_DISABLED
    PyMutex mutex;
#endif
} set_object;

/* Releases a variable when it goes out of scope. */
#define SCOPED(release) __attribute__((cleanup(release), unused))

static inline void drop_reference(PyObject **object) {
    Py_XDECREF(*object);
}
#define OWNED SCOPED(drop_reference) PyObject

static inline void drop_memory(void **memory) {
    PyMem_Free(*memory);
}

/* A critical section would not do: algebra holds any number of sets at once. */
static inline void lock_set(set_object *self) {
#ifdef Py_GIL_DISABLED
    PyMutex_Lock(&self->mutex);
#endif
    (void)self;
}

static inline void unlock_set(set_object *self) {
#ifdef Py_GIL_DISABLED
    PyMutex_Unlock(&self->mutex);
#endif
    (void)self;
}

static inline void end_guard(set_object **self) {
    unlock_set(*self);
}

/* Guards the set to the end of the scope. */
#define GUARD(self) SCOPED(end_guard) set_object *guarded = (lock_set(self), (self))

/* Before 3.12, making a tuple or a list can start the collector, and so run finalizers. */
#if PY_VERSION_HEX < 0x030C0000
static inline void resume_collector(const int *was_enabled) {
    if (*was_enabled) PyGC_Enable();
}
#define PAUSE_COLLECTOR SCOPED(resume_collector) const int collecting = PyGC_Disable()
#else
#define PAUSE_COLLECTOR (void)0
#endif

#define GUARD_AND_BUILD(self)                                                                      \
    PAUSE_COLLECTOR;                                                                               \
    GUARD(self)

/* Several sets, locked in the order of their addresses, each once. */
void lock_sets(set_object **sets, size_t count);
void unlock_sets(set_object **sets, size_t count);

static inline uint64_t revision_of(const set_object *self) {
    return self->past_revisions + zset_revision(self->set);
}

static inline zset_options options_of(const zset *set) {
    zset_options options = {.size = sizeof options};
    zset_get_options(set, &options);
    return options;
}

static inline bool is_set(const module_state *state, PyObject *object) {
    return PyObject_TypeCheck(object, (PyTypeObject *)state->set_type);
}

/* Calls a function of one of the package's Python modules. `format` builds a tuple of arguments. */
PyObject *call_function(const char *module, const char *name, const char *format, ...);

/* Takes over `set`, also when it fails. */
PyObject *wrap_set(PyTypeObject *type, zset *set);

module_state *state_of_type(PyTypeObject *type);

PyObject *set_new(PyTypeObject *type, PyObject *args, PyObject *names);
int set_init(set_object *self, PyObject *args, PyObject *names);
extern const char *const tie_names[];

PyObject *view_new(set_object *owner, entry_form form, uint32_t flags);
PyObject *iterator_new(set_object *owner, entry_form form, uint32_t flags);

/* Each file of methods has its own table, which module.c adds to the type. */
extern PyMethodDef constructor_methods[], set_methods[], mapping_methods[], score_methods[],
    range_methods[], board_methods[], geo_methods[], snapshot_methods[], algebra_functions[],
    redis_functions[];
extern PyType_Spec set_spec, iterator_spec, view_specs[FORM_COUNT];

Py_ssize_t mapping_length(set_object *self);
int mapping_contains(set_object *self, PyObject *member);
PyObject *mapping_subscript(set_object *self, PyObject *member);
int mapping_assign(set_object *self, PyObject *member, PyObject *score);

bool add_entry(set_object *self, PyObject *key, PyObject *value, uint32_t flags,
               zset_outcome *outcome);

/* The score, or NULL without an exception if the member is absent or of another kind. */
PyObject *look_up(set_object *self, PyObject *member);

#define METHOD(name)                                                                               \
    static PyObject *method_##name(set_object *self, PyObject *const *args, Py_ssize_t count,      \
                                   PyObject *names)
#define FUNCTION(name)                                                                             \
    static PyObject *method_##name(PyObject *module, PyObject *const *args, Py_ssize_t count,      \
                                   PyObject *names)
#define ENTRY(name, flags, doc) {#name, (PyCFunction)(void (*)(void))method_##name, flags, doc}
#define FAST (METH_FASTCALL | METH_KEYWORDS)

#endif
